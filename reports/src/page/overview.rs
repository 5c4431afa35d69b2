//! What the page shows, as plain data that a campaign fills in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use warpsmith_gen::Construct;
use warpsmith_oracle::{TargetId, Verdict};

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// What to call the campaign, such as its folder's name.
    pub name: String,
    /// Whether the campaign is still going, so that the page should reload itself.
    pub running: bool,
    /// What describes the campaign, as label and value: seed, profiles, the lab's version.
    pub facts: Vec<(String, String)>,
    /// Time spent campaigning, over all resumptions.
    pub elapsed: Duration,
    pub cases: u64,
    pub outputs: u64,
    pub outputs_checked: u64,
    pub cpu: Duration,
    pub driver_cpu: Duration,
    pub findings: Vec<FindingRow>,
    pub targets: Vec<TargetRow>,
    /// What each target made of each mutator's mutants.
    pub mutants: BTreeMap<(String, TargetId), MutantCounts>,
    /// How many cases exercised each construct. One that none did has a zero.
    pub constructs: BTreeMap<Construct, u64>,
    pub slow_kernels: Vec<SlowKernel>,
    pub baseline: Option<Baseline>,
}

#[derive(Clone, Debug)]
pub struct FindingRow {
    pub id: String,
    pub verdict: Verdict,
    pub culprits: BTreeSet<TargetId>,
    pub title: String,
    pub hits: u64,
    /// How long the campaign had run when it was first confirmed.
    pub found_after: Duration,
    /// Whether it is absent from the baseline. With no baseline, every finding is new.
    pub new: bool,
    /// `filed`, `fixed`, `not-a-bug` or `duplicate`.
    pub mark: Option<String>,
    /// What was noted with the mark, such as a tracker's URL.
    pub note: Option<String>,
    /// The repro folder, relative to the page.
    pub dir: PathBuf,
    /// The repro folder's `report.md`, which holds the kernel, expected and actual. Empty if it cannot be read.
    pub report: String,
}

#[derive(Clone, Debug)]
pub struct TargetRow {
    pub id: TargetId,
    pub device: String,
    pub cases: u64,
    /// The CPU time that those cases cost it.
    pub cpu: Duration,
    /// Compile times: the median, the 99th percentile and the longest.
    pub p50: Duration,
    pub p99: Duration,
    pub max: Duration,
    /// Anything amiss, such as that it was rested.
    pub trouble: Option<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MutantCounts {
    pub tried: u64,
    /// Those that the target refused.
    pub rejected: u64,
    /// Those on which it was shown to be at fault.
    pub faults: u64,
}

/// A kernel that compiled far slower than its size predicts.
#[derive(Clone, Debug)]
pub struct SlowKernel {
    pub target: TargetId,
    /// How to get the kernel: a file relative to the page, or its profile and seed.
    pub kernel: String,
    pub bytes: u64,
    pub took: Duration,
    pub predicted: Duration,
}

/// The earlier campaign that this one is compared with.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    pub name: String,
    pub targets: BTreeSet<TargetId>,
    /// The title of each of its findings that this campaign has not met, by id.
    pub not_seen: BTreeMap<String, String>,
}
