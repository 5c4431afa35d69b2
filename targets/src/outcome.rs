//! What became of a case on a target. An outcome is a fact; a verdict interprets it.

use serde::{Deserialize, Serialize};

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
    /// The step reported success, and the validator said this of its module.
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
    /// Checking the module that a step made.
    Validate,
    /// Creating the kernel or pipeline.
    Link,
    /// The launch, in which some drivers generate their code.
    Run,
}

/// Why a job could not be tried, through no fault of the compiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Refusal {
    /// The launch does not fit the kernel. `key` is as in the launch file, such as `args[2]`.
    Misfit { key: String, problem: String },
    /// The worker could not do its own part, such as writing a temporary file.
    Broken(String),
    /// Its GPU was lost while it waited for its turn. It has not run, and may be tried again.
    Withdrawn,
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Refusal {
        Refusal::Broken(error.to_string())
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
