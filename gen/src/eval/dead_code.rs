//! Code that never runs must still keep its constants in the domain: compilers fold it, and GLSL
//! makes a constant index out of bounds an error.

use std::collections::BTreeSet;

use super::{Cell, Evaluation, Result, Site, Value};
use crate::ir::{Block, Expr, Place, Program, Step, Storage, each_expr, each_stmt};

impl Program {
    /// Whether a compiler can fold an expression.
    pub fn is_constant(&self, expr: &Expr) -> bool {
        !expr.any(&|expr| match expr {
            Expr::Literal(..)
            | Expr::Apply(..)
            | Expr::Swizzle(..)
            | Expr::Construct(..)
            | Expr::Choose(_)
            | Expr::Logic(..) => false,
            Expr::Load(place) => !place.variable().is_some_and(|variable| {
                matches!(self[variable].storage, Storage::Table(_) | Storage::Specialization { .. })
            }),
            _ => true,
        })
    }
}

impl<'p> Evaluation<'p> {
    pub(super) fn check_dead_code(&mut self, bodies: &'p [Block]) -> Result<()> {
        let program = self.program;
        let called: BTreeSet<_> = program.functions_called(bodies);
        let (mut exprs, mut places) = (Vec::new(), Vec::new());
        for block in called.iter().map(|&function| &program[function].body).chain(bodies) {
            each_expr(block, &mut |expr| {
                exprs.extend((!self.executed.contains(&Site::Expr(expr))).then_some(expr))
            });
            each_stmt(block, &mut |stmt| {
                places.extend(stmt.place().filter(|_| !self.executed.contains(&Site::Stmt(stmt))))
            });
        }
        let (executed, observed) = (std::mem::take(&mut self.executed), self.observed.take());
        self.precise = true;
        for place in places.into_iter().chain(exprs.iter().filter_map(|expr| expr.place())) {
            self.check_indices(place)?;
        }
        exprs.into_iter().try_for_each(|expr| self.check_operands(expr))?;
        (self.executed, self.observed) = (executed, observed);
        Ok(())
    }

    fn check_indices(&mut self, place: &'p Place) -> Result<()> {
        let mut ty = self.program.type_of_root(&place.root);
        for step in &place.path {
            if let (Step::Index(index), Some((_, length))) = (step, ty.elements())
                && self.program.is_constant(index)
            {
                self.indices(index, length, &[0])?;
            }
            ty = self.program.type_after(&ty, step);
        }
        Ok(())
    }

    /// Tries an operation with 1 in place of each operand that is not constant.
    fn check_operands(&mut self, expr: &'p Expr) -> Result<()> {
        let Expr::Apply(operation, operands) = expr else { return Ok(()) };
        let has_constant = |operand: &Expr| match operand {
            Expr::Construct(_, parts) => parts.iter().any(|part| self.program.is_constant(part)),
            _ => self.program.is_constant(operand),
        };
        if !operation.has_domain() || !operands.iter().any(has_constant) {
            return Ok(());
        }
        let values = operands.iter().map(|operand| self.constant_part(operand).map(Value::uniform));
        let values = values.collect::<Result<Vec<_>>>()?;
        self.apply(expr, *operation, &values, &[0]);
        Ok(())
    }

    fn constant_part(&mut self, expr: &'p Expr) -> Result<Vec<Cell>> {
        let ty = self.program.numeric_of(expr);
        match expr {
            _ if self.program.is_constant(expr) => Ok(self.expr(expr, &[0])?.cells),
            Expr::Construct(_, parts) if parts.len() > 1 => {
                Ok(parts.iter().map(|part| self.constant_part(part)).collect::<Result<Vec<_>>>()?.concat())
            }
            _ => Ok(vec![Cell::of_bits(ty.scalar, ty.scalar.one()); ty.components()]),
        }
    }
}
