//! The pairs of operations in a program, where one's result is an operand of the other.

use std::collections::{HashMap, HashSet};

use warpsmith_gen::Program;
use warpsmith_gen::ir::{Expr, Stmt, VariableId, each_expr, each_stmt};

/// The inner operation, the outer one, and which operand of it the inner is. Each is named with its types.
pub type Pair = (String, String, usize);

/// A value that passes through a variable counts for each assignment to it, and code counts whether
/// or not it runs. Both favour large programs.
pub fn of(program: &Program) -> HashSet<Pair> {
    let name = |expr: &Expr| match expr {
        Expr::Apply(operation, _) => Some(format!("{} {:?}", operation.name(), operation.instance)),
        Expr::Choose(_) => Some(format!("?: {:?}", program.type_of(expr))),
        _ => None,
    };
    let mut assigned = HashMap::<VariableId, Vec<String>>::new();
    for block in program.blocks() {
        each_stmt(block, &mut |stmt| {
            let (variable, value) = match stmt {
                Stmt::Let(variable, value) => (Some(*variable), value),
                Stmt::Assign(place, value) => (place.variable(), value),
                _ => return,
            };
            variable
                .into_iter()
                .for_each(|variable| assigned.entry(variable).or_default().extend(name(value)));
        });
    }
    let mut pairs = HashSet::new();
    for block in program.blocks() {
        each_expr(block, &mut |expr| {
            let Some(outer) = name(expr) else { return };
            for (at, operand) in expr.operands().into_iter().enumerate() {
                let stored = operand.place().and_then(|place| assigned.get(&place.variable()?));
                let inner = name(operand).into_iter().chain(stored.into_iter().flatten().cloned());
                pairs.extend(inner.map(|inner| (inner, outer.clone(), at)));
            }
        });
    }
    pairs
}
