//! Replaces an expression by a value that it had: as a constant, or as an input where folding would
//! hide the fault.

use warpsmith_gen::ir::{Expr, Scope, Storage};
use warpsmith_gen::{Program, Scalar};

use crate::Error;
use crate::reduce::program::edit::{exprs, exprs_in_functions, observed};
use crate::reduce::program::{Edit, Reducer, Replacement};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Constant,
    Input,
    Zero,
    One,
}

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    // Where a pack can screen them, the forms cost one compile together.
    let rounds: &[&[Form]] = match reducer.witness.compares_values() {
        true => &[&[Form::Constant, Form::Input], &[Form::Zero, Form::One]],
        false => &[&[Form::Constant], &[Form::Input], &[Form::Zero]],
    };
    rounds.iter().try_for_each(|forms| reducer.keep_most(edits(&reducer.best, reducer.item(), forms)))
}

fn edits(program: &Program, item: usize, forms: &[Form]) -> Vec<Edit> {
    let (observations, in_functions) = (program.observe().unwrap_or_default(), exprs_in_functions(program));
    let mut edits = Vec::new();
    for ((at, expr), observation) in exprs(program).into_iter().enumerate().zip(&observations) {
        let Some(ty) = program.type_of(expr).numeric() else { continue };
        let (is_literal, value) = (matches!(expr, Expr::Literal(..)), observed(observation, item));
        let filled = |bits| Replacement::With(Expr::Literal(ty, vec![bits; ty.components()]));
        let is_input = expr.place().is_some_and(|place| {
            place.path.is_empty()
                && place.variable().is_some_and(|id| matches!(program[id].storage, Storage::Input(..)))
        });
        let replacement = |form| match form {
            Form::Constant if is_literal => None,
            Form::Constant => {
                Some(value.map_or(filled(0), |bits| Replacement::With(Expr::Literal(ty, bits.clone()))))
            }
            Form::Input if is_literal || is_input || at < in_functions || ty.scalar == Scalar::Bool => None,
            // What a cooperative matrix is given must stay uniform.
            Form::Input if !program.shapes.is_empty() => {
                Some(Replacement::Input(ty, Scope::Launch, value?.clone()))
            }
            Form::Input => Replacement::input(ty, observation, item),
            Form::Zero => is_literal.then(|| filled(0)),
            Form::One => is_literal.then(|| filled(ty.scalar.one())),
        };
        edits.extend(
            forms.iter().copied().filter_map(replacement).map(|replacement| Edit::Expr(at, replacement)),
        );
    }
    edits
}
