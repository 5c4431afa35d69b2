//! A failure's way through a runner: as it arrives it is sent to the store, and when its turn comes
//! it is made again and triaged, on a machine that has the culprit.

use std::time::Instant;

use warpsmith_gen::{Case, Profile};
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::triage::{Failure, Triaged, triage};
use warpsmith_oracle::{Attempt, Error as LabError, Finding, Outcome, Route, Verdict, clock, diagnostic};

use super::batch::{OVERRUN, cpu};
use super::cases::{self, Made};
use super::{Done, LocalTarget, Runner};
use crate::Error;
use crate::failure::{StoredFailure, TriagedFailure, Waiting};
use crate::job::TargetKey;
use crate::queue::{KeptCase, Report, WhyKept};
use crate::tally::{Mutants, Tally};
use crate::threads::{catch_panic, lock};

/// How often a stored failure's case is tried before it counts as unconfirmed. A hang is tried once.
const TRIES: usize = 3;

impl Runner<'_> {
    /// Takes a failure as it arrives. Those of a `fixed` plan wait in the order in which they came.
    pub(super) fn note_failure(
        &self,
        made: Made,
        attempt: Attempt,
        verdict: Verdict,
        fixed: bool,
        done: &mut Done,
    ) {
        done.tally.failures.seen += 1;
        let Made { config, recipe, case, .. } = made;
        let symptom = if fixed {
            String::new()
        } else {
            format!("{verdict} {} {}", attempt.target.family(), hint(&case, &attempt))
        };
        done.failures.new.push(StoredFailure {
            config,
            recipe,
            verdict,
            symptom,
            novelty: 1.0,
            cost: cpu(&attempt),
        });
    }

    /// Triages as many of the failures as it has time for.
    pub(super) fn triage_all(
        &self,
        local: &LocalTarget,
        failures: &[Waiting],
        done: &mut Done,
    ) -> Result<(), Error> {
        let job_start = Instant::now();
        for Waiting { number, failure } in failures {
            if self.is_halted()
                || !self.may_triage(local)
                || job_start.elapsed() > self.queue.pace().job * OVERRUN
            {
                break;
            }
            let (start, cpu_before) = (Instant::now(), clock::thread_cpu());
            let (mut one, mut new_findings) = (Done::default(), 0);
            let outcome = match catch_panic(|| self.triage_one(local, failure, &mut one)) {
                Ok(found) => found.map(|found| new_findings = found),
                Err(panic) => {
                    let reason = format!("triage of seed {} panicked: {panic}", failure.recipe.seed);
                    self.suspect(failure.recipe.route.clone(), None, reason, &mut one.tally)
                }
            };
            lock(&self.meter).lab_in_triage += clock::thread_cpu().saturating_sub(cpu_before);
            if self.unless_set_aside(local, || format!("the triage of failure {number}"), outcome)? {
                done.add(one);
                done.tally.failures.triaged += 1;
            } else {
                done.tally.failures.dropped += 1;
            }
            done.failures.triaged.push(TriagedFailure {
                number: *number,
                new_findings,
                took: start.elapsed(),
            });
        }
        Ok(())
    }

    /// Returns the number of faults that were not known.
    fn triage_one(&self, local: &LocalTarget, stored: &StoredFailure, done: &mut Done) -> Result<u32, Error> {
        let Made { case, program, recipe, .. } =
            cases::make(stored.config.clone(), stored.recipe.clone(), &[]);
        // The failure may come from another machine, whose other targets are not all here.
        let route = match recipe.route.steps().iter().all(|step| self.lab.offers(step)) {
            true => &recipe.route,
            false => {
                let to_run = stored.verdict == Verdict::WrongValue;
                local.route_like(&recipe.route, case.language, to_run).unwrap_or(local.any_route())
            }
        };
        let Some((attempt, verdict)) = self.fail_again(route, &case, stored.verdict)? else {
            done.tally.failures.unconfirmed += 1;
            return Ok(0);
        };
        let known = self.known_faults();
        let results = triage(self.lab, Failure { case: case.clone(), program, attempt, verdict }, &known)?;
        let mut new_faults = 0;
        for result in results {
            match result {
                Triaged::Found(finding) => {
                    new_faults += u32::from(known.iter().all(|fault| fault.signature != finding.signature));
                    self.post_finding(local.key.clone(), stored.config.profile, finding, done)?;
                }
                Triaged::Duplicate(id) => *done.tally.hits.entry(id).or_default() += 1,
                Triaged::Unconfirmed => done.tally.failures.unconfirmed += 1,
                Triaged::Suspect(reason) => self.suspect(route.clone(), Some(case.clone()), reason, &mut done.tally)?,
            }
        }
        if verdict.blames() && !done.tally.hits.is_empty() {
            done.tally.count_mutant(&case, Mutants { confirmed: 1, ..Mutants::default() });
        }
        Ok(new_faults)
    }

    pub(super) fn post_finding(
        &self,
        target: TargetKey,
        profile: Option<Profile>,
        finding: Box<Finding>,
        done: &mut Done,
    ) -> Result<(), Error> {
        // A driver that could not write its temporary files is not at fault.
        self.check_room()?;
        *done.tally.hits.entry(finding.id()).or_default() += 1;
        lock(&self.known).add_own(finding.as_ref().into());
        self.queue.post(Report::Found { target, profile, finding })
    }

    fn fail_again(
        &self,
        route: &Route,
        case: &Case,
        before: Verdict,
    ) -> Result<Option<(Attempt, Verdict)>, LabError> {
        for _ in 0..if before == Verdict::Hang { 1 } else { TRIES } {
            let attempt = self.lab.attempt(route, case)?;
            match judge_one(case, &attempt) {
                _ if self.lost_a_device(&attempt) => break,
                verdict if verdict.blames() => return Ok(Some((attempt, verdict))),
                Verdict::Rejected if before == Verdict::Portability => return Ok(Some((attempt, before))),
                _ => {}
            }
        }
        Ok(None)
    }

    pub(super) fn suspect(
        &self,
        route: Route,
        case: Option<Case>,
        reason: String,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        tally.failures.suspect += 1;
        self.queue.post(Report::KeptCase(Box::new(KeptCase { route, case, why: WhyKept::Suspect(reason) })))
    }
}

fn hint(case: &Case, attempt: &Attempt) -> String {
    match (&attempt.outcome, &case.launch.label) {
        (Outcome::Crashed { cause, frames, .. }, _) => {
            diagnostic::normalise(cause) + &frames[..frames.len().min(3)].join(" ")
        }
        (Outcome::InvalidSpirv { complaint }, _) => diagnostic::normalise(complaint),
        (_, Some(label)) => label.rule.clone(),
        (Outcome::Rejected { .. }, None) => {
            let worst = attempt.diagnostics.iter().rev().max_by_key(|said| said.severity);
            worst.map(|said| diagnostic::normalise(&said.message)).unwrap_or_default()
        }
        _ => String::new(),
    }
}
