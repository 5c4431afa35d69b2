//! A job is a piece of work for one target: mostly a range of seeds with its generator config, so
//! that little travels.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpsmith_gen::{Case, Config, Construct, Profile};
use warpsmith_oracle::finding::Signature;
use warpsmith_oracle::{Route, TargetId, TargetInfo};

/// Names one build of a target, which has a queue and a tally of its own. A driver that is
/// upgraded within one version number keeps its id, but gets a new key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct TargetKey(String);

impl TargetKey {
    pub fn of(target: &TargetInfo) -> TargetKey {
        TargetKey(match &target.library_hash {
            Some(hash) => format!("{}+{hash:.8}", target.id),
            None => target.id.to_string(),
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A target that a runner lends, and the profiles that it can try there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub target: TargetInfo,
    pub profiles: Vec<Profile>,
}

/// Holds the number of the run, so that no id is given twice, whatever a killed run failed to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct JobId {
    pub run: u32,
    pub serial: u64,
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.run, self.serial)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub id: JobId,
    #[serde(rename = "lane")]
    pub target: TargetKey,
    pub work: Work,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Work {
    Cases(Box<Batch>),
    CrossCheck(Box<CrossCheck>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub source: Source,
    pub seeds: Range<u64>,
    /// Each case narrows it to the front end that it samples.
    pub config: Config,
    /// What to avoid as well, by front end.
    pub front_ends_avoid: BTreeMap<TargetId, BTreeSet<Construct>>,
    pub triage: Triage,
}

/// What a batch's seeds stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Source {
    Random,
    /// Each is an index into the fuzz corpus.
    FuzzCorpus,
}

/// When a batch's failures are triaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Triage {
    /// Later, the most promising first, as far as the budget for reduction goes.
    WithinBudget,
    /// Each before its case counts as done.
    Every,
}

/// A finding's reduced case, to be tried on a target that has not seen it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CrossCheck {
    pub signature: Signature,
    pub case: Case,
    /// The route on which it fails.
    pub route: Route,
}

impl Batch {
    pub fn cases(&self) -> u64 {
        self.seeds.end.saturating_sub(self.seeds.start)
    }

    /// Keeps the first `count` cases and returns the others, if there are any.
    pub fn split_off(&mut self, count: u64) -> Option<Box<Batch>> {
        (count < self.cases()).then(|| {
            let mut rest = Box::new(self.clone());
            self.seeds.end = self.seeds.start + count;
            rest.seeds.start = self.seeds.end;
            rest
        })
    }
}

impl Work {
    pub fn cases(&self) -> u64 {
        match self {
            Work::Cases(batch) => batch.cases(),
            Work::CrossCheck(_) => 0,
        }
    }
}
