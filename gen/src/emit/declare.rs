//! Types and declarations.

use super::Writer;
use super::buffers::element;
use crate::ir::{Alignment, Expr, Passing, Space, Storage, Type, VariableId};

impl Writer<'_> {
    pub fn type_name(&mut self, ty: &Type) -> String {
        self.declare(ty, "", "").replace(" [", "[").trim_end().into()
    }

    /// A C declaration of `declarator`, whose own type carries `qualifier`.
    pub fn declare(&mut self, ty: &Type, qualifier: &str, declarator: &str) -> String {
        let base = match ty {
            Type::Numeric(numeric) => self.dialect.numeric_name(self, *numeric),
            Type::Record(record) => self.names.records[record].clone(),
            Type::Cooperative(matrix) => self.dialect.matrix_name(self, *matrix),
            Type::Array(element, length) if declarator.starts_with('*') => {
                return self.declare(element, qualifier, &format!("({declarator})[{length}]"));
            }
            Type::Array(element, length) => {
                return self.declare(element, qualifier, &format!("{declarator}[{length}]"));
            }
            Type::Pointer(space, pointee) => {
                return self.declare(
                    pointee,
                    self.dialect.space_qualifier(*space),
                    &format!("*{qualifier}{declarator}"),
                );
            }
        };
        format!("{qualifier}{base} {declarator}")
    }

    pub fn declare_variable(&mut self, id: VariableId) -> String {
        let name = self.names.variable(id).to_owned();
        self.dialect.declare_variable(self, id, &name)
    }

    /// Declares each struct and union, from its name, whether it is a union, and its members.
    pub fn records(&mut self, declaration: fn(&str, bool, &str) -> String) {
        for (id, name) in self.names.records.clone() {
            let record = &self.program[id];
            let fields = record
                .fields
                .iter()
                .zip(0..)
                .map(|(field, at)| format!("{}; ", self.declare(field, "", &format!("m{at}"))));
            let fields: String = fields.collect();
            let attribute = match self.buffers.attributes.alignments.get(&id) {
                Some(Alignment::Packed) => "__attribute__((packed)) ".into(),
                Some(Alignment::AtLeast(bytes)) => format!("__attribute__((aligned({bytes}))) "),
                None => String::new(),
            };
            let plain = declaration(&name, record.is_union, &fields);
            self.line(plain.replacen("struct ", &format!("struct {attribute}"), 1));
        }
    }

    pub fn shared_variables(&mut self) {
        for (&id, variable) in &self.program.variables {
            if variable.storage == Storage::Shared {
                let declaration = self.declare_variable(id);
                self.line(format!("{declaration};"));
            }
        }
    }

    /// A kernel's parameter for each buffer. Lines after the first start with `indent` spaces.
    pub fn parameters(&mut self, restrict: &str, indent: usize) -> String {
        let (program, buffers) = (self.program, self.buffers);
        let parameters = buffers.list.iter().map(|buffer| {
            match buffer.passing {
                Some(Passing::ByValue) => {
                    return self.declare(&program[buffer.members[0].variable].ty, "", &buffer.name);
                }
                Some(passing) if passing.is_image() => {
                    return self.dialect.image_parameter(buffer, &buffer.name);
                }
                _ => {}
            }
            let space = if buffer.writable { Space::Global } else { Space::GlobalReadOnly };
            let pointer = element(&program[buffer.members[0].variable].ty).0.clone().pointer(space);
            // Each work-item has its own pointer, so none may be `restrict` to what others write (C99 6.7.3.1).
            let is_restricted = program.options.restrict && !buffer.is_shared(program);
            self.declare(&pointer, if is_restricted { restrict } else { "" }, &buffer.name)
        });
        match parameters.collect::<Vec<_>>() {
            none if none.is_empty() => "void".into(),
            few if few.len() <= 4 => few.join(", "),
            many => many
                .chunks(3)
                .map(|line| line.join(", "))
                .collect::<Vec<_>>()
                .join(&format!(",\n{:indent$}", "")),
        }
    }

    pub fn tables(&mut self) {
        for (&id, variable) in &self.program.variables {
            if let Storage::Table(bits) = &variable.storage {
                let value: Expr = self.program.constant(&variable.ty, &mut bits.iter().copied());
                let (declaration, value) =
                    (self.declare_variable(id), self.dialect.initialiser(self, &value));
                self.line(format!("{declaration} = {value};"));
            }
        }
    }
}
