//! Decides what each target does next. It touches no clock, queue or driver.

mod budget;
mod target_state;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use warpsmith_gen::Profile;
use warpsmith_gen::config::GENERATOR_VERSION;

use budget::Budget;
pub(crate) use target_state::TargetState;

use crate::corpus::Corpus;
use crate::job::{Batch, CrossCheck, Job, JobId, Source, TargetKey, Work};
use crate::queue::RunnerStatus;
use crate::{Description, Error};

/// Cases in a job whose cost is unknown, or must not matter.
const SMALL_JOB: u64 = 2;
const LARGEST_JOB: u64 = 1000;

/// What the plan needs to know of the findings so far.
pub(crate) trait Knowledge {
    /// The next finding that the target has not seen. It moves the target's cursor past it.
    fn next_cross_check(&self, target: &mut TargetState) -> Result<Option<CrossCheck>, Error>;
}

/// What planned cases depend on. If a run differs in these, it drops the last run's plans.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlanSettings {
    generator: u32,
    profile: Option<Profile>,
    cases: Option<u64>,
    no_adapt: bool,
    fuzz_corpus: String,
}

impl PlanSettings {
    pub fn new(description: &Description, corpus: &Corpus) -> PlanSettings {
        let Description { profile, cases, no_adapt, .. } = *description;
        PlanSettings {
            generator: GENERATOR_VERSION,
            profile,
            cases,
            no_adapt,
            fuzz_corpus: corpus.digest_of_inputs(),
        }
    }

    /// Fits a target that was planned under `earlier` terms to these.
    pub fn revise(&self, earlier: &PlanSettings, target: &mut TargetState) {
        if self == earlier {
            return;
        }
        let planned = target.open.iter().map(|job| &job.work).chain(&target.returned);
        let inputs_not_done = planned.filter_map(|work| match work {
            Work::Cases(batch) if batch.source == Source::FuzzCorpus => Some(batch.seeds.start),
            _ => None,
        });
        let resume_at = inputs_not_done.fold(target.cursor.fuzz_inputs, u64::min);
        target.cursor.fuzz_inputs = if self.fuzz_corpus == earlier.fuzz_corpus { resume_at } else { 0 };
        target.drop_batches();
    }
}

pub(crate) struct Planner<'a> {
    pub description: &'a Description,
    pub seed: u64,
    pub fuzz_inputs: u64,
    pub job_length: Duration,
    next_id: JobId,
    findings_changed: JobId,
}

impl<'a> Planner<'a> {
    pub fn new(
        description: &'a Description,
        seed: u64,
        fuzz_inputs: u64,
        job_length: Duration,
        run: u32,
    ) -> Planner<'a> {
        let first = JobId { run, serial: 0 };
        Planner { description, seed, fuzz_inputs, job_length, next_id: first, findings_changed: first }
    }

    pub fn run(&self) -> u32 {
        self.next_id.run
    }

    /// Whether the run has no more cases to make.
    pub fn is_out_of_cases(&self, targets: &BTreeMap<TargetKey, TargetState>) -> bool {
        let done: u64 = targets.values().map(|target| target.tally.cases).sum();
        self.description.triage_only || self.description.cases.is_some_and(|cases| done >= cases)
    }

    /// The targets that some runner can work on now, each with the number of open jobs that it needs.
    pub fn demand(
        &self,
        targets: &BTreeMap<TargetKey, TargetState>,
        statuses: &[RunnerStatus],
    ) -> BTreeMap<TargetKey, usize> {
        let mut demand = BTreeMap::new();
        for status in statuses {
            let wanted =
                |id: &&TargetKey| targets.get(id).is_some_and(|target| !self.profiles(target).is_empty());
            let ready: Vec<_> = status.ready.iter().filter(wanted).collect();
            for &id in &ready {
                *demand.entry(id.clone()).or_insert(1) += (2 * status.slots).div_ceil(ready.len());
            }
        }
        demand
    }

    /// Opens jobs until each target has as many as it needs, and returns the new ones.
    pub fn top_up(
        &mut self,
        targets: &mut BTreeMap<TargetKey, TargetState>,
        demand: &BTreeMap<TargetKey, usize>,
        knowledge: &impl Knowledge,
    ) -> Result<Vec<Job>, Error> {
        let limit = if self.description.triage_only { 0 } else { self.description.cases.unwrap_or(u64::MAX) };
        let mut unplanned = limit.saturating_sub(targets.values().map(TargetState::committed_cases).sum());
        let absent = targets.iter().filter(|(id, _)| !demand.contains_key(id));
        let to_share = limit.saturating_sub(absent.map(|(_, target)| target.committed_cases()).sum());
        let present = demand.len() as u64;
        let mut jobs = Vec::new();
        for ((id, target), rank) in targets.iter_mut().filter(|(id, _)| demand.contains_key(id)).zip(0..) {
            let quota = to_share / present + u64::from(rank < to_share % present);
            while target.open.iter().filter(|job| !job.work.is_urgent()).count() < demand[id] {
                let room = quota.saturating_sub(target.committed_cases()).min(unplanned);
                let Some(work) = self.next_work(target, room, knowledge)? else { break };
                unplanned -= work.cases();
                jobs.push(self.open(id, target, work));
            }
        }
        Ok(jobs)
    }

    /// Makes a job of the work, and records it as open.
    pub fn open(&mut self, key: &TargetKey, target: &mut TargetState, work: Work) -> Job {
        self.next_id.serial += 1;
        let job =
            Job { id: self.next_id, target: key.clone(), work, findings_changed: self.findings_changed };
        target.open.push(job.clone());
        job
    }

    /// Makes the runners fetch the known faults again before their next new job.
    pub fn note_findings_changed(&mut self) {
        self.next_id.serial += 1;
        self.findings_changed = self.next_id;
    }

    fn next_work(
        &self,
        target: &mut TargetState,
        room: u64,
        known: &impl Knowledge,
    ) -> Result<Option<Work>, Error> {
        if let Some(at) = target.returned.iter().position(|work| work.cases() == 0) {
            return Ok(target.returned.remove(at));
        }
        if let Some(check) = known.next_cross_check(target)? {
            return Ok(Some(Work::CrossCheck(Box::new(check))));
        }
        if room == 0 {
            return Ok(None);
        }
        let mut batch = match target.returned.pop_front() {
            Some(Work::Cases(batch)) => batch,
            _ => Box::new(self.new_batch(target)),
        };
        if let Some(rest) = batch.split_off(room) {
            target.returned.push_front(Work::Cases(rest));
        }
        Ok(Some(Work::Cases(batch)))
    }

    fn new_batch(&self, target: &mut TargetState) -> Batch {
        let fixed = self.description.is_fixed_plan();
        if target.cursor.fuzz_inputs < self.fuzz_inputs {
            let first = target.cursor.fuzz_inputs;
            target.cursor.fuzz_inputs = self.fuzz_inputs.min(first + self.job_size(target, None));
            let (seeds, profile) = (first..target.cursor.fuzz_inputs, self.description.profile);
            return Batch { source: Source::FuzzCorpus, seeds, profile, fixed };
        }
        let profile = self.choose_profile(target);
        let (first, size) = (self.first_seed(target) + target.cursor.seeds, self.job_size(target, profile));
        target.cursor.seeds += size;
        Batch { source: Source::Random, seeds: first..first + size, profile, fixed }
    }

    fn choose_profile(&self, target: &mut TargetState) -> Option<Profile> {
        let (api, profiles) = (target.info.api, self.profiles(target));
        let shares = match self.description.no_adapt {
            true => Budget::fixed_shares(api, &profiles),
            false => target.budget.adapted_shares(api, &profiles),
        };
        target.budget.choose(&shares)
    }

    fn profiles(&self, target: &TargetState) -> Vec<Profile> {
        let wanted = |profile: &Profile| self.description.profile.is_none_or(|only| only == *profile);
        target.profiles.iter().copied().filter(wanted).collect()
    }

    /// As many cases as fill a job's time, by what they have cost so far.
    fn job_size(&self, target: &TargetState, profile: Option<Profile>) -> u64 {
        match target.tally.profiles.get(&profile.unwrap_or(Profile::Integer)) {
            Some(effort) if !self.description.is_fixed_plan() => {
                let cases = self.job_length.as_secs_f64() * effort.cases as f64 / effort.seconds;
                (cases.round() as u64).clamp(1, LARGEST_JOB)
            }
            _ => SMALL_JOB,
        }
    }

    /// Each target has seeds of its own, since a fault of one is tried on the others anyway.
    fn first_seed(&self, target: &TargetState) -> u64 {
        let digest = Sha256::digest(format!("{} {}", self.seed, target.name));
        digest[..6].iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte))
    }
}
