//! A case is a kernel with all that is needed to build, run and judge it. Everything downstream
//! treats generated, mutated and users' kernels alike.

mod arg;
mod expected;
mod file;
mod label;
mod launch;
pub mod options;

use std::path::Path;

use bstr::BString;
use serde::{Deserialize, Serialize};

pub use arg::{Arg, ArgType, Buffer, Field};
pub use expected::{Expected, Mismatch};
pub use file::{LaunchError, MAX_BUFFER_BYTES, readable_json};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    OpenCl,
    Glsl,
}

impl Language {
    pub const fn extension(self) -> &'static str {
        match self {
            Language::OpenCl => "cl",
            Language::Glsl => "comp",
        }
    }

    /// The language that a file's extension names, in either case.
    pub fn of_path(path: &Path) -> Option<Language> {
        let extension = path.extension()?;
        let mut languages = [Language::OpenCl, Language::Glsl].into_iter();
        languages.find(|language| extension.eq_ignore_ascii_case(language.extension()))
    }
}

impl std::fmt::Display for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Language::OpenCl => "OpenCL C",
            Language::Glsl => "GLSL",
        })
    }
}
