//! Names the pass or option that brings a finding's fault, by trying its kernel with other options.
//!
//! First the switches that the fault does not need are dropped from its route. Then the culprit's list
//! of passes is cut at the first that brings the fault, or its limit on passes is searched. Last, each of
//! its other switches is tried, to see which make the fault go.

mod passes;
mod search;
mod trial;

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;
use warpsmith_targets::switch::Switch;

use self::trial::{Halt, Trial};
use crate::{Error, Finding, Lab, Route, Step, TargetId, Verdict};

/// What a bisection found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bisected {
    /// The step whose options were varied.
    pub target: TargetId,
    /// The finding's route, less the options that the fault does not need.
    pub route: Route,
    /// The first pass after which the fault shows.
    pub pass: Option<Pass>,
    /// Whether it shows even with every optional pass left out.
    pub without_passes: bool,
    /// The switches without which it does not show.
    pub needs: Vec<String>,
    /// Options of which each alone makes the kernel come out right.
    pub goes_with: Vec<String>,
    /// False if the time ran out first.
    pub complete: bool,
    pub tries: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pass {
    pub name: String,
    /// Counted from 1.
    pub number: usize,
    /// The options that run it and no pass after it.
    pub options: Vec<String>,
}

/// Spends at most about `budget` of the compilers' CPU time. `None` if the fault does not show on its route.
pub fn bisect(lab: &Lab, finding: &Finding, budget: Duration) -> Result<Option<Bisected>, Error> {
    Ok(run(lab, finding, budget)?.map(|(bisected, _)| bisected))
}

/// Bisects, and writes the result into the finding, whose route loses the options that it does not need.
pub fn annotate(lab: &Lab, finding: &mut Finding, budget: Duration) -> Result<Option<Bisected>, Error> {
    let Some((bisected, failure)) = run(lab, finding, budget)? else { return Ok(None) };
    if failure.route != finding.failure.route {
        let is_new = |step: &&Step| finding.targets.iter().all(|info| info.id != step.target);
        let steps = failure.route.steps();
        let new =
            steps.iter().filter(is_new).filter_map(|step| lab.info(&step.target)).cloned().collect_vec();
        finding.targets.extend(new);
        finding.failure = failure;
    }
    if let Some(account) = bisected.account() {
        let mut notes = finding.notes();
        notes.pass = Some(account);
        finding.set_notes(notes);
    }
    Ok(Some(bisected))
}

/// What a campaign does for a new finding.
pub fn annotate_briefly(lab: &Lab, finding: &mut Finding) -> Result<(), Error> {
    if is_cheap(lab, finding) {
        // Searching a limit takes a dozen compiles, and is worth more than trying each variable.
        let seconds = if lab.bisection(&finding.culprit()).limit.is_some() { 5 } else { 2 };
        annotate(lab, finding, Duration::from_secs(seconds))?;
    }
    Ok(())
}

/// Whether there is anything to vary. Each try of a hang costs a whole deadline.
fn is_cheap(lab: &Lab, finding: &Finding) -> bool {
    let has_options = |step: &Step| {
        !lab.switches(&step.target).is_empty() || lab.bisection(&step.target) != Default::default()
    };
    let is_translated = finding.route().compilers().is_some_and(|route| route.steps().len() > 1);
    finding.verdict() != Verdict::Hang
        && finding.repro_rate.failures == finding.repro_rate.tries
        && (is_translated
            || passes::is_in_optimiser(finding)
            || finding.route().steps().iter().any(has_options))
}

fn run(lab: &Lab, finding: &Finding, budget: Duration) -> Result<Option<(Bisected, crate::Attempt)>, Error> {
    let steps = finding.route().steps();
    let at = steps.iter().position(|step| step.target == finding.culprit()).unwrap_or(0);
    let Some(mut trial) = Trial::start(lab, finding, budget)? else { return Ok(None) };
    let mut found = Bisected {
        target: steps[at].target.clone(),
        route: finding.route().clone(),
        pass: None,
        without_passes: false,
        needs: Vec::new(),
        goes_with: Vec::new(),
        complete: true,
        tries: 0,
    };
    match explore(&mut trial, at, &mut found) {
        Ok(()) => {}
        Err(Halt::OutOfTime) => found.complete = false,
        Err(Halt::Lab(error)) => return Err(error),
    }
    (found.route, found.tries) = (trial.failure.route.clone(), trial.tries);
    Ok(Some((found, trial.failure)))
}

fn explore(trial: &mut Trial, at: usize, found: &mut Bisected) -> Result<(), Halt> {
    for other in (0..trial.steps().len()).rev() {
        drop_switches(trial, other)?;
    }
    prefer_a_command(trial, at)?;
    let (lab, step) = (trial.lab, trial.steps().swap_remove(at));
    let choices = lab.switches(&step.target).iter().filter(|it| matches!(it, Switch::OneOf(_)));
    let choices = choices.flat_map(Switch::words).cloned().collect_vec();
    found.needs =
        step.options[level_of(lab, &step)..].iter().filter(|it| choices.contains(it)).cloned().collect();
    passes::find(trial, at, found)?;
    if found.pass.is_none() && !found.without_passes && found.needs.is_empty() {
        for option in choices.into_iter().chain(lab.bisection(&step.target).toggles) {
            if trial.is_right(&with(
                &trial.steps(),
                at,
                [&step.options[..], std::slice::from_ref(&option)].concat(),
            ))? {
                found.goes_with.push(option);
            }
        }
    }
    Ok(())
}

/// The level stays, and of the rest only what the fault needs.
fn drop_switches(trial: &mut Trial, at: usize) -> Result<(), Halt> {
    let steps = trial.steps();
    let (level, switches) = steps[at].options.split_at(level_of(trial.lab, &steps[at]));
    search::fewest(switches, |kept| trial.adopt(&with(&steps, at, [level, kept].concat()))).map(drop)
}

/// A repro script has to call the front end, which is simplest if that is a command.
fn prefer_a_command(trial: &mut Trial, culprit: usize) -> Result<(), Halt> {
    let (lab, mut steps) = (trial.lab, trial.steps());
    let is_command = |step: &Step| lab.info(&step.target).is_some_and(|info| !info.setup.command.is_empty());
    if culprit == 0 || steps[culprit].is_ending() || is_command(&steps[0]) {
        return Ok(());
    }
    let first = steps[0].clone();
    let alike =
        lab.steps().into_iter().rev().filter(|it| (it.api, &it.options) == (first.api, &first.options));
    for other in alike.filter(|it| is_command(it) && it.target.lineage() == first.target.lineage()) {
        steps[0] = other;
        if trial.adopt(&steps)? {
            break;
        }
    }
    Ok(())
}

/// How many of a step's options are its level of optimisation.
fn level_of(lab: &Lab, step: &Step) -> usize {
    let levels = lab.steps_of(&step.target).into_iter().map(|level| level.options);
    levels.filter(|level| step.options.starts_with(level)).map(|level| level.len()).max().unwrap_or(0)
}

/// The steps, with other options for the one `at`.
fn with(steps: &[Step], at: usize, options: Vec<String>) -> Vec<Step> {
    let mut steps = steps.to_vec();
    steps[at].options = options;
    steps
}

impl Bisected {
    /// What was found, in a phrase; nothing if no pass or option bears on the fault.
    pub fn account(&self) -> Option<String> {
        let parts = [
            self.pass.as_ref().map(Pass::to_string),
            self.without_passes.then(|| "no optional pass: it fails with all of them off".into()),
            (!self.needs.is_empty()).then(|| format!("only with {}", self.needs.join(" "))),
            (!self.goes_with.is_empty()).then(|| format!("right with {}", self.goes_with.join(" or "))),
        ];
        Some(parts.into_iter().flatten().join("; ")).filter(|account| !account.is_empty())
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (pass {}, with {})", self.name, self.number, self.options.join(" "))
    }
}
