//! Replaces a branch or a loop by one of its blocks, and any statement by a plainer form of it.

use warpsmith_gen::Program;
use warpsmith_gen::ir::{Attribute, Block, Conversion, Expr, Loop, LoopForm, Padding, Passing, Stmt, Type};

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
        Stmt::Fetch { result, place, .. } => forms.push(vec![Stmt::Let(*result, Expr::Load(place.clone()))]),
        Stmt::GroupCopy { pointers, count, stride } => {
            let plainer = [(1, *stride), (count / 2, *stride), (*count, None)]
                .into_iter()
                .filter(|(count, _)| *count > 0);
            forms.extend(
                plainer.map(|(count, stride)| {
                    vec![Stmt::GroupCopy { pointers: pointers.clone(), count, stride }]
                }),
            );
        }
        Stmt::Print { text, values } => {
            let print = |values| vec![Stmt::Print { text: text.clone(), values }];
            forms.extend(values.iter().filter(|_| values.len() > 1).map(|value| print(vec![value.clone()])));
            let unpadded = |(conversion, value): &(Conversion, Expr)| {
                (Conversion { padding: Padding::None, ..*conversion }, value.clone())
            };
            forms.push(print(values.iter().map(unpadded).collect()));
        }
        Stmt::Attribute(Attribute::Passed(place, Passing::ImageParameter)) => {
            forms.push(vec![Stmt::Attribute(Attribute::Passed(place.clone(), Passing::Image))]);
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
