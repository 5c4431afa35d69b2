//! Replaces a branch or a loop by one of its blocks, and any statement by a plainer form of it.

use warpsmith_gen::Program;
use warpsmith_gen::ir::{Block, Expr, Loop, LoopForm, Stmt, Type};

use crate::Error;
use crate::reduce::program::edit::stmts;
use crate::reduce::program::{Edit, Reducer};

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    let numbered = stmts(&reducer.best).into_iter().enumerate();
    let edits = numbered.flat_map(|(at, stmt)| {
        plainer(&reducer.best, stmt).into_iter().map(move |block| Edit::Stmt(at, block))
    });
    reducer.keep_most(edits.collect())
}

fn plainer(program: &Program, stmt: &Stmt) -> Vec<Block> {
    let mut forms: Vec<Block> =
        stmt.blocks().into_iter().filter(|block| !block.is_empty()).cloned().collect();
    if matches!(stmt, Stmt::Loop(_) | Stmt::Switch(..)) {
        forms.iter_mut().for_each(|block| drop_exits(block, matches!(stmt, Stmt::Loop(_))));
    }
    // A fault may need something from each side of a branch, and not the branch.
    if forms.len() > 1 {
        forms.push(forms.concat());
    }
    match stmt {
        Stmt::Loop(looped) => {
            forms.iter_mut().for_each(|body| body.insert(0, Stmt::Let(looped.counter, looped.start.clone())));
            forms.extend(
                [LoopForm::For, looped.form].map(|form| {
                    vec![Stmt::Loop(Box::new(Loop { form, unroll: None, ..Loop::clone(looped) }))]
                }),
            );
        }
        Stmt::Switch(selector, arms) if arms.len() > 1 => {
            let without = |at| vec![Stmt::Switch(selector.clone(), [&arms[..at], &arms[at + 1..]].concat())];
            forms.extend((0..arms.len()).map(without));
        }
        Stmt::Barrier { global: true } => forms.push(vec![Stmt::Barrier { global: false }]),
        Stmt::Atomic { fold, place, value, per_subgroup: true } => {
            forms.push(vec![Stmt::Atomic {
                fold: *fold,
                place: place.clone(),
                value: value.clone(),
                per_subgroup: false,
            }]);
        }
        Stmt::MatrixLoad(variable, _) => {
            let ty = &program[*variable].ty;
            if let Type::Cooperative(matrix) = ty {
                forms.push(vec![Stmt::Let(
                    *variable,
                    Expr::Construct(
                        ty.clone(),
                        vec![Expr::Literal(matrix.scalar.into(), vec![matrix.scalar.one()])],
                    ),
                )]);
            }
        }
        _ => {}
    }
    forms
}

/// Removes the jumps that would have nowhere to go without the loop or switch around `block`.
fn drop_exits(block: &mut Block, continues: bool) {
    block.retain(|stmt| *stmt != Stmt::Break && !(continues && *stmt == Stmt::Continue));
    let branches = block.iter_mut().filter(|stmt| matches!(stmt, Stmt::If(..)));
    branches.flat_map(Stmt::blocks_mut).for_each(|inner| drop_exits(inner, continues));
}
