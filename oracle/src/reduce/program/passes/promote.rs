//! Makes an expression the program's only output, which frees it from the control flow around it.
//! It is how a crash or a refusal gets what `isolate` gives a wrong value.

use itertools::Itertools;
use warpsmith_gen::ir::{Expr, Scope, Stmt, Storage};
use warpsmith_gen::{Program, Scalar};

use crate::Error;
use crate::reduce::program::Reducer;
use crate::reduce::program::edit::exprs;

/// Each candidate costs a compile, so a program with more than this is left to the other passes.
const MOST: usize = 10;

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    let computed =
        exprs(&reducer.best).into_iter().filter(|expr| matches!(expr, Expr::Apply(..))).collect_vec();
    if reducer.witness.compares_values() || computed.len() > MOST {
        return Ok(());
    }
    let candidates = computed.into_iter().rev().map(|expr| alone(&reducer.best, expr)).collect_vec();
    reducer.keep_first(candidates).map(drop)
}

fn alone(whole: &Program, expr: &Expr) -> Program {
    let (ty, mut program) = (whole.numeric_of(expr), whole.clone());
    let mut value = warpsmith_gen::ops::Term { expr: expr.clone(), ty, language: whole.language };
    if ty.scalar == Scalar::Bool {
        value = value.op_to("from-bool", [], Some(ty.of(Scalar::U32)));
    }
    program.bodies =
        vec![vec![Stmt::Assign(program.declare(value.ty, Storage::Output(Scope::Item)).into(), value.expr)]];
    program
}
