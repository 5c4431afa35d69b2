//! What happened when a case was tried on a route. An outcome is a fact; a verdict interprets it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::target::spirv::Slot;
use crate::{Diagnostic, Route, TargetId};

/// One try of one case on one route.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub route: Route,
    /// Where the case ended: the front end if it got no further, and otherwise the driver.
    pub target: TargetId,
    pub outcome: Outcome,
    /// The build log, and then what the target printed.
    pub log: String,
    pub diagnostics: Vec<Diagnostic>,
    /// Faults of the kernel itself that the target observed: races, bad accesses, divergent barriers.
    pub undefined: Vec<String>,
    /// The module that the front end made.
    pub spirv: Option<Vec<u32>>,
    /// Where each arg is bound. An optimised module may no longer show it.
    #[serde(default)]
    pub slots: Vec<Slot>,
    pub timings: Vec<Timing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Compiled down to code, and not run.
    Accepted,
    /// The bytes of each arg after the run; empty for those that are not buffers.
    Ran(Vec<Vec<u8>>),
    Rejected {
        stage: Stage,
    },
    /// The front end reported success, and the validator said this of its module.
    InvalidSpirv {
        complaint: String,
    },
    /// The process died, the device was lost, or the driver reported an internal failure.
    Crashed {
        stage: Stage,
        /// Such as `SIGSEGV`, or the driver's own last words.
        cause: String,
        /// The stack, innermost first, where it could be taken.
        frames: Vec<String>,
    },
    TimedOut {
        stage: Stage,
    },
    /// The case is beyond the target's capabilities, which is never a finding.
    Unsupported {
        reason: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// Loading the driver.
    Start,
    /// Source to program or module.
    Build,
    /// Checking a front end's module.
    Validate,
    /// Creating the kernel or pipeline.
    Link,
    /// The launch, in which some drivers generate their code.
    Run,
}

/// What one stage cost one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub target: TargetId,
    pub stage: Stage,
    pub wall: Duration,
    pub cpu: Duration,
}

impl Attempt {
    /// Whether the kernel was launched, so that a failure may be of its own making.
    pub(crate) fn was_launched(&self) -> bool {
        matches!(self.outcome, Outcome::Ran(_)) || self.outcome.died_running()
    }

    /// An attempt that came to the end of its route, with nothing else to tell.
    pub fn new(route: Route, outcome: Outcome) -> Attempt {
        let (log, diagnostics, undefined, spirv, slots, timings) = Default::default();
        Attempt {
            target: route.last().clone(),
            route,
            outcome,
            log,
            diagnostics,
            undefined,
            spirv,
            slots,
            timings,
        }
    }
}

impl Outcome {
    /// Whether the launch crashed or hung, which on a hardware GPU is a lost device.
    pub const fn died_running(&self) -> bool {
        matches!(self, Outcome::Crashed { stage: Stage::Run, .. } | Outcome::TimedOut { stage: Stage::Run })
    }

    /// The word for it in `check --json`.
    pub const fn name(&self) -> &'static str {
        match self {
            Outcome::Accepted | Outcome::InvalidSpirv { .. } => "accepted",
            Outcome::Ran(_) => "ran",
            Outcome::Rejected { .. } => "rejected",
            Outcome::Crashed { .. } => "crashed",
            Outcome::TimedOut { .. } => "timed-out",
            Outcome::Unsupported { .. } => "unsupported",
        }
    }
}

impl Stage {
    pub const fn name(self) -> &'static str {
        match self {
            Stage::Start => "start",
            Stage::Build => "build",
            Stage::Validate => "validate",
            Stage::Link => "link",
            Stage::Run => "run",
        }
    }
}
