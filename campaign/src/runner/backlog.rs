//! Failures that wait for triage. A common fault brings more of them than can be afforded, so they
//! are sorted by a symptom that costs nothing to see: one that has led nowhere lately goes last,
//! and is the first to be dropped. Among the rest, one that looks quick to reduce goes first.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use warpsmith_gen::Profile;
use warpsmith_oracle::triage::{ALLOWANCE, Failure};
use warpsmith_oracle::{Outcome, Verdict, diagnostic};

use crate::job::TargetKey;

const MOST_WAITING: usize = 48;
const MOST_ALIKE: usize = 2;
const MOST_SYMPTOMS: usize = 10_000;

/// A reduction soon has one body left. It compiles that about so often, until it has had its time.
const COMPILES: u32 = 50;

pub(super) struct Waiting {
    pub target: TargetKey,
    /// The target's claim on the time, which holds for triage too.
    share: f64,
    pub profile: Option<Profile>,
    pub failure: Failure,
    pub symptom: Symptom,
    /// The CPU time that triage is likely to take.
    cost: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Symptom {
    /// Of the target where the case ended.
    family: String,
    verdict: Verdict,
    hint: String,
}

#[derive(Default)]
pub(super) struct Backlog {
    /// The oldest first.
    waiting: Vec<Waiting>,
    /// Families in triage. One at a time each, lest the same fault be reduced twice over.
    busy: BTreeSet<String>,
    /// How many triages in a row have brought nothing new.
    fruitless: BTreeMap<Symptom, u32>,
    spent: BTreeMap<String, Duration>,
}

impl Waiting {
    pub fn new(target: TargetKey, share: f64, profile: Option<Profile>, failure: Failure) -> Waiting {
        let Failure { case, attempt, verdict, program } = &failure;
        let hint = match (&attempt.outcome, &case.launch.label) {
            (Outcome::Crashed { cause, frames, .. }, _) => {
                diagnostic::normalise(cause) + &frames[..frames.len().min(3)].join(" ")
            }
            (Outcome::InvalidSpirv { complaint }, _) => diagnostic::normalise(complaint),
            (_, Some(label)) => label.rule.clone(),
            (Outcome::Rejected { .. }, None) => {
                let worst = attempt.diagnostics.iter().rev().max_by_key(|said| said.severity);
                worst.map(|said| diagnostic::normalise(&said.message)).unwrap_or_default()
            }
            _ => format!("{profile:?} {:?}", attempt.route.front_end()),
        };
        let symptom = Symptom { family: attempt.target.family().into(), verdict: *verdict, hint };
        let bodies = program.as_ref().map_or(1, |program| program.bodies.len().max(1));
        let compile: Duration = attempt.timings.iter().map(|timing| timing.cpu).sum();
        let cost = (compile * COMPILES / bodies as u32).min(ALLOWANCE);
        Waiting { target, share, profile, failure, symptom, cost }
    }
}

impl Backlog {
    /// Failures in triage, and those that wait and are `eligible`.
    pub fn size(&self, eligible: impl Fn(&TargetKey) -> bool) -> usize {
        self.busy.len() + self.waiting.iter().filter(|waiting| eligible(&waiting.target)).count()
    }

    pub fn in_triage(&self) -> usize {
        self.busy.len()
    }

    /// Returns the failure that had to make room, if any. An older one goes before a newer, which
    /// was generated to avoid more of what is known.
    pub fn add(&mut self, new: Waiting) -> Option<Waiting> {
        let alike: Vec<_> =
            (0..self.waiting.len()).filter(|&at| self.waiting[at].symptom == new.symptom).collect();
        self.waiting.push(new);
        let dropped = if alike.len() >= MOST_ALIKE {
            Some(alike[0])
        } else if self.waiting.len() > MOST_WAITING {
            (0..self.waiting.len()).rev().max_by_key(|&at| self.staleness(&self.waiting[at]))
        } else {
            None
        };
        dropped.map(|at| self.waiting.remove(at))
    }

    /// Takes the most promising failure that looks `affordable`. Its family is busy until
    /// [`Backlog::release`].
    pub fn take(&mut self, affordable: Duration, eligible: impl Fn(&TargetKey) -> bool) -> Option<Waiting> {
        let newest_first = self.waiting.iter().enumerate().rev().filter(|(_, it)| it.cost <= affordable);
        let free =
            newest_first.filter(|(_, it)| eligible(&it.target) && !self.busy.contains(&it.symptom.family));
        let (at, _) = free.min_by_key(|(_, it)| self.staleness(it))?;
        let taken = self.waiting.remove(at);
        self.claim(&taken.symptom).then_some(taken)
    }

    /// Makes the symptom's family busy, unless it is already.
    pub fn claim(&mut self, symptom: &Symptom) -> bool {
        self.busy.insert(symptom.family.clone())
    }

    pub fn release(&mut self, symptom: Symptom, took: Duration, new_faults: usize) {
        self.busy.remove(&symptom.family);
        *self.spent.entry(symptom.family.clone()).or_default() += took;
        if self.fruitless.len() >= MOST_SYMPTOMS {
            self.fruitless.clear();
        }
        let fruitless = self.fruitless.entry(symptom).or_default();
        *fruitless = if new_faults > 0 { 0 } else { *fruitless + 1 };
    }

    fn staleness(&self, Waiting { symptom, share, cost, .. }: &Waiting) -> Duration {
        let spent = self.spent.get(&symptom.family).copied().unwrap_or_default();
        (spent + *cost + Duration::from_secs(1)).div_f64(*share)
            * (self.fruitless.get(symptom).copied().unwrap_or(0) + 1)
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_oracle::Stage;
    use warpsmith_oracle::outcome::Timing;

    use super::*;
    use crate::fixtures::{case, crash, key};

    fn waiting(target: &str, frame: &str) -> Waiting {
        let failure =
            Failure { case: case(), program: None, attempt: crash(target, frame), verdict: Verdict::Crash };
        Waiting::new(key(target), 1.0, None, failure)
    }

    #[test]
    fn a_flood_of_duplicates_neither_hides_nor_displaces_a_rare_failure() {
        let mut backlog = Backlog::default();
        backlog.release(waiting("pocl-3.1", "common").symptom, Duration::ZERO, 0);
        backlog.add(waiting("pocl-3.1", "rare"));
        let dropped = (0..1000).filter_map(|_| backlog.add(waiting("pocl-3.1", "common"))).count();
        assert_eq!(dropped, 1000 - MOST_ALIKE);
        assert!(backlog.take(Duration::MAX, |_| true).unwrap().symptom.hint.ends_with("rare"));
    }

    #[test]
    fn a_quick_reduction_goes_first_and_a_slow_one_waits_until_it_can_be_afforded() {
        let mut backlog = Backlog::default();
        for (target, millis) in [("rusticl-22.3", 10), ("pocl-3.1", 2000), ("oclgrind-21.10", 100)] {
            let Waiting { target, mut failure, .. } = waiting(target, "frame");
            let (target, cpu) = (failure.attempt.target.clone(), Duration::from_millis(millis));
            failure.attempt.timings.push(Timing { target, stage: Stage::Build, wall: cpu, cpu });
            backlog.add(Waiting::new(target, 1.0, None, failure));
        }
        let mut next = |seconds| Some(backlog.take(Duration::from_secs(seconds), |_| true)?.symptom.family);
        let taken = [10, 10, 10, 60].map(|seconds| next(seconds).unwrap_or_default());
        assert_eq!(taken, ["rusticl", "oclgrind", "", "pocl"]);
    }

    #[test]
    fn it_is_bounded_and_gives_out_one_failure_of_a_family_at_a_time() {
        let mut backlog = Backlog::default();
        for frame in 0..1000 {
            backlog.add(waiting(["pocl-3.1", "pocl-7.1", "rusticl-22.3"][frame % 3], &frame.to_string()));
        }
        assert_eq!(backlog.size(|_| true), MOST_WAITING);
        let taken =
            std::iter::from_fn(|| backlog.take(Duration::MAX, |_| true)).map(|taken| taken.symptom.family);
        assert_eq!(taken.collect::<Vec<_>>(), ["pocl", "rusticl"]);
    }
}
