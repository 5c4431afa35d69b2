//! Finds the first pass that brings a fault: in a list of passes, or under a limit on their number.

use itertools::Itertools;
use warpsmith_targets::switch::{COUNT, Switch};

use super::trial::{Halt, Trial};
use super::{Bisected, Pass, search, with};
use crate::{Api, Finding, Lab, Step};

/// The family of the optimiser that glslang and glslc have inside them.
const OPTIMISER: &str = "spirv-opt";

/// No limit is searched beyond this.
const MOST_PASSES: usize = 1 << 20;

pub fn find(trial: &mut Trial, at: usize, found: &mut Bisected) -> Result<(), Halt> {
    let (lab, steps) = (trial.lab, trial.steps());
    if let Some(limit) = lab.bisection(&steps[at].target).limit {
        return under_limit(trial, at, &limit, found);
    }
    if is_in_optimiser(trial.finding) {
        // The same pipeline, in a spirv-opt that can be told to stop.
        let Some(alone) = lab.steps().into_iter().rfind(|it| it.target.family() == OPTIMISER) else {
            return Ok(());
        };
        let mut apart = with(&steps, 0, Vec::new());
        apart.insert(1, alone.with_options(steps[0].options.clone()));
        if let Some(pass) = in_list(trial, &apart, 1)? {
            (found.target, found.pass) = (apart[1].target.clone(), Some(pass));
        }
    } else if let Some(pass) = in_list(trial, &steps, at)? {
        trial.adopt(&with(&steps, at, pass.options.clone()))?;
        found.pass = Some(pass);
    }
    Ok(())
}

/// Whether a front end is at fault only for the optimiser that it calls.
pub fn is_in_optimiser(finding: &Finding) -> bool {
    let first = finding.route().steps().swap_remove(0);
    finding.signature.family == OPTIMISER
        && first.api == Api::Glsl
        && finding.culprits.contains(&first.target)
}

/// A step's options, each pipeline among them spelt out, as those that are passes and the others.
fn split(lab: &Lab, step: &Step) -> (Vec<String>, Vec<String>) {
    let choices = lab.switches(&step.target).iter().filter(|it| matches!(it, Switch::OneOf(_)));
    let choices = choices.flat_map(Switch::words).collect_vec();
    let pipelines = lab.bisection(&step.target).pipelines;
    let spelt =
        step.options.iter().flat_map(|option| match pipelines.iter().find(|(name, _)| name == option) {
            Some((_, passes)) if !passes.is_empty() => passes.clone(),
            _ => vec![option.clone()],
        });
    spelt.partition(|option| !choices.contains(&option))
}

fn in_list(trial: &mut Trial, steps: &[Step], at: usize) -> Result<Option<Pass>, Halt> {
    let (passes, others) = split(trial.lab, &steps[at]);
    let mut fails = |passes: &[String]| trial.fails(&with(steps, at, [passes, &others].concat()));
    if passes.is_empty() || !fails(&passes)? || fails(&[])? {
        return Ok(None);
    }
    let count = search::first(passes.len(), |count| fails(&passes[..count]))?;
    let (before, last) = passes[..count].split_at(count - 1);
    let before = search::fewest(before, |kept| fails(&[kept, last].concat()))?;
    Ok(Some(Pass {
        name: last[0].clone(),
        number: before.len() + 1,
        options: [&before[..], last, &others].concat(),
    }))
}

fn under_limit(trial: &mut Trial, at: usize, limit: &str, found: &mut Bisected) -> Result<(), Halt> {
    let steps = trial.steps();
    let option = |count: usize| limit.replace(COUNT, &count.to_string());
    let limited = |count| with(&steps, at, [steps[at].options.clone(), vec![option(count)]].concat());
    let bare = trial.attempt(&limited(0))?;
    if trial.is_same(&bare) {
        found.without_passes = true;
        return Ok(());
    }
    // LLVM lists the passes that it leaves out, and a failure is unlikely to need many more.
    let mut most = bare.log.matches("BISECT: ").count().max(1);
    let mut log = loop {
        let attempt = trial.attempt(&limited(most))?;
        if trial.is_same(&attempt) {
            break attempt.log;
        } else if most > MOST_PASSES {
            return Ok(());
        }
        most *= 4;
    };
    let number = search::first(most, |count| {
        let attempt = trial.attempt(&limited(count))?;
        let fails = trial.is_same(&attempt);
        if fails {
            log = attempt.log;
        }
        Ok(fails)
    })?;
    found.pass = Some(Pass { name: name_in(&log, number), number, options: vec![option(number)] });
    Ok(())
}

/// From LLVM's `BISECT: running pass (12) instcombine on k`, which a declared step may print too.
fn name_in(log: &str, number: usize) -> String {
    let line = log.split_once(&format!("running pass ({number}) ")).and_then(|(_, rest)| rest.lines().next());
    line.map_or("an unnamed pass", |line| line.split(" on ").next().unwrap_or(line)).into()
}
