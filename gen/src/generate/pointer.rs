//! Pointers, and OpenCL C's `vloadN` and `vstoreN`.

use super::builder::Builder;
use crate::construct::Part;
use crate::ir::{Expr, Numeric, Space, Step, Stmt, Type};
use crate::{Feature, Scalar};

impl Builder<'_, '_> {
    /// A pointer in scope, or the address of something there.
    pub fn existing_pointer(&mut self, space: Space, pointee: &Type) -> Option<Expr> {
        let found = self.find(|this, found| {
            found.ty == *pointee && found.addressable && this.program.space_of(&found.place) == space
        })?;
        Some(match found.place.root {
            crate::ir::Root::Pointee(pointer) if found.place.path.is_empty() => *pointer,
            _ => Expr::AddressOf(found.place),
        })
    }

    /// Declares something to point to if nothing suits.
    pub fn private_pointer(&mut self, pointee: &Type) -> Expr {
        self.existing_pointer(Space::Private, pointee).unwrap_or_else(|| {
            let value = self.value(pointee, 0);
            Expr::AddressOf(self.bind(value).into())
        })
    }

    pub fn pointer_variable(&mut self) -> Option<()> {
        (self.has_pointers() && self.swarm.has(Part::Pointer)).then_some(())?;
        let mut found = self.find(|_, found| found.addressable)?;
        while let Some(inner) = self
            .dice
            .one_in(2)
            .then(|| self.step_into(found.clone()))
            .flatten()
            .filter(|inner| inner.addressable)
        {
            found = inner;
        }
        let space = self.program.space_of(&found.place);
        let has_generic = self.supports(Feature::GenericAddressSpace)
            && self.program.options.standard >= self.facts().generic_pointers_since;
        let is_generic = has_generic
            && matches!(space, Space::Private | Space::Global)
            && self.swarm.has(Part::GenericMemory)
            && self.dice.one_in(2);
        let widen = |pointer| {
            if is_generic {
                Expr::Recast(Space::Generic, found.ty.clone(), Box::new(pointer))
            } else {
                pointer
            }
        };
        let mut pointer = widen(Expr::AddressOf(found.place.clone()));
        // Which of two places it points to is then known only at run time.
        let other_space = if is_generic { self.dice.pick(&[Space::Private, Space::Global]) } else { space };
        if let Some(other) =
            self.existing_pointer(other_space, &found.ty).filter(|_| self.swarm.allows(Part::Ternary))
        {
            pointer = Expr::Choose(Box::new([self.condition(0), pointer, widen(other)]));
        }
        self.bind(pointer);
        Some(())
    }

    /// An offset and a pointer at which a vector fits in an array of its scalars.
    fn vector_slot(
        &mut self,
        scalar: Option<Scalar>,
        width: u8,
        writable: bool,
    ) -> Option<(Scalar, [Expr; 2])> {
        let fits = |ty: &Type| match ty {
            Type::Array(element, length) => element
                .numeric()
                .filter(|element| {
                    element.is_scalar()
                        && scalar.is_none_or(|scalar| scalar == element.scalar)
                        && *length >= width.into()
                })
                .map(|element| (element.scalar, *length)),
            _ => None,
        };
        let arrays: Vec<_> = self
            .visible
            .iter()
            .filter(|array| {
                array.addressable && (array.writable || !writable) && (array.uniform || !self.setting.uniform)
            })
            .filter_map(|array| Some((array.place.clone(), fits(&array.ty)?)))
            .collect();
        let (array, (scalar, length)) =
            self.dice.any(&arrays).filter(|_| self.facts().has(Part::VectorLoad) && width > 1)?;
        let first = self.dice.between(0, length - u32::from(width));
        let offset = self.bounded((length - first) / u32::from(width), 0).expr;
        Some((scalar, [offset, Expr::AddressOf(array.then(Step::Index(self.word(first).expr)))]))
    }

    pub fn vector_load(&mut self, ty: Numeric, _depth: usize) -> Option<Expr> {
        self.swarm.allows(Part::VectorLoad).then_some(())?;
        Some(Expr::VectorLoad(ty, Box::new(self.vector_slot(Some(ty.scalar), ty.width, false)?.1)))
    }

    pub fn vector_store(&mut self) -> Option<()> {
        let width = (self.facts().has(Part::VectorStore) && self.swarm.has(Part::VectorStore))
            .then(|| self.dice.pick(self.program.language.facts().widths))?;
        if self.vector_slot(None, width, true).is_none() {
            let array = Type::from(self.integer_scalar())
                .array(self.dice.between(width.into(), 2 * u32::from(width) + 1));
            let value = self.value(&array, 0);
            self.bind(value);
        }
        let (scalar, [offset, pointer]) = self.vector_slot(None, width, true)?;
        let ty = Numeric::vector(scalar, width);
        let value = self.expr(ty, 1);
        self.push(Stmt::VectorStore([value, offset, pointer]));
        if let Some(back) = self.vector_load(ty, 0) {
            self.bind(back);
        }
        Some(())
    }
}
