//! What a worker is allowed.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::Stage;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub deadlines: Deadlines,
    /// Resident bytes.
    pub memory: u64,
    pub stop: &'a AtomicBool,
}

/// The CPU time that a worker may spend on each stage of one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deadlines {
    pub start: Duration,
    /// Building, validating and linking, each.
    pub compile: Duration,
    pub run: Duration,
}

impl Default for Deadlines {
    fn default() -> Deadlines {
        let stage = Duration::from_secs(20);
        Deadlines { start: Duration::from_secs(60), compile: stage, run: stage }
    }
}

impl Deadlines {
    pub fn of(self, stage: Stage) -> Duration {
        match stage {
            Stage::Start => self.start,
            Stage::Build | Stage::Validate | Stage::Link => self.compile,
            Stage::Run => self.run,
        }
    }

    pub fn at_most(self, limit: Duration) -> Deadlines {
        Deadlines { compile: self.compile.min(limit), run: self.run.min(limit), ..self }
    }
}
