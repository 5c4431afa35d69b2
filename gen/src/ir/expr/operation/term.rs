//! Typed expressions, for writing guards and idioms by the names of their operations.

use super::{Operation, find};
use crate::ir::{Expr, Numeric};
use crate::{Language, Scalar};

#[derive(Clone, Debug)]
pub struct Term {
    pub expr: Expr,
    pub ty: Numeric,
    pub language: Language,
}

impl Term {
    pub(crate) fn applying(operation: Operation, operands: Vec<Term>) -> Term {
        let expr = Expr::Apply(operation, operands.into_iter().map(|operand| operand.expr).collect());
        Term { expr, ty: operation.result(), language: operation.language() }
    }

    /// Applies the named row, which must exist for these types, to this term and the others.
    pub fn op(self, name: &str, others: impl IntoIterator<Item = Term>) -> Term {
        self.op_to(name, others, None)
    }

    /// For rows whose operands do not decide the result's type.
    pub fn op_to(self, name: &str, others: impl IntoIterator<Item = Term>, result: Option<Numeric>) -> Term {
        let language = self.language;
        let operands: Vec<Term> = std::iter::once(self).chain(others).collect();
        let types: Vec<Numeric> = operands.iter().map(|operand| operand.ty).collect();
        let operation = find(language, name, &types, result);
        Term::applying(
            operation.unwrap_or_else(|| panic!("no row {name} for {types:?} in {language}")),
            operands,
        )
    }

    /// Applies a binary row to this term and an integer of its type.
    pub fn by(self, name: &str, value: i128) -> Term {
        let other = self.integer(value);
        self.op(name, [other])
    }

    /// A literal of this term's type, with these bits in each component.
    pub fn literal(&self, bits: u64) -> Term {
        Term { expr: Expr::Literal(self.ty, vec![bits; self.ty.components()]), ..*self }
    }

    pub fn integer(&self, value: i128) -> Term {
        self.literal(self.ty.scalar.wrap(value))
    }

    /// An integer converted to another integer type, modulo its size.
    pub fn cast(self, scalar: Scalar) -> Term {
        let result = self.ty.of(scalar);
        if result == self.ty { self } else { self.op_to("convert", [], Some(result)) }
    }

    /// An integer brought below a bound, as a `uint`.
    pub fn below(self, bound: u32) -> Term {
        match bound.is_power_of_two() {
            true => self.cast(Scalar::U32).by("and", (bound - 1).into()),
            false => self.cast(Scalar::U32).by("remainder", bound.into()),
        }
    }
}
