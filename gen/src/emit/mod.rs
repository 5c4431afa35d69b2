//! Writes a program as source. The two languages share their statements and most expressions;
//! `opencl` and `glsl` hold what is around those.

pub mod buffers;
mod declare;
mod expr;
mod glsl;
mod literal;
mod names;
mod opencl;
mod stmt;

use std::collections::{BTreeMap, BTreeSet};

use buffers::Buffers;
use names::Names;

use crate::case::Constant;
use crate::ir::{Function, FunctionId, Numeric, Program, Scope};
use crate::{Language, Scalar};

/// Source, and the specialization constants that it expects to be set.
pub struct Emitted {
    pub source: String,
    pub spec_constants: BTreeMap<u32, Constant>,
}

pub fn emit(program: &Program, buffers: &Buffers) -> Emitted {
    let mut writer = Writer {
        program,
        buffers,
        names: Names::new(program),
        text: String::new(),
        depth: 0,
        scratch: Vec::new(),
        positions: BTreeSet::new(),
        enclosing: Vec::new(),
        labels: 0,
        sizes: BTreeSet::new(),
        extensions: BTreeSet::new(),
    };
    match program.language {
        Language::OpenCl => Emitted { source: writer.opencl(), spec_constants: BTreeMap::new() },
        Language::Glsl => writer.glsl(),
    }
}

struct Writer<'a> {
    program: &'a Program,
    buffers: &'a Buffers,
    names: Names,
    text: String,
    depth: usize,
    /// The types of the current function's scratch variables.
    scratch: Vec<Numeric>,
    /// Whose copy of a buffer variable the kernel has needed to find.
    positions: BTreeSet<Scope>,
    enclosing: Vec<stmt::Enclosing>,
    labels: usize,
    /// The sizes that have been spelt as specialization constants.
    sizes: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
}

impl Writer<'_> {
    fn is_glsl(&self) -> bool {
        self.program.language == Language::Glsl
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("  ", self.depth));
        self.text.push_str(line.as_ref());
        self.text.push('\n');
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    /// Returns what `write` writes, so that what it turns out to need can be put before it.
    fn aside(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let before = std::mem::take(&mut self.text);
        write(self);
        std::mem::replace(&mut self.text, before)
    }

    /// Writes a function, with the declarations that its statements need at its top.
    fn define(&mut self, header: &str, statements: impl FnOnce(&mut Self)) {
        self.line(format!("{header} {{"));
        self.indented(|this| {
            let statements = this.aside(statements);
            for scope in std::mem::take(&mut this.positions) {
                let position = this.position(scope);
                this.line(format!("uint {} = {position};", names::position(scope)));
            }
            for (at, ty) in std::mem::take(&mut this.scratch).into_iter().enumerate() {
                this.line(format!("{} t{at};", ty.name(this.program.language)));
            }
            this.text += &statements;
        });
        self.line("}");
    }

    fn functions(&mut self) {
        for (&id, function) in &self.program.functions {
            let header = self.header(id, function);
            self.define(&header, |this| this.block(&function.body));
        }
    }

    fn header(&mut self, id: FunctionId, function: &Function) -> String {
        let parameters: Vec<_> =
            function.parameters.iter().map(|&parameter| self.declare_variable(parameter)).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let result = function.result.as_ref().map_or("void".into(), |ty| self.type_name(ty));

        format!("{result} {}({parameters})", self.names.function(id))
    }

    fn bodies(&mut self) {
        for body in &self.program.bodies {
            match self.program.bodies.len() {
                1 => self.block(body),
                _ => self.braced("", body),
            }
        }
    }

    fn uses(&self, scalar: Scalar) -> bool {
        self.buffers.scalars.contains(&scalar)
    }
}
