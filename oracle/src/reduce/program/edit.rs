//! Changes to a program, as data, so that several can be tried together.

use std::collections::HashMap;

use warpsmith_gen::ir::{Block, Expr, Numeric, Scope, Stmt, Storage, each_expr, each_stmt};
use warpsmith_gen::{Observation, Program};

/// Statements and expressions are numbered as [`stmts`] and [`exprs`] list them.
#[derive(Clone)]
pub enum Edit {
    RemoveBody(usize),
    /// Puts statements in the place of one. An edit within it is then lost.
    Stmt(usize, Block),
    Expr(usize, Replacement),
    /// Combines with no other.
    Whole(Box<Program>),
}

#[derive(Clone)]
pub enum Replacement {
    With(Expr),
    /// A new input.
    Input(Numeric, Scope, Vec<u64>),
}

impl Replacement {
    /// An input that gives each work-item the value that it had. Those that had none get `item`'s.
    pub fn input(ty: Numeric, observation: &Observation, item: usize) -> Option<Replacement> {
        let usual = observed(observation, item)?;
        let values = observation.iter().flat_map(|bits| bits.as_ref().unwrap_or(usual)).copied().collect();
        (ty.scalar != warpsmith_gen::Scalar::Bool).then_some(Replacement::Input(ty, Scope::Item, values))
    }

    pub fn into_expr(self, program: &mut Program) -> Expr {
        match self {
            Replacement::With(expr) => expr,
            Replacement::Input(ty, scope, values) => {
                program.declare(ty, Storage::Input(scope, values)).into()
            }
        }
    }
}

/// The value that a work-item had, or else that any had.
pub fn observed(observation: &Observation, item: usize) -> Option<&Vec<u64>> {
    observation.get(item)?.as_ref().or_else(|| observation.iter().flatten().next())
}

pub fn stmts(program: &Program) -> Vec<&Stmt> {
    let mut all = Vec::new();
    program.blocks().for_each(|block| each_stmt(block, &mut |stmt| all.push(stmt)));
    all
}

pub fn exprs(program: &Program) -> Vec<&Expr> {
    let mut all = Vec::new();
    program.blocks().for_each(|block| each_expr(block, &mut |expr| all.push(expr)));
    all
}

/// How many of [`exprs`] are in functions, which come first and can read no input.
pub fn exprs_in_functions(program: &Program) -> usize {
    let mut count = 0;
    program.functions.values().for_each(|function| each_expr(&function.body, &mut |_| count += 1));
    count
}

impl Edit {
    pub fn whole(program: Program) -> Edit {
        Edit::Whole(Box::new(program))
    }

    /// Applies edits. Of two in one place, the first counts.
    pub fn apply<'e>(base: &Program, edits: impl IntoIterator<Item = &'e Edit>) -> Program {
        let (mut program, mut editor) = (base.clone(), Editor::default());
        let mut removed = Vec::new();
        for edit in edits {
            match edit {
                Edit::RemoveBody(at) => removed.push(*at),
                Edit::Stmt(at, block) => _ = editor.stmts.entry(*at).or_insert_with(|| block.clone()),
                Edit::Expr(at, with) => {
                    _ = editor.exprs.entry(*at).or_insert_with(|| with.clone().into_expr(&mut program))
                }
                Edit::Whole(whole) => return Program::clone(whole),
            }
        }
        program.blocks_mut().for_each(|block| editor.block(block));
        removed.into_iter().for_each(|at| program.bodies[at].clear());
        program
    }

    /// Replaces each expression for which `replace` gives something.
    pub(crate) fn replacing(
        program: &Program,
        mut replace: impl FnMut(&Expr, Option<&Observation>) -> Option<Replacement>,
    ) -> Option<Program> {
        let (observations, in_functions) = (program.observe().ok()?, exprs_in_functions(program));
        let edit = |(at, expr)| {
            Some(Edit::Expr(at, replace(expr, Some(&observations[at]).filter(|_| at >= in_functions))?))
        };
        let edits: Vec<_> = exprs(program).into_iter().enumerate().filter_map(edit).collect();
        (!edits.is_empty()).then(|| Edit::apply(program, &edits))
    }
}

#[derive(Default)]
struct Editor {
    stmts: HashMap<usize, Block>,
    exprs: HashMap<usize, Expr>,
    stmts_seen: usize,
    exprs_seen: usize,
}

impl Editor {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            let replacement = self.stmts.remove(&self.stmts_seen);
            self.stmts_seen += 1;
            stmt.operands_mut().into_iter().for_each(|operand| self.expr(operand));
            stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
            block.extend(replacement.unwrap_or_else(|| vec![stmt]));
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let replacement = self.exprs.remove(&self.exprs_seen);
        self.exprs_seen += 1;
        expr.operands_mut().into_iter().for_each(|operand| self.expr(operand));
        if let Some(replacement) = replacement {
            *expr = replacement;
        }
    }
}
