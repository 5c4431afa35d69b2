//! Types and declarations.

use super::Writer;
use crate::ir::{Cooperative, Expr, Role, Sizes, Space, Storage, Type, VariableId};

impl Writer<'_> {
    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        self.declare(ty, "", "").replace(" [", "[").trim_end().into()
    }

    /// A C declaration of `declarator`, whose own type carries `qualifier`.
    pub(super) fn declare(&mut self, ty: &Type, qualifier: &str, declarator: &str) -> String {
        let base = match ty {
            Type::Numeric(numeric) => numeric.name(self.program.language),
            Type::Record(record) => self.names.records[record].clone(),
            Type::Cooperative(matrix) => self.matrix_name(*matrix),
            Type::Array(element, length) if declarator.starts_with('*') => {
                return self.declare(element, qualifier, &format!("({declarator})[{length}]"));
            }
            Type::Array(element, length) => {
                return self.declare(element, qualifier, &format!("{declarator}[{length}]"));
            }
            Type::Pointer(space, pointee) => {
                return self.declare(pointee, space_qualifier(*space), &format!("*{qualifier}{declarator}"));
            }
        };
        format!("{qualifier}{base} {declarator}")
    }

    fn matrix_name(&mut self, matrix: Cooperative) -> String {
        let role = match matrix.role {
            Role::A => "A",
            Role::B => "B",
            Role::Accumulator => "Accumulator",
        };
        let (scalar, rows, columns) =
            (matrix.scalar.glsl_name(), self.size(matrix.rows), self.size(matrix.columns));
        self.extensions.extend(["GL_KHR_cooperative_matrix", "GL_KHR_memory_scope_semantics"]);
        format!("coopmat<{scalar}, gl_ScopeSubgroup, {rows}, {columns}, gl_MatrixUse{role}>")
    }

    fn size(&mut self, size: u32) -> String {
        if self.program.options.sizes == Sizes::Literal {
            return size.to_string();
        }
        self.sizes.insert(size);
        format!("SIZE{size}")
    }

    pub(super) fn declare_variable(&mut self, id: VariableId) -> String {
        let (variable, name) = (&self.program[id], self.names.variable(id).to_owned());
        let precise = self.is_glsl() && variable.ty.numeric().is_some_and(|ty| ty.scalar.is_float());
        match (&variable.storage, &variable.ty, self.is_glsl()) {
            (Storage::Out, Type::Pointer(_, pointee), _) => self.declare(pointee, "out ", &name),
            (_, Type::Pointer(_, pointee), true) => self.declare(pointee, "inout ", &name),
            (Storage::Scratch | Storage::Shared, Type::Array(element, length), true) => {
                let (qualifier, size) =
                    (if variable.storage == Storage::Shared { "shared " } else { "" }, self.size(*length));
                self.declare(element, qualifier, &format!("{name}[{size}]"))
            }
            (Storage::Shared, ty, glsl) => self.declare(ty, if glsl { "shared " } else { "local " }, &name),
            (Storage::Table(_), ty, glsl) => {
                self.declare(ty, if glsl { "const " } else { "constant " }, &name)
            }
            (Storage::Volatile, ty, _) => self.declare(ty, "volatile ", &name),
            (_, ty, _) => self.declare(ty, if precise { "precise " } else { "" }, &name),
        }
    }

    pub(super) fn records(&mut self) {
        for (id, name) in self.names.records.clone() {
            let record = &self.program[id];
            let fields = record
                .fields
                .iter()
                .zip(0..)
                .map(|(field, at)| format!("{}; ", self.declare(field, "", &format!("m{at}"))));
            let fields: String = fields.collect();
            self.line(match (self.is_glsl(), record.is_union) {
                (true, _) => format!("struct {name} {{ {fields}}};"),
                (false, false) => format!("typedef struct {{ {fields}}} {name};"),
                (false, true) => format!("typedef union {{ {fields}}} {name};"),
            });
        }
    }

    pub(super) fn tables(&mut self) {
        for (&id, variable) in &self.program.variables {
            if let Storage::Table(bits) = &variable.storage {
                let value: Expr = self.program.constant(&variable.ty, &mut bits.iter().copied());
                let (declaration, value) = (self.declare_variable(id), self.initialiser(&value));
                self.line(format!("{declaration} = {value};"));
            }
        }
    }
}

/// `private` is always spelt, since what no qualifier means depends on the version of OpenCL C.
pub(super) fn space_qualifier(space: Space) -> &'static str {
    match space {
        Space::Private => "private ",
        Space::Local => "local ",
        Space::Global => "global ",
        Space::GlobalReadOnly => "global const ",
        Space::Constant => "constant ",
        Space::Generic => "",
    }
}
