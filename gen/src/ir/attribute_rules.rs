//! Where each attribute may stand. The generator and the reducer are both held to this.

use super::{
    Alignment, Attribute, Expr, Function, Packing, Passing, Place, Program, RecordId, Scope, Space, Standard,
    Stmt, Storage, Type, VariableId, each_expr, each_stmt,
};
use crate::Scalar;
use crate::case::ImageFormat;

/// The least `maxUniformBufferRange` (Vulkan, "Required Limits").
const UNIFORM_BYTES: usize = 16 << 10;

impl Program {
    pub(super) fn attributes_fit(&self) -> bool {
        self.each_attribute().all(|attribute| self.allows(attribute))
            && self.functions.values().all(|function| !function.is_kernel() || self.can_be_kernel(function))
    }

    /// Whether the program is valid, and means the same, with an attribute in one of its bodies.
    pub(crate) fn allows(&self, attribute: &Attribute) -> bool {
        let whole =
            |place: &Place| place.variable().filter(|_| place.path.is_empty() && self.shapes.is_empty());
        match attribute {
            Attribute::Passed(place, passing) => whole(place).is_some_and(|id| self.can_pass(id, *passing)),
            Attribute::RowMajor(place) => whole(place).is_some_and(|id| {
                matches!(self[id].storage, Storage::Input(..) | Storage::Output(_))
                    && self.type_holds(&self[id].ty, &mut is_matrix)
            }),
            Attribute::Alignment(record, alignment) => self.can_align(*record, *alignment),
            Attribute::PartialGroup(missing) => {
                self.can_lack(*missing) && self.options.standard >= Standard::V2_0
            }
            Attribute::Kernel | Attribute::GlobalOffset(_) | Attribute::SpecializedGroupSize => true,
        }
    }

    fn can_pass(&self, id: VariableId, passing: Passing) -> bool {
        let (ty, storage) = (&self[id].ty, &self[id].storage);
        let holds = |test: fn(Scalar) -> bool| {
            self.type_holds(ty, &mut |ty| ty.numeric().is_some_and(|ty| test(ty.scalar)))
        };
        // Narrower types in these blocks are features of their own.
        let is_wide = || !holds(|scalar| scalar.bits() < 32);
        match (passing, storage) {
            (Passing::ByValue, Storage::Input(Scope::Launch, _)) => {
                !matches!(ty, Type::Array(..))
                    && !holds(|scalar| scalar == Scalar::F16)
                    && !self.points_to(id)
            }
            (Passing::PushConstant, Storage::Input(Scope::Launch, _)) => {
                // A module does not say where the last matrix of an array ends.
                is_wide()
                    && !self
                        .type_holds(ty, &mut |ty| matches!(ty, Type::Array(..)) && is_matrix(ty.innermost()))
            }
            (Passing::UniformBlock, Storage::Input(scope, _)) => {
                // The matrices may be laid out either way, and none then takes more than twice the room.
                let size = self.layout(ty, Packing::Std140).padded(Packing::Std140).size;
                is_wide() && 2 * size * self.grid.copies(*scope) <= UNIFORM_BYTES
            }
            (_, _) if storage.scope() == Scope::Group => false,
            (Passing::Reference, Storage::Input(..) | Storage::Output(_)) => true,
            (Passing::Image | Passing::ImageParameter, _) => self.can_be_image(id, passing),
            (Passing::Printed, Storage::Output(Scope::Launch)) => {
                self.only_names(id, |stmt| matches!(stmt, Stmt::Print { .. }))
            }
            _ => false,
        }
    }

    fn can_be_image(&self, id: VariableId, passing: Passing) -> bool {
        let texel = self[id].ty.numeric().filter(|ty| !ty.is_matrix());
        let Some(ImageFormat { scalar, .. }) = texel.and_then(|ty| ImageFormat::of(ty.scalar, ty.width))
        else {
            return false;
        };
        match &self[id].storage {
            Storage::Input(_, values) => {
                // A float image may flush a denormal and change a NaN.
                let is_exact = |&bits: &u64| bits == 0 || f32::from_bits(bits as u32).is_normal();
                // A GLSL parameter has no format, without which an image can only be written.
                let lacks_format = passing == Passing::ImageParameter && self.language.facts().buffer_blocks;
                (scalar.is_integer() || values.iter().all(is_exact)) && !lacks_format && !self.points_to(id)
            }
            Storage::Output(_) => {
                scalar.is_integer()
                    && self.only_names(
                        id,
                        |stmt| matches!(stmt, Stmt::Assign(place, _) if place.path.is_empty()),
                    )
            }
            _ => false,
        }
    }

    fn can_align(&self, id: RecordId, alignment: Alignment) -> bool {
        let Some(record) = self.records.get(id.0 as usize).filter(|record| !record.is_union) else {
            return false;
        };
        let is_it = |ty: &Type| *ty == Type::Record(id);
        let mut in_unions =
            self.records.iter().filter(|other| other.is_union).flat_map(|union| &union.fields);
        if in_unions.any(|member| self.type_holds(member, &mut |ty| is_it(ty))) {
            return false;
        }
        // A pointer to a packed member is misaligned, and an array's name is such a pointer.
        let leads_into_it = |place: &Place| {
            let mut ty = self.type_of_root(&place.root);
            place.path.iter().any(|step| {
                let inner = self.type_after(&ty, step);
                is_it(&std::mem::replace(&mut ty, inner))
            })
        };
        alignment != Alignment::Packed
            || (record.fields.iter().all(|field| field.numeric().is_some())
                && !self.has_expr(|expr| matches!(expr, Expr::AddressOf(place) if leads_into_it(place))))
    }

    /// OpenCL C, "Restrictions".
    fn can_be_kernel(&self, function: &Function) -> bool {
        let is_argument = |&parameter: &VariableId| match &self[parameter].ty {
            Type::Numeric(ty) => ty.scalar != Scalar::F16,
            Type::Pointer(Space::Global | Space::GlobalReadOnly, pointee) => pointee.numeric().is_some(),
            _ => false,
        };
        function.result.is_none() && function.parameters.iter().all(is_argument)
    }

    fn has_expr(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.blocks().for_each(|block| each_expr(block, &mut |expr| found = found || test(expr)));
        found
    }

    fn points_to(&self, id: VariableId) -> bool {
        self.has_expr(|expr| matches!(expr, Expr::AddressOf(place) if place.variable() == Some(id)))
    }

    /// Whether nothing names a variable but its attributes and statements of one kind.
    fn only_names(&self, id: VariableId, is_of_kind: fn(&Stmt) -> bool) -> bool {
        let names = |place: Option<&Place>| place.and_then(Place::variable) == Some(id);
        let mut others = self.has_expr(|expr| names(expr.place()));
        for block in self.blocks() {
            each_stmt(block, &mut |stmt| {
                others |= names(stmt.place()) && !is_of_kind(stmt) && !matches!(stmt, Stmt::Attribute(_));
            });
        }
        !others
    }
}

fn is_matrix(ty: &Type) -> bool {
    ty.numeric().is_some_and(|ty| ty.is_matrix())
}
