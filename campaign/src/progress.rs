//! What a running campaign tells whoever watches it.

use std::time::Duration;

use crate::Listed;
use crate::queue::Roster;
use crate::store::Ledger;

/// Is told of each event, from any thread.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

#[derive(Debug)]
#[non_exhaustive]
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
}

impl Progress {
    pub(crate) fn new(ledger: &Ledger, rosters: &[Roster]) -> Progress {
        let targets = ledger.lanes.iter().map(|(id, lane)| TargetProgress {
            name: lane.name.clone(),
            cases: lane.tally.cases,
            findings: ledger
                .findings
                .iter()
                .filter(|entry| entry.fault.culprits.contains(&lane.target.id))
                .count(),
            compile: lane.tally.compile.landmarks(),
            ready: rosters.iter().any(|roster| roster.ready.contains(id)),
        });
        Progress {
            elapsed: ledger.totals.elapsed,
            remaining: ledger.totals.stretch.map(|(_, left)| left),
            cases: ledger.cases(),
            findings: ledger.findings.len(),
            suspects: ledger.lanes.values().map(|lane| lane.tally.failures.suspect).sum(),
            crews: rosters.len(),
            targets: targets.collect(),
        }
    }
}
