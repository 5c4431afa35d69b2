//! Keeps fewer work-items, with the inputs of those around one that goes wrong.

use warpsmith_gen::Program;
use warpsmith_gen::ir::{Expr, Grid, Id, Scope, Storage};

use crate::Error;
use crate::reduce::program::Reducer;
use crate::reduce::program::edit::exprs;

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    let (program, grid) = (&reducer.best, reducer.best.grid);
    let uses_subgroups = exprs(program)
        .iter()
        .any(|expr| matches!(expr, Expr::Subgroup(..) | Expr::Id(Id::Subgroup | Id::Lane)))
        || program.constructs().contains(&"type:coopmat".into());
    let subgroup = grid.subgroup.filter(|_| uses_subgroups);
    let sizes = (0..)
        .map(|power| subgroup.unwrap_or(1) << power)
        .take_while(|&size| (size as usize) < grid.group_size());
    let flat = sizes.chain([grid.group_size() as u32]).map(|size| Grid {
        local: [size, 1, 1],
        groups: [1; 3],
        subgroup,
    });
    let grids = flat
        .chain([Grid { groups: [1; 3], ..grid }, Grid { groups: [2, 1, 1], ..grid }])
        .filter(|smaller| smaller.items() <= grid.items());
    let candidates: Vec<_> = grids.map(|smaller| windowed(program, smaller, reducer.item())).collect();
    reducer.keep_first(candidates)?;
    if reducer.best.grid.items() == 1 {
        reducer.adopt(unindexed(reducer.best.clone()))?;
    }
    Ok(())
}

/// A lone work-item need not look for its own copy of anything.
fn unindexed(mut program: Program) -> Program {
    for variable in program.variables.values_mut() {
        if let Storage::Input(scope @ Scope::Item, _) | Storage::Output(scope @ Scope::Item) =
            &mut variable.storage
        {
            *scope = Scope::Launch;
        }
    }
    program
}

fn windowed(program: &Program, grid: Grid, item: usize) -> Program {
    let (all, kept) = (program.grid.items(), grid.items());
    let first = (item - item % kept).min(all - kept);
    let mut smaller = Program { grid, ..program.clone() };
    for variable in smaller.variables.values_mut() {
        if let Storage::Input(Scope::Item, values) = &mut variable.storage {
            let each = values.len() / all;
            *values = values[first * each..][..kept * each].to_vec();
        }
    }
    smaller
}
