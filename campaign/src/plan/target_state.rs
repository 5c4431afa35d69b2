//! All that a campaign remembers of one build of one target.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use warpsmith_gen::{Language, Profile};
use warpsmith_oracle::TargetInfo;

use super::budget::Budget;
use crate::job::{Job, JobId, Offer, Work};
use crate::tally::Tally;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TargetState {
    /// The target's id; or its key, if an earlier build of the target has taken that.
    pub name: String,
    pub info: TargetInfo,
    pub hosts: BTreeSet<String>,
    pub profiles: Vec<Profile>,
    pub languages: Vec<Language>,
    /// Jobs that have been offered and not completed.
    pub open: Vec<Job>,
    /// Work that was handed back or withdrawn. It goes out again before any other.
    pub returned: VecDeque<Work>,
    pub cursor: Cursor,
    pub budget: Budget,
    pub tally: Tally,
    pub rests: u64,
    pub last_rest: Option<String>,
}

/// How much of each kind of work has been given out.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cursor {
    pub seeds: u64,
    pub fuzz_inputs: u64,
    /// Findings, in the order found, that have been cross-checked or need not be.
    pub findings: usize,
}

impl TargetState {
    pub fn new(name: String, Offer { target, profiles, languages }: Offer) -> TargetState {
        TargetState {
            name,
            hosts: [target.host.clone()].into(),
            info: target,
            profiles,
            languages,
            open: Vec::new(),
            returned: VecDeque::new(),
            cursor: Cursor::default(),
            budget: Budget::default(),
            tally: Tally::default(),
            rests: 0,
            last_rest: None,
        }
    }

    /// Cases that are done or under way.
    pub fn committed_cases(&self) -> u64 {
        self.tally.cases + self.open.iter().map(|job| job.work.cases()).sum::<u64>()
    }

    /// Counts a job's tally and returns its work, unless the job was counted before or withdrawn.
    pub fn complete(&mut self, id: JobId, tally: Tally) -> Option<Work> {
        let mut work = self.open.remove(self.open.iter().position(|job| job.id == id)?).work;
        if let Work::Cases(batch) = &mut work
            && let Some(rest) = batch.split_off(tally.cases)
        {
            self.returned.push_front(Work::Cases(rest));
        }
        tally.profiles.iter().for_each(|(&profile, effort)| self.budget.note_time(profile, effort.seconds));
        self.tally.add(tally);
        Some(work)
    }

    /// Gives a job up for good, and returns its work if it was open.
    pub fn set_aside(&mut self, id: JobId) -> Option<Work> {
        let work = self.open.remove(self.open.iter().position(|job| job.id == id)?).work;
        self.tally.failures.dropped += work.failures().map_or(0, <[_]>::len) as u64;
        Some(work)
    }

    /// Takes back the open jobs whose work is `unwanted`, and says which they were. Failures need no
    /// keeping here, since they stay in the store until they have been triaged.
    pub fn withdraw(&mut self, unwanted: impl Fn(&Work) -> bool) -> Vec<JobId> {
        let withdrawn: Vec<_> = self.open.extract_if(.., |job| unwanted(&job.work)).collect();
        let ids = withdrawn.iter().map(|job| job.id).collect();
        let kept = withdrawn.into_iter().map(|job| job.work).filter(|work| work.failures().is_none());
        kept.rev().for_each(|work| self.returned.push_front(work));
        ids
    }

    /// Forgets the cases that are planned and not done.
    pub fn drop_batches(&mut self) {
        self.open.retain(|job| job.work.cases() == 0);
        self.returned.retain(|work| work.cases() == 0);
    }
}
