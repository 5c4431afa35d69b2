//! The frame of a GLSL compute shader.

use std::collections::BTreeMap;

use super::buffers::{Buffer, is_arrayed};
use super::{Emitted, Writer, literal};
use crate::case::Constant;
use crate::ir::{Packing, Sizes, Storage};
use crate::{Language, Scalar};

impl Writer<'_> {
    pub(super) fn glsl(&mut self) -> Emitted {
        let definitions = self.aside(|this| {
            this.records();
            this.tables();
            this.buffers
                .list
                .iter()
                .zip(0..)
                .for_each(|(buffer, binding)| this.block_declaration(buffer, binding));
            for (&id, _) in
                this.program.variables.iter().filter(|(_, variable)| variable.storage == Storage::Shared)
            {
                let declaration = this.declare_variable(id);
                this.line(format!("{declaration};"));
            }
            this.functions();
            this.define("void main()", Self::bodies);
        });
        self.preamble();
        let spec_constants = self.specialization();
        Emitted { source: std::mem::take(&mut self.text) + &definitions, spec_constants }
    }

    fn preamble(&mut self) {
        if self.buffers.scalars.iter().any(|scalar| scalar.bits() != 32 && *scalar != Scalar::F64) {
            self.extensions.insert("GL_EXT_shader_explicit_arithmetic_types");
        }
        self.line("#version 450");
        if self.extensions.contains("GL_KHR_cooperative_matrix") {
            self.line("#pragma use_vulkan_memory_model");
        }
        for extension in std::mem::take(&mut self.extensions) {
            self.line(format!("#extension {extension} : require"));
        }
        let sizes = self
            .program
            .grid
            .local
            .into_iter()
            .zip(["x", "y", "z"])
            .filter(|&(size, axis)| size > 1 || axis == "x");
        let sizes: Vec<_> = sizes.map(|(size, axis)| format!("local_size_{axis} = {size}")).collect();
        self.line(format!("layout({}) in;", sizes.join(", ")));
    }

    /// Declares the specialization constants, and returns those that must be set.
    fn specialization(&mut self) -> BTreeMap<u32, Constant> {
        let (mut constants, mut derived) = (Vec::new(), Vec::new());
        for (&id, variable) in &self.program.variables {
            if let (Storage::Specialization { default, set }, Some(ty)) =
                (&variable.storage, variable.ty.numeric())
            {
                constants.push((self.names.variable(id).to_owned(), ty.scalar, *default, *set));
            }
        }
        for &size in &self.sizes {
            if self.program.options.sizes == Sizes::Defaulted {
                constants.push((format!("SIZE{size}"), Scalar::U32, size.into(), None));
            } else {
                // The default is large enough for every constant index to be in bounds.
                constants.push((
                    format!("LAST{size}"),
                    Scalar::U32,
                    u64::from(2 * size - 1),
                    Some(u64::from(size - 1)),
                ));
                derived.push(format!("const uint SIZE{size} = LAST{size} + 1u;"));
            }
        }
        let mut to_set = BTreeMap::new();
        for ((name, scalar, default, set), id) in constants.into_iter().zip(0..) {
            let default = literal::scalar(Language::Glsl, scalar, default);
            self.line(format!("layout(constant_id = {id}) const {} {name} = {default};", scalar.glsl_name()));
            to_set.extend(set.map(|bits| (id, Constant { scalar, bits })));
        }
        derived.into_iter().for_each(|line| self.line(line));
        to_set
    }

    fn block_declaration(&mut self, buffer: &Buffer, binding: usize) {
        let program = self.program;
        let packing = match program.options.packing {
            Packing::Std140 => "std140",
            Packing::Scalar => {
                self.extensions.insert("GL_EXT_scalar_block_layout");
                "scalar"
            }
            Packing::Std430 | Packing::OpenCl => "std430",
        };
        let members = buffer.members.iter().map(|member| {
            let variable = &program[member.variable];
            let copies = if is_arrayed(program, variable.storage.scope()) {
                format!("[{}]", member.copies)
            } else {
                String::new()
            };
            format!(
                "{};",
                self.declare(&variable.ty, "", &format!("{}{copies}", self.names.variable(member.variable)))
            )
        });
        let members: Vec<_> = members.collect();

        let memory = match (buffer.writable, buffer.is_shared(program) && program.shapes.is_empty()) {
            (false, _) => "readonly ",
            (true, true) => "coherent ",
            (true, false) => "",
        };
        self.line(format!(
            "layout({packing}, binding = {binding}) {memory}buffer B{binding} {{ {} }};",
            members.join(" ")
        ));
    }
}
