//! Steers a body's inputs toward those that test something: inside the domains if the body is
//! tame, and always where the specification says what the outputs are.

use std::collections::HashMap;

use rand_chacha::rand_core::RngCore;

use super::values::{Use, sample};
use crate::eval::{Evaluation, Flaw, Flaws, Undefined};
use crate::ir::{Expr, Packing, Place, Program, Scope, Storage, each_expr};

/// What one evaluation says of the inputs.
pub struct Survey {
    flaws: Flaws,
    /// The work-items whose inputs are wasted.
    useless: Vec<bool>,
    /// Whether nine outputs in ten have a tight expectation.
    pub is_tight: bool,
    /// Of all its loops.
    pub rounds: usize,
}

/// Guards a program of one body, and returns the survey of the result. Useless
/// work-items get new inputs `redraws` times, and after that copies of useful ones'.
pub fn focus(
    program: &mut Program,
    tame: bool,
    redraws: usize,
    stream: &mut impl RngCore,
) -> Result<Survey, Undefined> {
    let mut seen = survey(program, tame)?;
    for round in 0..=redraws {
        if !seen.useless.contains(&true) {
            break;
        } else if round < redraws {
            redraw(program, &seen.useless, tame, stream);
        } else if seen.useless.contains(&false) {
            copy_useful(program, &seen.useless);
        } else {
            break;
        }
        seen = survey(program, tame)?;
    }
    for _ in 0..crate::guard::ROUNDS {
        if seen.flaws.is_empty() {
            return Ok(seen);
        }
        program.add_guards(&seen.flaws);
        seen = survey(program, tame)?;
    }
    Err(Undefined::Unguarded)
}

fn survey(program: &Program, tame: bool) -> Result<Survey, Undefined> {
    let mut evaluation = Evaluation::new(program).run(&program.bodies)?;
    let unpinned = evaluation.flaws.values().flatten().any(|flaw| *flaw == Flaw::Unpinned);
    let mut useless: Vec<_> = evaluation.flawed.iter().map(|&flawed| flawed && (tame || unpinned)).collect();
    let (mode, mut outputs, mut loose) = (evaluation.mode.clone(), 0, 0);
    for (&id, variable) in &program.variables {
        let Storage::Output(scope) = variable.storage else { continue };
        let fields = program.layout(&variable.ty, Packing::OpenCl).fields;
        for (copy, cells) in evaluation.contents(id).chunks(fields.len()).enumerate() {
            let wide =
                cells.iter().zip(&fields).filter(|(cell, field)| !cell.is_tight(field.scalar, &mode)).count();
            // A wide vector is seldom tight in every component, and is worth keeping without.
            if scope == Scope::Item && wide * 8 > cells.len() {
                useless[copy] = true;
            }
            (outputs, loose) = (outputs + cells.len(), loose + wide);
        }
    }
    Ok(Survey {
        rounds: evaluation.rounds,
        flaws: evaluation.flaws,
        useless,
        is_tight: loose * 10 <= outputs,
    })
}

fn redraw(program: &mut Program, useless: &[bool], tame: bool, stream: &mut impl RngCore) {
    let (purpose, mut consumers) = (Use::within(program, tame), HashMap::new());
    each_expr(&program.bodies[0], &mut |expr| {
        if let Expr::Apply(operation, operands) = expr {
            consumers.extend(
                operands
                    .iter()
                    .filter_map(Expr::place)
                    .filter_map(Place::variable)
                    .map(|input| (input, operation.name())),
            );
        }
    });
    for (id, variable) in &mut program.variables {
        let (Storage::Input(scope, values), Some(ty)) = (&mut variable.storage, variable.ty.numeric()) else {
            continue;
        };
        let purpose = Use { consumer: consumers.get(id).copied(), ..purpose };
        for (copy, bits) in values.chunks_mut(ty.components()).enumerate() {
            // A uniform input is to blame only if it spoils every work-item.
            if if *scope == Scope::Item { useless[copy] } else { !useless.contains(&false) } {
                bits.fill_with(|| sample(ty.scalar, purpose, stream));
            }
        }
    }
}

fn copy_useful(program: &mut Program, useless: &[bool]) {
    let (wasted, useful): (Vec<usize>, Vec<usize>) = (0..useless.len()).partition(|&lane| useless[lane]);
    for variable in program.variables.values_mut() {
        if let Storage::Input(Scope::Item, values) = &mut variable.storage {
            let size = values.len() / useless.len();
            for (to, from) in wasted.iter().zip(useful.iter().cycle()) {
                values.copy_within(from * size..(from + 1) * size, to * size);
            }
        }
    }
}
