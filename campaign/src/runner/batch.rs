//! Works through a batch: makes each case, tries it, judges it and counts it. The next case is made
//! on the rayon pool while the driver has this one.

use std::time::{Duration, Instant};

use warpsmith_gen::case::Origin;
use warpsmith_oracle::judge::{judge, judge_one};
use warpsmith_oracle::outcome::Timing;
use warpsmith_oracle::triage::Failure;
use warpsmith_oracle::{Api, Attempt, Error as LabError, Outcome, Stage, Verdict};

use super::backlog::Waiting;
use super::cases::{self, Made};
use super::{LocalTarget, Runner};
use crate::Error;
use crate::job::{Batch, Source, Triage};
use crate::queue::{KeptCase, Report};
use crate::tally::{Effort, Mutants, Tally};
use crate::threads::{catch_panic, lock};
use crate::tuning::is_interpreter;

/// A batch that has taken this many times a job's length is handed back, to be shared out afresh.
const OVERRUN: u32 = 4;
/// One mutant in this many is also shown to a second target, to find splits,
const COMPARE_ONE_IN: u64 = 4;
/// as long as that takes no more than this share of the first target's time on mutants.
const COMPARISON_SHARE: f64 = 0.5;
const COMPARISON_DEADLINE: Duration = Duration::from_secs(5);

impl Runner<'_> {
    /// Does as many of the cases as it should, in order. `tally.cases` then says how many.
    pub(super) fn work_through(
        &self,
        local: &LocalTarget,
        batch: &Batch,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let make = |seed| catch_panic(|| cases::make(local, batch, seed, self.corpus));
        let (start, mut next) = (Instant::now(), None);
        for seed in batch.seeds.clone() {
            if self.is_halted() || !local.is_ready() || start.elapsed() > self.queue.pace().job * OVERRUN {
                break;
            }
            let made = next.take().unwrap_or_else(|| self.pool.install(|| make(seed)));
            self.pool.in_place_scope(|scope| {
                if batch.seeds.contains(&(seed + 1)) {
                    scope.spawn(|_| next = Some(make(seed + 1)));
                }
                match made {
                    Ok(Some(made)) => self.try_case(local, batch, seed, made, tally),
                    Ok(None) => {
                        *tally.outcomes.entry("unsupported".into()).or_default() += 1;
                        Ok(())
                    }
                    Err(panic) => self.suspect(
                        local.any_route().clone(),
                        None,
                        format!("making seed {seed} panicked: {panic}"),
                        tally,
                    ),
                }
            })?;
            tally.cases += 1;
            if let (Some(profile), Source::Random) = (batch.config.profile, batch.source) {
                let effort = Effort { cases: tally.cases, seconds: start.elapsed().as_secs_f64() };
                tally.profiles.insert(profile, effort);
            }
        }
        Ok(())
    }

    /// Counts nothing of the case unless it succeeds, since the case is then tried again.
    fn try_case(
        &self,
        local: &LocalTarget,
        batch: &Batch,
        seed: u64,
        made: Made,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let start = Instant::now();
        let attempt = match self.lab.attempt(&made.route, &made.case) {
            Err(misfit @ LabError::Misfit { .. }) => {
                return self.suspect(made.route, Some(made.case), misfit.to_string(), tally);
            }
            attempt => attempt?,
        };
        lock(&self.meter).cases += cpu(&attempt);
        self.watch(local, &made, &attempt)?;
        let verdict = judge_one(&made.case, &attempt);
        let at_fault = verdict.blames() && !failed_to_start(&attempt);
        let failed = if at_fault {
            Some((attempt.clone(), verdict))
        } else if made.case.origin == Origin::Mutant && local.info.api != Api::Vulkan {
            local.earn_comparison_credit(start.elapsed(), COMPARISON_SHARE);
            self.look_for_split(local, batch, seed, &made, &attempt)?
                .map(|refusal| (refusal, Verdict::Portability))
        } else {
            None
        };
        if let Some((attempt, verdict)) = failed {
            let failure =
                Failure { case: made.case.clone(), program: made.program.clone(), attempt, verdict };
            let waiting = Waiting::new(
                local.key.clone(),
                self.tuning.share(&local.info),
                batch.config.profile,
                failure,
            );
            match batch.triage {
                Triage::Every => self.triage_now(waiting, tally)?,
                Triage::WithinBudget => self.defer(waiting, tally),
            }
            tally.failures.seen += 1;
        } else if verdict == Verdict::Undefined {
            let reason = format!("the target calls the kernel undefined: {}", attempt.undefined.join("\n"));
            self.suspect(made.route.clone(), Some(made.case.clone()), reason, tally)?;
        }
        count(local, made, &attempt, at_fault, tally);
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
        let Some(why) = lock(&local.speed).note(made.case.source.len(), took) else {
            return Ok(());
        };
        let kept_case = KeptCase { route: made.route.clone(), case: Some(made.case.clone()), why };
        self.queue.post(Report::KeptCase(Box::new(kept_case)))
    }

    /// Shows some mutants to a second compiler. If just one of the two refuses, returns its attempt.
    fn look_for_split(
        &self,
        local: &LocalTarget,
        batch: &Batch,
        seed: u64,
        Made { case, route, .. }: &Made,
        attempt: &Attempt,
    ) -> Result<Option<Attempt>, Error> {
        let affordable = batch.triage == Triage::Every || *lock(&local.comparison_credit) > 0.0;
        if !seed.is_multiple_of(COMPARE_ONE_IN) || !affordable || cases::is_known_valid(case) {
            return Ok(None);
        }
        let is_peer = |other: &&LocalTarget| other.info.api == local.info.api && other.key != local.key;
        let peers: Vec<_> = self.locals.iter().filter(is_peer).collect();
        let peer = (seed / COMPARE_ONE_IN).checked_rem(peers.len() as u64).map(|turn| peers[turn as usize]);
        let Some(route) = peer.filter(|peer| peer.is_ready()).map(|peer| peer.route_like(route)) else {
            return Ok(None);
        };
        let start = Instant::now();
        // Whatever ails the other target will show in its own jobs.
        let both = match self.lab.attempt_within(route, case, COMPARISON_DEADLINE) {
            Ok(other) => [attempt.clone(), other],
            Err(LabError::Interrupted) => return Err(LabError::Interrupted.into()),
            Err(_) => return Ok(None),
        };
        local.earn_comparison_credit(start.elapsed(), -1.0);
        lock(&self.meter).cases += cpu(&both[1]);
        let split = judge(case, &both).verdict == Verdict::Portability;
        Ok(both.into_iter().find(|attempt| split && matches!(attempt.outcome, Outcome::Rejected { .. })))
    }
}

fn count(local: &LocalTarget, made: Made, attempt: &Attempt, at_fault: bool, tally: &mut Tally) {
    *tally.outcomes.entry(attempt.outcome.name().into()).or_default() += 1;
    tally.cpu += cpu(attempt);
    for timing in attempt.timings.iter().filter(|timing| timing.target == local.info.id) {
        tally.stages.entry(timing.stage).or_default().record(timing.wall);
    }
    if let Some(wall) = compile_timings(local, attempt).map(|timing| timing.wall).reduce(|a, b| a + b) {
        tally.compile.record(wall);
    }
    if let Some(mutator) = made.case.launch.label.and_then(|label| label.mutator) {
        let rejected = matches!(attempt.outcome, Outcome::Rejected { .. }).into();
        *tally.mutators.entry(mutator).or_default() +=
            Mutants { tried: 1, rejected, failed: at_fault.into() };
    }
    if matches!(attempt.outcome, Outcome::TimedOut { .. }) {
        tally.timeout_cpu += cpu(attempt);
    }
    match attempt.outcome {
        Outcome::Ran(_) => {
            tally.outputs += made.outputs;
            tally.outputs_checked += made.outputs_checked;
        }
        Outcome::Accepted if !local.info.runs => {}
        _ => return,
    }
    tally.bodies += made.bodies;
    made.exercised.into_iter().for_each(|construct| *tally.exercised.entry(construct).or_default() += 1);
}

fn cpu(attempt: &Attempt) -> Duration {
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
