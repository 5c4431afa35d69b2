//! A case is a kernel with all that is needed to build, run and judge it. Everything downstream
//! treats generated, mutated and users' kernels alike.

mod arg;
mod expected;
mod file;
mod image;
mod label;
mod launch;
pub mod options;

use bstr::BString;
use serde::{Deserialize, Serialize};

pub use crate::language::Language;
pub use arg::{Arg, ArgType, Buffer, Field};
pub use expected::{Expected, Mismatch};
pub use file::{LaunchError, MAX_BUFFER_BYTES, readable_json};
pub use image::ImageFormat;
pub use label::{Demand, Label};
pub use launch::{Constant, Launch, Optimisation};

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub language: Language,
    /// Reaches the compiler byte for byte.
    pub source: BString,
    pub launch: Launch,
    pub origin: Origin,
}

/// Where a case comes from, and so how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The reference has shown it valid, in bounds and finite. No other kind runs on a hardware
    /// GPU unasked.
    Generated,
    /// Its label says what a compiler owes it.
    Mutant,
    /// Nothing is known beyond what its launch file says.
    User,
}
