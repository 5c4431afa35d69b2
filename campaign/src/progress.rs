//! What a running campaign tells whoever watches it.

use std::path::PathBuf;
use std::time::Duration;

use crate::Listed;
use crate::queue::RunnerStatus;
use crate::store::Records;

/// Is told of each event, from any thread.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "callers match on `Found(Listed)`, and events are rare")]
pub enum Event {
    /// Comes about once a second.
    Progress(Progress),
    Found(Listed),
    Rested {
        target: String,
        reason: String,
        length: Duration,
    },
    /// One line about the database or the workers.
    Notice(String),
    Ended(Progress),
    /// A kernel crashed or hung a hardware GPU.
    DeviceLost {
        target: String,
        reason: String,
        report: Option<PathBuf>,
    },
}

/// The campaign so far, earlier runs included.
#[derive(Debug)]
#[non_exhaustive]
pub struct Progress {
    pub elapsed: Duration,
    /// What is left of `--for`.
    pub remaining: Option<Duration>,
    pub cases: u64,
    pub findings: usize,
    pub suspects: u64,
    /// Failures that wait for triage.
    pub waiting: u64,
    /// The share of all the targets' sweeps that is done.
    pub swept: Option<f64>,
    /// Machines at work, this one included.
    pub crews: usize,
    pub targets: Vec<TargetProgress>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct TargetProgress {
    pub name: String,
    pub cases: u64,
    pub findings: usize,
    /// Compile times: the median, the 99th percentile and the longest.
    pub compile: [Duration; 3],
    /// Whether any machine can work on it just now.
    pub ready: bool,
    /// The share of its sweep that is done.
    pub swept: Option<f64>,
}

impl Progress {
    pub(crate) fn new(
        records: &Records,
        statuses: &[RunnerStatus],
        waiting: u64,
        remaining: Option<Duration>,
    ) -> Progress {
        let targets = records.targets.iter().map(|(id, target)| TargetProgress {
            name: target.name.clone(),
            cases: target.tally.cases,
            findings: records
                .findings
                .iter()
                .filter(|entry| entry.fault.culprits.contains(&target.info.id))
                .count(),
            compile: target.tally.compile.percentiles(),
            swept: target.swept(),
            ready: statuses.iter().any(|status| status.ready.contains(id)),
        });
        Progress {
            elapsed: records.totals.elapsed,
            remaining,
            waiting,
            swept: records.swept(),
            cases: records.cases(),
            findings: records.findings.len(),
            suspects: records.targets.values().map(|target| target.tally.failures.suspect).sum(),
            crews: statuses.len(),
            targets: targets.collect(),
        }
    }
}
