//! Takes a runner's failures through triage, on the machine that has the culprit, and reports what
//! comes of each.

use std::thread;
use std::time::{Duration, Instant};

use warpsmith_gen::Case;
use warpsmith_oracle::Route;
use warpsmith_oracle::triage::{KnownFault, Triaged, triage};

use super::Runner;
use super::backlog::Waiting;
use crate::job::TargetKey;
use crate::queue::{KeptCase, Report, WhyKept};
use crate::tally::Tally;
use crate::threads::{NAP, catch_panic, lock};
use crate::{Error, usage};

impl Runner<'_> {
    /// Puts a failure in the backlog. One that is dropped for it is counted in `tally`.
    pub(super) fn defer(&self, waiting: Waiting, tally: &mut Tally) {
        tally.failures.untriaged += u64::from(lock(&self.backlog).add(waiting).is_some());
    }

    pub(super) fn triage_now(&self, waiting: Waiting, tally: &mut Tally) -> Result<(), Error> {
        while !lock(&self.backlog).claim(&waiting.symptom) {
            thread::sleep(NAP);
        }
        self.triage_claimed(waiting, tally)
    }

    /// Triages the most promising failure, if fewer than `at_once` are in triage. Says whether it did.
    pub(super) fn triage_next(&self, at_once: usize, affordable: Duration) -> Result<bool, Error> {
        let taken = {
            let mut backlog = lock(&self.backlog);
            if backlog.in_triage() < at_once {
                backlog.take(affordable, |target| self.may_triage(target))
            } else {
                None
            }
        };
        let Some(waiting) = taken else { return Ok(false) };
        let (target, mut tally) = (waiting.target.clone(), Tally::default());
        let outcome = self.triage_claimed(waiting, &mut tally);
        self.report_work(&target, None, tally)?;
        self.rest_on_error(&target, outcome).map(|()| true)
    }

    /// What a resting CPU driver died of is worth knowing, but a resting GPU is left alone.
    pub(super) fn may_triage(&self, target: &TargetKey) -> bool {
        self.local(target).is_some_and(|local| !local.info.hardware || local.is_ready())
    }

    fn triage_claimed(&self, waiting: Waiting, tally: &mut Tally) -> Result<(), Error> {
        let (symptom, start, cpu_before) = (waiting.symptom.clone(), Instant::now(), usage::thread_cpu());
        let new_faults = self.triage(waiting, tally);
        lock(&self.meter).lab_in_triage += usage::thread_cpu().saturating_sub(cpu_before);
        lock(&self.backlog).release(symptom, start.elapsed(), *new_faults.as_ref().unwrap_or(&0));
        new_faults.map(drop)
    }

    /// Returns the number of faults that were not known.
    fn triage(
        &self,
        Waiting { target, profile, failure, .. }: Waiting,
        tally: &mut Tally,
    ) -> Result<usize, Error> {
        let known = self.known_faults()?;
        let (route, case) = (failure.attempt.route.clone(), failure.case.clone());
        let results = catch_panic(|| triage(self.lab, failure, &known))
            .unwrap_or_else(|panic| Ok(vec![Triaged::Suspect(format!("triage panicked: {panic}"))]))?;
        let mut new_faults = 0;
        for result in results {
            match result {
                Triaged::Found(finding) => {
                    // A driver that could not write its temporary files is not at fault.
                    self.check_room()?;
                    new_faults += usize::from(known.iter().all(|fault| fault.signature != finding.signature));
                    *tally.hits.entry(finding.id()).or_default() += 1;
                    lock(&self.unpublished).push(finding.as_ref().into());
                    self.queue.post(Report::Found { target: target.clone(), profile, finding })?;
                }
                Triaged::Duplicate(id) => *tally.hits.entry(id).or_default() += 1,
                Triaged::Unconfirmed => tally.failures.unconfirmed += 1,
                Triaged::Suspect(reason) => self.suspect(route.clone(), Some(case.clone()), reason, tally)?,
            }
        }
        Ok(new_faults)
    }

    /// The campaign's, and those of this runner that are still on their way there.
    fn known_faults(&self) -> Result<Vec<KnownFault>, Error> {
        let mut known = self.queue.known_faults()?;
        let mut unpublished = lock(&self.unpublished);
        unpublished.retain(|own| {
            !known
                .iter()
                .any(|fault| fault.signature == own.signature && fault.culprits.is_superset(&own.culprits))
        });
        known.extend(unpublished.iter().cloned());
        Ok(known)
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
