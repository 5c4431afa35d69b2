//! Tries each operation alone, on the values that it had. Most wrong values come from one
//! operation, and this finds it in one compile however large the program is.

use itertools::Itertools;
use warpsmith_gen::ir::{Expr, Scope, Stmt, Storage};
use warpsmith_gen::{Observation, Program, Scalar};

use crate::Error;
use crate::reduce::program::edit::exprs;
use crate::reduce::program::{Reducer, Replacement};

const MOST: usize = 96;

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    let (program, all) = (&reducer.best, exprs(&reducer.best));
    let Some(observations) =
        program.observe().ok().filter(|_| reducer.witness.compares_values() && program.shapes.is_empty())
    else {
        return Ok(());
    };
    let observation_of =
        |expr: &Expr| all.iter().position(|other| std::ptr::eq(*other, expr)).map(|at| &observations[at]);
    // Reversed, an operand comes before what uses it, and so before what its fault would spoil.
    let candidates = all.iter().rev().filter_map(|expr| {
        let Expr::Apply(operation, operands) = expr else { return None };
        let seen: Vec<_> = operands.iter().map(&observation_of).collect::<Option<_>>()?;
        let kind = (
            format!("{operation:?} {:?}", operation.instance),
            operands.iter().map(|operand| matches!(operand, Expr::Literal(..))).collect_vec(),
        );
        Some((kind, alone(program, expr, &seen, reducer.item())?))
    });
    let candidates =
        candidates.unique_by(|(kind, _)| kind.clone()).map(|(_, program)| program).take(MOST).collect_vec();
    reducer.keep_first(candidates).map(drop)
}

fn alone(whole: &Program, application: &Expr, seen: &[&Observation], item: usize) -> Option<Program> {
    let mut program = Program {
        variables: Default::default(),
        functions: Default::default(),
        bodies: Vec::new(),
        ..whole.clone()
    };
    let mut value = application.clone();
    for (operand, seen) in value
        .operands_mut()
        .into_iter()
        .zip(seen)
        .filter(|(operand, _)| !matches!(operand, Expr::Literal(..)))
    {
        *operand = Replacement::input(whole.numeric_of(operand), seen, item)?.into_expr(&mut program);
    }
    let (ty, mut body) =
        (Some(whole.numeric_of(application)).filter(|ty| ty.scalar != Scalar::Bool)?, Vec::new());
    if whole.language.facts().needs_precise && ty.scalar.is_float() {
        let precise = program.declare(ty, Storage::Private);
        body.push(Stmt::Let(precise, std::mem::replace(&mut value, precise.into())));
    }
    body.push(Stmt::Assign(program.declare(ty, Storage::Output(Scope::Item)).into(), value));
    program.bodies.push(body);
    Some(program)
}
