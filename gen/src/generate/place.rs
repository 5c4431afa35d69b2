//! Finds things in scope, and reaches into them by fields, indices, pointers and casts.

use super::builder::{Builder, Visible};
use crate::construct::Part;
use crate::ir::{Expr, Numeric, Place, Space, Step, Type};
use crate::{Profile, Scalar};

impl Builder<'_, '_> {
    /// A random place that passes a test. Recent variables are likelier.
    pub fn find(&mut self, test: impl Fn(&Self, &Visible) -> bool) -> Option<Visible> {
        (0..6).find_map(|_| {
            let count = self.visible.len();
            let back = self.dice.below(count).min(self.dice.below(count));
            let mut at = self
                .visible
                .iter()
                .rev()
                .nth(back)
                .filter(|visible| visible.uniform || !self.setting.uniform)?
                .clone();
            loop {
                if at.whole && test(self, &at) {
                    return Some(at);
                }
                at = self.step_into(at)?;
            }
        })
    }

    /// Something that may be assigned, sometimes only a few components or bytes of it.
    pub fn target(&mut self) -> Option<Visible> {
        let found = self.find(|_, found| found.writable && found.ty.numeric().is_some())?;
        Some(if self.dice.one_in(4) { self.step_into(found.clone()).unwrap_or(found) } else { found })
    }

    /// A part of something, or what it points to.
    pub fn step_into(&mut self, from: Visible) -> Option<Visible> {
        let inner = |place, ty| Visible { place, ty, whole: true, ..from.clone() };
        match from.ty.clone() {
            Type::Pointer(space, pointee) => Some(Visible {
                writable: !matches!(space, Space::Constant | Space::GlobalReadOnly),
                addressable: true,
                ..inner(Place::pointee(Expr::Load(from.place.clone())), *pointee)
            }),
            Type::Record(record) => {
                let field = self.dice.below(self.program[record].fields.len());
                // Pointers to two members of a union would break the aliasing rules (C99 6.5p7).
                let addressable = from.addressable && !self.program[record].is_union;
                let ty = self.program[record].fields[field].clone();
                Some(Visible { addressable, ..inner(from.place.clone().then(Step::Field(field as u32)), ty) })
            }
            Type::Array(element, length) if self.may_point(&from) && self.dice.one_in(4) => {
                let (anchor, distance) = (self.dice.below(length as usize), self.index(length));
                let offset = self.term(distance).cast(Scalar::I32).by("subtract", anchor as i128).expr;
                let anchor = Expr::AddressOf(from.place.clone().then(Step::Index(self.word(anchor).expr)));
                Some(inner(Place::pointee(Expr::Offset(Box::new([anchor, offset]))), *element))
            }
            Type::Array(element, length) => {
                Some(inner(from.place.clone().then(Step::Index(self.index(length))), *element))
            }
            Type::Numeric(ty)
                if self.may_point(&from)
                    && ty.scalar.is_integer()
                    && ty.width != 3
                    && self.dice.one_in(3) =>
            {
                self.recast(&from, ty)
            }
            Type::Numeric(ty)
                if ty.is_matrix()
                    || (self.facts().indexes_vectors && ty.width > 1 && self.dice.one_in(3)) =>
            {
                let (element, length) = from
                    .ty
                    .elements()
                    .filter(|_| !matches!(from.place.path.last(), Some(Step::Components(_))))?;
                Some(Visible {
                    addressable: false,
                    ..inner(from.place.clone().then(Step::Index(self.index(length))), element)
                })
            }
            Type::Numeric(ty) => self.components(&from, ty),
            Type::Cooperative(_) => None,
        }
    }

    fn may_point(&self, from: &Visible) -> bool {
        self.has_pointers()
            && from.addressable
            && self.swarm.profile == Profile::Memory
            && self.swarm.has(Part::Pointer)
    }

    pub fn index(&mut self, length: u32) -> Expr {
        match self.setting.nesting < 6 && self.dice.one_in(3) {
            true => self.under(|setting| setting.nesting += 3, |this| this.bounded(length, 0).expr),
            false => Expr::integer(Scalar::I32, self.dice.below(length as usize) as i128),
        }
    }

    /// The views that C99 allows of an integer: its bytes, or its other signedness.
    fn recast(&mut self, from: &Visible, ty: Numeric) -> Option<Visible> {
        let space = Some(self.program.space_of(&from.place)).filter(|_| self.swarm.has(Part::PointerCast))?;
        let flipped = if ty.scalar.is_signed() { ty.scalar.unsigned() } else { ty.scalar.signed() };
        let view = if ty.is_scalar() && self.dice.one_in(3) { flipped } else { Scalar::U8 };
        let mut pointer = Expr::Recast(space, view.into(), Box::new(Expr::AddressOf(from.place.clone())));
        if view != flipped {
            pointer =
                Expr::Offset(Box::new([pointer, self.index((ty.components() * ty.scalar.size()) as u32)]));
        }
        Some(Visible { place: Place::pointee(pointer), ty: view.into(), addressable: false, ..from.clone() })
    }

    fn components(&mut self, from: &Visible, ty: Numeric) -> Option<Visible> {
        if ty.is_scalar()
            || matches!(from.place.path.last(), Some(Step::Components(_)))
            || !self.swarm.allows(Part::Swizzle)
        {
            return None;
        }
        let fitting: Vec<u8> = [1, 1, 2, 3, 4, 8].into_iter().filter(|&width| width <= ty.width).collect();
        let (width, mut unused) = (self.dice.pick(&fitting), (0..ty.width).collect::<Vec<_>>());
        let chosen = (0..width).map(|_| unused.remove(self.dice.below(unused.len()))).collect();
        let place = from.place.clone().then(Step::Components(chosen));
        Some(Visible {
            place,
            ty: Numeric::vector(ty.scalar, width).into(),
            addressable: false,
            ..from.clone()
        })
    }
}
