//! All that a campaign remembers of one build of one target.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use warpsmith_gen::Profile;
use warpsmith_oracle::TargetInfo;

use super::budget::Budget;
use crate::job::{Job, JobId, Offer, Work};
use crate::tally::Tally;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TargetState {
    /// The target's id; or its key, if an earlier build of the target has taken that.
    pub name: String,
    #[serde(rename = "target")]
    pub info: TargetInfo,
    pub hosts: BTreeSet<String>,
    pub profiles: Vec<Profile>,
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
    pub fn new(name: String, Offer { target, profiles }: Offer) -> TargetState {
        TargetState {
            name,
            hosts: [target.host.clone()].into(),
            info: target,
            profiles,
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

    /// Counts a job's tally, unless the job was counted before or withdrawn.
    pub fn complete(&mut self, id: JobId, tally: Tally) {
        let Some(at) = self.open.iter().position(|job| job.id == id) else { return };
        if let Work::Cases(mut batch) = self.open.remove(at).work
            && let Some(rest) = batch.split_off(tally.cases)
        {
            self.returned.push_front(Work::Cases(rest));
        }
        tally.profiles.iter().for_each(|(&profile, effort)| self.budget.note_time(profile, effort.seconds));
        self.tally.add(tally);
    }

    /// Takes back the open jobs, and says which they were.
    pub fn withdraw(&mut self) -> Vec<JobId> {
        let ids = self.open.iter().map(|job| job.id).collect();
        self.open.drain(..).rev().for_each(|job| self.returned.push_front(job.work));
        ids
    }

    /// Forgets the cases that are planned and not done.
    pub fn drop_batches(&mut self) {
        self.open.retain(|job| job.work.cases() == 0);
        self.returned.retain(|work| work.cases() == 0);
    }
}
