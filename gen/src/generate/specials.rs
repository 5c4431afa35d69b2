//! Infinities, NaNs and zeros of either sign, in the operations that float controls bind.

use super::builder::Builder;
use super::values::{Use, sample};
use crate::Scalar::F32;
use crate::ir::{Block, Expr, Numeric, Scope, Storage};

impl Builder<'_, '_> {
    pub fn specials(&mut self) -> Block {
        let ty = Numeric::vector(F32, self.dice.pick(&self.swarm.widths));
        let inputs = [0; 2].map(|_| {
            let (count, mut stream) = (ty.components() * self.program.grid.items(), self.dice.stream());
            let values = (0..count).map(|_| sample(F32, Use::default(), &mut stream)).collect();
            Expr::from(self.program.declare(ty, Storage::Input(Scope::Item, values)))
        });
        let depth = 1 + self.dice.below(2);
        let value = self.special_operation(&inputs, depth);
        let result = self.bind(value);
        self.output(result.into());
        std::mem::take(&mut self.block)
    }

    /// A repeated input or a plain constant invites a rewrite that holds only for ordinary numbers.
    fn special_operation(&mut self, inputs: &[Expr; 2], depth: usize) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.dice.pick(inputs) };
        let first = self.special_operation(inputs, depth);
        let first = self.term(first);
        if self.dice.one_in(6) {
            return first.op("negate.float", []).expr;
        }
        let second = match self.dice.one_in(2) {
            true => first.literal(F32.float_bits(self.dice.pick(&[0.0, -0.0, 1.0, -1.0]))).expr,
            false => self.special_operation(inputs, depth),
        };
        let mut operands = [first, self.term(second)];
        operands.rotate_left(self.dice.below(2));
        let [a, b] = operands;
        a.op(self.dice.pick(&["add.float", "subtract.float", "multiply.float"]), [b]).expr
    }
}
