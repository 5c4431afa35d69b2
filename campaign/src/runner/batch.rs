//! Works through a batch: makes each case, tries it, judges it and counts it. The next case is made
//! on the rayon pool while the driver has this one.

use std::time::{Duration, Instant};

use warpsmith_gen::case::Origin;
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::outcome::Timing;
use warpsmith_oracle::{Attempt, Error as LabError, Outcome, Stage, Verdict};

use super::cases::Made;
use super::{Done, LocalTarget, Runner};
use crate::Error;
use crate::job::{Batch, Source};
use crate::queue::{KeptCase, Report};
use crate::tally::{Effort, Mutants, Tally};
use crate::threads::{catch_panic, lock};
use crate::tuning::is_interpreter;

/// A job that has taken this many times its length is handed back, to be shared out afresh.
pub(super) const OVERRUN: u32 = 4;

impl Runner<'_> {
    /// Does as many of the cases as it should, in order. `done.tally.cases` then says how many.
    pub(super) fn work_through(
        &self,
        local: &LocalTarget,
        batch: &Batch,
        done: &mut Done,
    ) -> Result<(), Error> {
        let make = |seed| catch_panic(|| self.make(local, batch, seed));
        let (start, mut next) = (Instant::now(), None);
        for seed in batch.seeds.clone() {
            if self.is_halted() || !local.is_ready() || start.elapsed() > self.queue.pace().job * OVERRUN {
                break;
            }
            let made = next.take().unwrap_or_else(|| self.pool.install(|| make(seed)));
            let mut case = Done::default();
            let outcome = self.pool.in_place_scope(|scope| {
                if batch.seeds.contains(&(seed + 1)) {
                    scope.spawn(|_| next = Some(make(seed + 1)));
                }
                match made {
                    Ok(Some(made)) => self.try_case(local, batch, made, &mut case),
                    Ok(None) => {
                        case.tally.outcomes.insert("unsupported".into(), 1);
                        Ok(())
                    }
                    Err(panic) => {
                        let reason = format!("making seed {seed} panicked: {panic}");
                        self.suspect(local.any_route().clone(), None, reason, &mut case.tally)
                    }
                }
            });
            // Nothing of a case counts unless it succeeds, since it is then tried again.
            if self.unless_set_aside(local, || format!("seed {seed}"), outcome)? {
                done.add(case);
            }
            done.tally.cases += 1;
            if let Some(profile) = batch.profile.filter(|_| batch.source != Source::FuzzCorpus) {
                let effort = Effort { cases: done.tally.cases, seconds: start.elapsed().as_secs_f64() };
                done.tally.profiles.insert(profile, effort);
            }
        }
        Ok(())
    }

    fn try_case(&self, local: &LocalTarget, batch: &Batch, made: Made, done: &mut Done) -> Result<(), Error> {
        let start = Instant::now();
        let attempt = match self.lab.attempt(&made.recipe.route, &made.case) {
            Err(misfit @ LabError::Misfit { .. }) => {
                return self.suspect(made.recipe.route, Some(made.case), misfit.to_string(), &mut done.tally);
            }
            attempt => attempt?,
        };
        lock(&self.meter).cases += cpu(&attempt);
        self.watch(local, &made, &attempt)?;
        let verdict = judge_one(&made.case, &attempt);
        let at_fault = verdict.blames() && !failed_to_start(&attempt);
        count(local, &made, &attempt, at_fault, &mut done.tally);
        if local.info.hardware && attempt.outcome.died_running() {
            let reason = format!("it was lost on this kernel, which is not run again: {:?}", attempt.outcome);
            self.suspect(attempt.route, Some(made.case), reason, &mut done.tally)?;
        } else if at_fault {
            self.note_failure(made, attempt, verdict, batch.fixed, done);
        } else if verdict == Verdict::Undefined {
            let reason = format!("the target calls the kernel undefined: {}", attempt.undefined.join("\n"));
            self.suspect(attempt.route, Some(made.case), reason, &mut done.tally)?;
        } else if made.case.origin == Origin::Mutant {
            self.look_for_split(local, batch, made, attempt, start.elapsed(), done)?;
        }
        Ok(())
    }

    /// Looks after the target: rests it if it keeps dying, and keeps a kernel that it was slow on.
    fn watch(&self, local: &LocalTarget, made: &Made, attempt: &Attempt) -> Result<(), Error> {
        if attempt.target != local.info.id {
            return Ok(());
        }
        self.follow_lost_device(local)?;
        let rest = lock(&local.health).note(&attempt.outcome, Instant::now());
        self.report_rest(local, rest)?;
        if !matches!(attempt.outcome, Outcome::Accepted | Outcome::Ran(_)) {
            return Ok(());
        }
        let took = compile_timings(local, attempt).map(|timing| timing.cpu).sum();
        let Some(why) = lock(&local.speed).note(made.case.source.len(), took) else { return Ok(()) };
        let kept = KeptCase { route: attempt.route.clone(), case: Some(made.case.clone()), why };
        self.queue.post(Report::KeptCase(Box::new(kept)))
    }
}

fn count(local: &LocalTarget, made: &Made, attempt: &Attempt, at_fault: bool, tally: &mut Tally) {
    *tally.outcomes.entry(attempt.outcome.name().into()).or_default() += 1;
    tally.cpu += cpu(attempt);
    for timing in attempt.timings.iter().filter(|timing| timing.target == local.info.id) {
        tally.stages.entry(timing.stage).or_default().record(timing.wall);
    }
    if let Some(wall) = compile_timings(local, attempt).map(|timing| timing.wall).reduce(|a, b| a + b) {
        tally.compile.record(wall);
    }
    let rejected = matches!(attempt.outcome, Outcome::Rejected { .. }).into();
    tally.count_mutant(&made.case, Mutants { tried: 1, rejected, failed: at_fault.into(), confirmed: 0 });
    if matches!(attempt.outcome, Outcome::TimedOut { .. }) {
        tally.timeout_cpu += cpu(attempt);
    }
    match attempt.outcome {
        Outcome::Ran(_) => {
            tally.outputs += made.contents.outputs;
            tally.outputs_checked += made.contents.outputs_checked;
        }
        Outcome::Accepted if !local.info.runs => {}
        _ => return,
    }
    tally.bodies += made.contents.bodies;
    for construct in &made.contents.exercised {
        *tally.exercised.entry(construct.clone()).or_default() += 1;
    }
}

pub(super) fn cpu(attempt: &Attempt) -> Duration {
    attempt.timings.iter().map(|timing| timing.cpu).sum()
}

/// The launch counts as compiling, since some drivers generate their code there and a run costs
/// next to nothing.
fn compile_timings<'a>(local: &'a LocalTarget, attempt: &'a Attempt) -> impl Iterator<Item = &'a Timing> {
    let own = attempt.timings.iter().filter(|timing| timing.target == local.info.id);
    own.filter(|timing| match timing.stage {
        Stage::Build | Stage::Link => true,
        Stage::Run => !is_interpreter(&local.info),
        Stage::Start | Stage::Validate => false,
    })
}

/// A driver that cannot start has not seen the case.
fn failed_to_start(attempt: &Attempt) -> bool {
    matches!(
        attempt.outcome,
        Outcome::Crashed { stage: Stage::Start, .. } | Outcome::TimedOut { stage: Stage::Start }
    )
}
