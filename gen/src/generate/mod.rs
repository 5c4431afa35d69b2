//! Makes a program from bytes. Every byte string gives one that is valid, defined and finite.
//!
//! The first bytes choose the plan, and each body then reads a slice of its own, so a change to
//! one byte changes one body. The generator knows constructs, and nothing of any driver's faults.

mod aggregate;
mod body;
mod builder;
mod control;
mod cooperation;

mod expr;
mod floats;
mod focus;
mod function;
mod idiom;
mod matrix;
mod place;
mod plan;
mod pointer;
mod stmt;
mod swarm;
#[cfg(test)]
mod tests;
mod tile;
mod values;

use std::collections::BTreeSet;

use crate::dice::Dice;
use body::Kind;
use builder::Builder;
use plan::{Plan, Scale};
use swarm::Swarm;
pub use values::{Use, sample};

use crate::emit::buffers::Buffers;
use crate::eval::{Evaluation, Undefined};
use crate::ir::{Expr, Id, Packing, Program, Scope, Stmt, Storage};
use crate::pattern::{Pattern, step_around};
use crate::{Capabilities, Config, Construct, Profile, Scalar};

const PLAN_BYTES: usize = 24;
const BODY_BYTES: usize = 3 << 10;

/// One program in this many ignores `Config::avoid`, which keeps a known fault's count alive.
const IGNORE_AVOID_ODDS: usize = 32;

/// OpenCL promises 1,024 bytes of parameters.
const MOST_BUFFERS: u32 = 120;

pub fn generate(bytes: &[u8], config: &Config) -> Program {
    generate_noting(bytes, config, &mut |_| {})
}

/// `discarded` hears of each body that no guard could make defined.
fn generate_noting(bytes: &[u8], config: &Config, discarded: &mut dyn FnMut(Undefined)) -> Program {
    let (head, rest) = bytes.split_at(bytes.len().min(PLAN_BYTES));
    let (mut dice, nothing) = (Dice::new(head), BTreeSet::new());
    let plan = Plan::new(config, &mut dice);
    let avoid = if dice.one_in(IGNORE_AVOID_ODDS) { &nothing } else { &config.avoid };
    let wanted = match (plan.scale, config.profile, plan.profile) {
        (Scale::Large | Scale::Long, ..) | (_, Some(Profile::Mutants), _) => 1,
        (_, _, Profile::Integer | Profile::Float) => config.bodies.max(1),
        _ => config.bodies.div_ceil(3).max(1),
    };
    let patterns = Pattern::among(avoid);
    let mut pack = Pack { config, avoid, patterns, program: plan.frame.clone(), plan, rounds: 0, discarded };
    for slice in rest.chunks(if pack.plan.scale == Scale::Large { usize::MAX } else { BODY_BYTES }) {
        if pack.program.bodies.len() < wanted as usize {
            pack.add_body(&mut Dice::new(slice));
        }
    }
    with_a_body(pack.program)
}

struct Pack<'a> {
    config: &'a Config,
    avoid: &'a BTreeSet<Construct>,
    /// Those in `avoid`.
    patterns: Vec<Pattern>,
    plan: Plan,
    program: Program,
    /// Loop rounds so far, which a language may limit for the whole program.
    rounds: usize,
    discarded: &'a mut dyn FnMut(Undefined),
}

impl Pack<'_> {
    fn add_body(&mut self, dice: &mut Dice) {
        let Plan { profile, scale, ref frame } = self.plan;
        let swarm = Swarm::new(self.config, self.avoid, profile, frame.options.standard, dice);
        let (kind, parts) = match (scale, profile) {
            (Scale::Large, _) => (Kind::Flow(dice.pick(&[150, 300, 300, 700])), 1),
            (Scale::Long, _) => (Kind::Long, 1),
            (_, Profile::Coopmat) if !frame.shapes.is_empty() && frame.grid.subgroup.is_some() => {
                (Kind::Matrices, 1)
            }
            (_, Profile::Float) if frame.options.fast_relaxed_math || !dice.one_in(6) => (Kind::Probe, 3),
            (_, Profile::Integer) if !dice.one_in(3) => (Kind::Probe, 4),
            (_, Profile::Float) => (Kind::Flow(dice.pick(&[3, 5, 8])), 1),
            _ => (Kind::Flow(dice.pick(&[5, 8, 12, 20, 30])), 1),
        };
        let before = (self.program.bodies.len(), self.program.records.len());
        for _ in 0..parts {
            let empty = Program { records: self.program.records.clone(), ..self.plan.frame.clone() };
            let mut builder = Builder::new(empty, self.config, &swarm, dice);
            let body = builder.body(kind);
            let mut part = Program { bodies: vec![body], ..builder.program };
            match self.guard(&mut part, kind, swarm.tame, dice) {
                Ok(true) => {
                    self.program.records = std::mem::take(&mut part.records);
                    self.program.append(part);
                }
                Ok(false) => {}
                Err(undefined) => (self.discarded)(undefined),
            }
        }
        let body = self.program.bodies.split_off(before.0).concat();
        self.program.bodies.extend((!body.is_empty()).then_some(body));
        if !fits(&self.program, &self.config.capabilities) {
            self.program.bodies.truncate(before.0);
            self.program.prune();
            self.program.records.truncate(before.1);
        }
    }

    /// Makes a part defined, and says whether it is worth keeping.
    fn guard(
        &mut self,
        part: &mut Program,
        kind: Kind,
        tame: bool,
        dice: &mut Dice,
    ) -> Result<bool, Undefined> {
        part.prune();
        if part.bodies.is_empty() {
            return Ok(false);
        }
        let is_tight = focus::focus(part, tame, if kind == Kind::Probe { 2 } else { 0 }, &mut dice.stream())?;
        // An operation that has no bound can still break a compiler.
        if !(is_tight || kind == Kind::Probe && dice.one_in(24)) {
            return Ok(false);
        }
        part.prune();
        if !step_around(part, &self.patterns) {
            return Ok(false);
        }
        if let Some(most) = part.language.facts().max_rounds.filter(|_| kind != Kind::Probe) {
            let rounds = self.rounds + Evaluation::new(part).run(&part.bodies)?.rounds;
            if rounds > most {
                return Ok(false);
            }
            self.rounds = rounds;
        }
        Ok(true)
    }
}

/// Whether a program is within a target's limits.
pub fn fits(program: &Program, capabilities: &Capabilities) -> bool {
    let shared = program.variables.values().filter(|variable| variable.storage == Storage::Shared);
    let bytes: usize = shared.map(|variable| program.layout(&variable.ty, Packing::Std140).size).sum();
    aggregate::tables(program) <= aggregate::MOST_TABLES
        && Buffers::count(program) <= capabilities.max_buffers.min(MOST_BUFFERS) as usize
        && bytes as u64 <= capabilities.local_memory.min(64 << 10)
}

/// Gives a program that has no body the simplest one.
pub fn with_a_body(mut program: Program) -> Program {
    if program.bodies.is_empty() {
        let output = program.declare(Scalar::U32, Storage::Output(Scope::Item));
        program.bodies.push(vec![Stmt::Assign(output.into(), Expr::Id(Id::Index))]);
    }
    program
}
