//! Replaces an expression by a part of it that has the same type, and shortens initialisers.

use warpsmith_gen::Program;
use warpsmith_gen::ir::{Expr, Type};

use crate::Error;
use crate::reduce::program::edit::exprs;
use crate::reduce::program::{Edit, Reducer, Replacement};

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    let numbered = exprs(&reducer.best).into_iter().enumerate();
    let edits = numbered.flat_map(|(at, expr)| {
        parts(&reducer.best, expr).into_iter().map(move |part| Edit::Expr(at, Replacement::With(part)))
    });
    reducer.keep_most(edits.collect())
}

fn parts(program: &Program, expr: &Expr) -> Vec<Expr> {
    let (ty, mut found) = (program.type_of(expr), Vec::new());
    let mut within = expr.operands();
    while let Some(part) = within.pop() {
        if program.type_of(part) == ty {
            found.insert(0, part.clone())
        } else {
            within.extend(part.operands())
        }
    }
    match expr {
        Expr::Construct(Type::Array(..) | Type::Record(_), all)
            if program.language.facts().initialiser_lists && program.is_plain(&ty) =>
        {
            found.push(Expr::Construct(ty, all[..1].into()));
        }
        // A copy of a struct keeps alive all that made the original.
        Expr::Load(_) | Expr::Call(..) if matches!(ty, Type::Record(_)) && program.is_plain(&ty) => {
            found.push(program.constant(&ty, &mut std::iter::repeat(0)));
        }
        _ => {}
    }
    found
}
