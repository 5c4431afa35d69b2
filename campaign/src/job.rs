//! A job is a piece of work for one target: mostly a range of seeds, so that little travels.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpsmith_gen::{Case, Language, Profile};
use warpsmith_oracle::finding::Signature;
use warpsmith_oracle::{Route, TargetInfo};

use crate::failure::Waiting;
use crate::sweep::{Order, SweepOffer};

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

    /// From what [`TargetKey::as_str`] gave.
    pub fn new(key: String) -> TargetKey {
        TargetKey(key)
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
    /// Those in which some route to it starts.
    pub languages: Vec<Language>,
    pub sweep: Option<SweepOffer>,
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
    pub target: TargetKey,
    pub work: Work,
    /// The last job that was planned before the findings last changed. A runner that has fetched
    /// the known faults since then need not do so again.
    pub findings_changed: JobId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Work {
    Cases(Box<Batch>),
    CrossCheck(Box<CrossCheck>),
    /// Failures of one symptom. Those that the runner has no time for go on waiting.
    Triage(Vec<Waiting>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub source: Source,
    pub seeds: Range<u64>,
    pub profile: Option<Profile>,
    /// Whether it is part of a fixed plan, whose cases depend on nothing that has been found or timed.
    pub fixed: bool,
}

/// What a batch's seeds stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Source {
    Random,
    /// Each is an index into the fuzz corpus.
    FuzzCorpus,
    /// Each is a position in the target's sweep.
    Sweep(Order),
}

/// A finding's reduced case, to be tried on a target that has not seen it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CrossCheck {
    pub signature: Signature,
    pub case: Case,
    /// Its IR, if it was generated.
    #[serde(default)]
    pub program: Option<serde_json::Value>,
    /// The route on which it fails.
    pub route: Route,
}

impl Batch {
    pub fn is_sweep(&self) -> bool {
        matches!(self.source, Source::Sweep(_))
    }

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

impl Offer {
    pub fn new(target: TargetInfo, profiles: Vec<Profile>) -> Offer {
        Offer { languages: vec![target.api.language()], target, profiles, sweep: None }
    }
}

impl Work {
    pub fn cases(&self) -> u64 {
        match self {
            Work::Cases(batch) => batch.cases(),
            Work::CrossCheck(_) | Work::Triage(_) => 0,
        }
    }

    /// Whether it goes before every target's other jobs. Only a few such jobs are open at a time.
    pub fn is_urgent(&self) -> bool {
        matches!(self, Work::Triage(_))
    }

    /// The cases that it holds as text, where others hold a seed.
    pub fn carried_cases(&self) -> Vec<&Case> {
        match self {
            Work::Cases(_) => Vec::new(),
            Work::CrossCheck(check) => vec![&check.case],
            Work::Triage(failures) => {
                failures.iter().filter_map(|it| it.failure.recipe.kernel.whole()).collect()
            }
        }
    }

    pub fn failures(&self) -> Option<&[Waiting]> {
        if let Work::Triage(failures) = self { Some(failures) } else { None }
    }
}
