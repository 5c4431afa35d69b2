//! Patterns that optimisers recognise and replace, which random trees would seldom form.

use super::builder::Builder;
use crate::construct::Part;
use crate::ir::{Expr, Numeric};
use crate::ops::Term;

impl Builder<'_, '_> {
    pub fn idiom(&mut self, ty: Numeric, depth: usize) -> Option<Expr> {
        if !ty.scalar.is_integer() || !self.swarm.has(Part::Idiom) {
            return None;
        }
        // Operands are repeated, so they are kept small.
        let [a, b] = [0; 2].map(|_| self.term_of(ty, depth / 3));
        let bits = i128::from(ty.scalar.bits());
        let count = i128::from(self.dice.between(1, ty.scalar.bits() - 1));
        let unsigned = |term: &Term| term.clone().cast(ty.scalar.unsigned());
        let idiom = match self.dice.below(13) {
            0 => {
                unsigned(&a).by("shift-left", count).op("or", [unsigned(&a).by("shift-right", bits - count)])
            }
            1 => {
                let amount = unsigned(&b).by("and", bits - 1);
                let back = amount.clone().op("negate", []).by("and", bits - 1);
                unsigned(&a).op("shift-left", [amount]).op("or", [unsigned(&a).op("shift-right", [back])])
            }
            2 => {
                let name = self.comparison();
                self.choose(a.clone().op(name, [b.clone()]), a, b)?
            }
            3 => self.choose(a.clone().by("less", 0), a.clone().op("negate", []), a)?,
            4 => {
                let sum = unsigned(&a).op("add", [unsigned(&b)]);
                self.choose(sum.clone().op("less", [unsigned(&a)]), sum.integer(-1), sum)?
            }
            5 => self.choose(
                a.clone().op("greater", [b.clone()]),
                a.clone().op("subtract", [b]),
                a.integer(0),
            )?,
            6 => a.clone().op("and", [b.clone()]).op("add", [a.op("xor", [b]).by("shift-right", 1)]),
            7 => a.by("shift-left", count).by("shift-right", count),
            8 => a.by("shift-right", count).by("and", (1 << self.dice.between(1, ty.scalar.bits() - 1)) - 1),
            9 => a.by(
                self.dice.pick(&["divide", "remainder"]),
                self.dice.pick(&[2, 3, 5, 7, 8, 10, 64, 100, 127, -2, -7, -128]),
            ),
            10 => {
                let mask = self.term_of(ty, 0);
                a.op("and", [mask.clone()]).op("or", [b.op("and", [mask.op("complement", [])])])
            }
            11 => a.cast(self.integer_scalar()),
            _ => self.widened(a, b)?,
        };
        let idiom = idiom.cast(ty.scalar).expr;
        let avoided =
            idiom.any(&|expr| matches!(expr, Expr::Apply(operation, _) if !self.swarm.permits(*operation)));
        (!avoided).then_some(idiom)
    }

    fn choose(&self, condition: Term, a: Term, b: Term) -> Option<Term> {
        match a.ty.is_scalar() {
            true => self
                .swarm
                .allows(Part::Ternary)
                .then(|| Term { expr: Expr::Choose(Box::new([condition.expr, a.expr, b.expr])), ..a }),
            false => Some(b.op("select", [a, condition])),
        }
    }

    /// Arithmetic in a wider type, then its high half or its saturated value.
    fn widened(&mut self, a: Term, b: Term) -> Option<Term> {
        let narrow = a.ty.scalar;
        let twice = |wide: &crate::Scalar| {
            wide.is_integer() && wide.bits() == 2 * narrow.bits() && wide.is_signed() == narrow.is_signed()
        };
        let wide = crate::Scalar::ALL
            .into_iter()
            .find(twice)
            .filter(|&wide| self.config.capabilities.has_scalar(wide))?;
        let name = self.dice.pick(&["multiply", "add", "subtract"]);
        let exact = a.cast(wide).op(name, [b.cast(wide)]);
        Some(match self.dice.one_in(2) {
            true => exact.by("shift-right", narrow.bits().into()),
            false => exact.by("max", narrow.least()).by("min", narrow.greatest()),
        })
    }
}
