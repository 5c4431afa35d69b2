//! Other kernels in the file, which the one that runs calls.

use super::builder::Builder;
use crate::Part;
use crate::ir::{Attribute, Expr, Numeric, Place, Scope, Space, Stmt, Storage, Type};

impl Builder<'_, '_> {
    pub fn kernel_call(&mut self) -> Option<()> {
        (self.swarm.planned(Part::KernelCall) && self.swarm.allows(Part::Call) && self.setting.calls == 0)
            .then_some(())?;
        let [result, operand] =
            [0; 2].map(|_| Numeric::vector(self.integer_scalar(), self.dice.pick(&self.swarm.widths)));
        let pointer = self.program.declare(Type::from(result).pointer(Space::Global), Storage::Private);
        let parameters = vec![pointer, self.program.declare(operand, Storage::Private)];
        let kernel = self.function(parameters, None, |this| {
            this.push(Stmt::Attribute(Attribute::Kernel));
            this.stmts();
            let value = this.expr(result, 2);
            this.push(Stmt::Assign(Place::pointee(pointer.into()), value));
        });
        for _ in 0..=self.dice.below(2) {
            let output = self.program.declare(result, Storage::Output(Scope::Item));
            let arguments = vec![Expr::AddressOf(output.into()), self.expr(operand, 1)];
            self.push(Stmt::Call(Expr::Call(kernel, arguments)));
        }
        Some(())
    }
}
