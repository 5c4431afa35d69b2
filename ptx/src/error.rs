//! Why a kernel gave no results. Lines are those of the PTX, counted from 1.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The interpreter cannot say what the kernel does. That is no fault of the kernel.
    #[error("{reason} (line {line} of the PTX)")]
    Unsupported { line: u32, reason: String },
    /// The kernel did what the ISA forbids: a stray or misaligned access, a divergent barrier, a trap.
    #[error("{what} (line {line} of the PTX)")]
    Fault { line: u32, what: String },
    /// One thread went past its limit of instructions.
    #[error("a thread was still running after {steps} instructions (line {line} of the PTX)")]
    Runaway { line: u32, steps: u64 },
    /// The launch does not fit the kernel. `key` is as in a launch file, such as `args[2]`.
    #[error("{key}: {problem}")]
    Misfit { key: String, problem: String },
}

/// An error whose line the caller knows.
#[derive(Debug)]
pub(crate) enum Stop {
    Unsupported(String),
    Fault(String),
}

impl Stop {
    pub fn unknown(what: &str) -> Stop {
        Stop::Unsupported(format!("{what} depends on a value that the PTX ISA leaves open"))
    }

    pub fn at(self, line: u32) -> Error {
        match self {
            Stop::Unsupported(reason) => Error::Unsupported { line, reason },
            Stop::Fault(what) => Error::Fault { line, what },
        }
    }
}
