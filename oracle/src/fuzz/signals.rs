//! What can be seen of a driver that is not instrumented, as feedback for a fuzzer.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use itertools::Itertools;
use warpsmith_gen::Construct;
use warpsmith_gen::case::Optimisation;
use warpsmith_gen::ir::{Expr, Program, Storage, each_expr};

use super::Trial;
use crate::diagnostic::normalise;
use crate::target::spirv::instructions;
use crate::{Attempt, Outcome, Route};

/// A hash for each thing that an attempt did: an operation run on some types and kinds of operand, a
/// diagnostic, a rule broken, or two opcodes in a row in an optimised module.
pub fn signals(trial: &Trial, attempt: &Attempt) -> Vec<u64> {
    let mut seen = Vec::new();
    if let (Outcome::Ran(_), Some(program)) = (&attempt.outcome, &trial.program) {
        seen.extend(trial.exercised.iter().map(hash));
        seen.extend(operations(program, &trial.exercised));
    }
    let label = trial.case.launch.label.as_ref().map(|label| (&label.rule, &label.mutator, label.demands));
    seen.push(hash((&attempt.target, attempt.outcome.name(), label)));
    for said in &attempt.diagnostics {
        seen.push(hash((attempt.target.family(), said.severity as u8, &said.rule, normalise(&said.message))));
    }
    if let (Some(module), Route::Glsl { optimisation: Optimisation::Size | Optimisation::Performance, .. }) =
        (&attempt.spirv, &attempt.route)
    {
        seen.extend(
            instructions(module).map(|instruction| instruction.opcode).tuple_windows::<(_, _)>().map(hash),
        );
    }
    seen
}

/// An operation can be right or wrong by whether each operand is a constant, uniform or per item.
fn operations(program: &Program, exercised: &[Construct]) -> Vec<u64> {
    let kind = |operand: &Expr| {
        let storage =
            operand.place().and_then(|place| place.variable()).map(|variable| &program[variable].storage);
        let scope = storage.and_then(|storage| match storage {
            Storage::Input(scope, _) => Some(discriminant(scope)),
            _ => None,
        });
        (matches!(operand, Expr::Literal(..)), scope)
    };
    let mut seen = Vec::new();
    for block in program.blocks() {
        each_expr(block, &mut |expr| {
            if let Expr::Apply(operation, operands) = expr
                && exercised.contains(&Construct::new("op", operation.name()))
            {
                let (name, instance) = (operation.name(), operation.instance);
                seen.push(hash((name, instance.t, instance.n)));
                seen.push(hash((name, instance.t, operands.iter().map(kind).collect_vec())));
            }
        });
    }
    seen
}

/// The same in every process of one build, which `-fork` and `-jobs` rely on.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
