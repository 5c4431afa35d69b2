//! Drops the parameters that a function ignores, and inlines one that is called once.

use warpsmith_gen::ir::{
    Expr, FunctionId, Scope, Stmt, Storage, Type, each_expr_mut, each_mention, each_stmt,
};
use warpsmith_gen::{Part, Program};

use crate::Error;
use crate::reduce::program::edit::{exprs, stmts};
use crate::reduce::program::{Edit, Reducer, Replacement};

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    for function in reducer.best.functions.keys().copied().rev().collect::<Vec<_>>() {
        for simplify in [promoted, without_unused_parameters, inlined] {
            if let Some(simpler) = reducer
                .best
                .functions
                .contains_key(&function)
                .then(|| simplify(&reducer.best, function))
                .flatten()
            {
                reducer.keep_first([simpler])?;
            }
        }
    }
    Ok(())
}

/// The kernel cut down to one call, with its result written out.
fn promoted(program: &Program, function: FunctionId) -> Option<Program> {
    let result =
        program[function].result.as_ref()?.numeric().filter(|ty| ty.scalar != warpsmith_gen::Scalar::Bool)?;
    let mut alone = program.clone();
    let mut argument = |&parameter: &_| {
        let ty = program
            .type_of(&Expr::from(parameter))
            .numeric()
            .filter(|ty| ty.scalar != warpsmith_gen::Scalar::Bool)?;
        Some(
            Replacement::Input(ty, Scope::Item, vec![0; ty.components() * program.grid.items()])
                .into_expr(&mut alone),
        )
    };
    let call =
        Expr::Call(function, program[function].parameters.iter().map(&mut argument).collect::<Option<_>>()?);
    alone.bodies = vec![vec![Stmt::Assign(alone.declare(result, Storage::Output(Scope::Item)).into(), call)]];
    Some(alone)
}

fn without_unused_parameters(program: &Program, id: FunctionId) -> Option<Program> {
    let (function, mut simpler) = (&program[id], program.clone());
    let mut used = vec![false; function.parameters.len()];
    each_mention(&function.body, &mut |variable| {
        function
            .parameters
            .iter()
            .zip(&mut used)
            .for_each(|(&parameter, used)| *used |= parameter == variable)
    });
    fn keep<T>(all: &mut Vec<T>, used: &[bool]) {
        let mut used = used.iter();
        all.retain(|_| used.next() == Some(&true));
    }
    keep(&mut simpler.functions.get_mut(&id)?.parameters, &used);
    for block in simpler.blocks_mut() {
        each_expr_mut(block, &mut |expr| match expr {
            Expr::Call(callee, arguments) if *callee == id => keep(arguments, &used),
            _ => {}
        });
    }
    used.contains(&false).then_some(simpler)
}

/// The function's statements go before the one that calls it, and its result in place of the call.
fn inlined(program: &Program, id: FunctionId) -> Option<Program> {
    let is_call = |expr: &Expr| matches!(expr, Expr::Call(callee, _) if *callee == id);
    let [Expr::Call(_, arguments)] =
        exprs(program).into_iter().filter(|expr| is_call(expr)).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let (at, caller) = stmts(program)
        .into_iter()
        .enumerate()
        .find(|(_, stmt)| stmt.operands().iter().any(|operand| operand.any(&is_call)))?;
    let (function, mut returns) = (&program[id], 0);
    each_stmt(&function.body, &mut |stmt| returns += usize::from(matches!(stmt, Stmt::Return(_))));
    let has_references =
        function.parameters.iter().any(|&parameter| matches!(program[parameter].ty, Type::Pointer(..)));
    (returns == usize::from(function.result.is_some())
        && (!has_references || program.language.facts().has(Part::Pointer)))
    .then_some(())?;

    let mut block: Vec<_> = function
        .parameters
        .iter()
        .zip(arguments)
        .map(|(&parameter, value)| Stmt::Let(parameter, value.clone()))
        .collect();
    block.extend(function.body.iter().cloned());
    if let Some(Stmt::Return(Some(result))) = block.pop_if(|last| matches!(last, Stmt::Return(_))) {
        let mut caller = if matches!(caller, Stmt::Call(_)) { Vec::new() } else { vec![caller.clone()] };
        each_expr_mut(&mut caller, &mut |expr| {
            if is_call(expr) {
                *expr = result.clone();
            }
        });
        block.extend(caller);
    }
    Some(Edit::apply(program, [&Edit::Stmt(at, block)]))
}
