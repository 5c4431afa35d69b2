//! The frame of an OpenCL C kernel.

use super::Writer;
use super::buffers::element;
use crate::Scalar;
use crate::ir::{Space, Storage};

impl Writer<'_> {
    pub(super) fn opencl(&mut self) -> String {
        let definitions = self.aside(|this| {
            this.records();
            this.tables();
            this.functions();
            let header = format!("kernel void k({})", this.parameters());
            this.define(&header, |this| {
                // Local memory can be declared only in the kernel's outermost scope.
                for (&id, _) in
                    this.program.variables.iter().filter(|(_, variable)| variable.storage == Storage::Shared)
                {
                    let declaration = this.declare_variable(id);
                    this.line(format!("{declaration};"));
                }
                this.bodies();
            });
        });
        let types = [(Scalar::F16, "cl_khr_fp16"), (Scalar::F64, "cl_khr_fp64")]
            .into_iter()
            .filter(|(scalar, _)| self.uses(*scalar));
        let extensions = types.map(|(_, extension)| extension).chain(self.extensions.iter().copied());
        extensions
            .map(|extension| format!("#pragma OPENCL EXTENSION {extension} : enable\n"))
            .chain([definitions])
            .collect()
    }

    fn parameters(&mut self) -> String {
        let (program, buffers) = (self.program, self.buffers);
        let parameters = buffers.list.iter().map(|buffer| {
            let space = if buffer.writable { Space::Global } else { Space::GlobalReadOnly };
            let pointer = element(&program[buffer.members[0].variable].ty).0.clone().pointer(space);
            // Each work-item has its own pointer, so none may be `restrict` to what others write (C99 6.7.3.1).
            let is_shared = buffer.is_shared(program);
            self.declare(
                &pointer,
                if program.options.restrict && !is_shared { "restrict " } else { "" },
                &buffer.name,
            )
        });
        match parameters.collect::<Vec<_>>() {
            none if none.is_empty() => "void".into(),
            few if few.len() <= 4 => few.join(", "),
            many => many.chunks(3).map(|line| line.join(", ")).collect::<Vec<_>>().join(",\n              "),
        }
    }
}
