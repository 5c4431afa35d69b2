//! Removes statements.

use std::collections::HashSet;

use warpsmith_gen::ir::{Stmt, each_mention};

use crate::Error;
use crate::reduce::program::edit::stmts;
use crate::reduce::program::{Edit, Reducer};

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    let mut mentioned = HashSet::new();
    reducer.best.blocks().for_each(|block| each_mention(block, &mut |variable| mentioned.extend([variable])));

    let is_needed = |stmt: &Stmt| match stmt {
        Stmt::Let(variable, _) | Stmt::Fetch { result: variable, .. } | Stmt::MatrixLoad(variable, _) => {
            mentioned.contains(variable)
        }
        _ => false,
    };
    // From the end, since later statements keep earlier ones alive.
    let removable = stmts(&reducer.best).into_iter().enumerate().rev().filter(|(_, stmt)| !is_needed(stmt));
    reducer.keep_most(removable.map(|(at, _)| Edit::Stmt(at, Vec::new())).collect())
}
