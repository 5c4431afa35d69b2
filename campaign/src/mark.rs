//! Marks: what a user says became of a finding.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What became of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mark {
    Filed,
    NotABug,
    Duplicate,
    Fixed,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Marked {
    pub mark: Mark,
    pub note: Option<String>,
}

impl Mark {
    const ALL: [Mark; 4] = [Mark::Filed, Mark::Fixed, Mark::NotABug, Mark::Duplicate];

    pub const fn name(self) -> &'static str {
        match self {
            Mark::Filed => "filed",
            Mark::NotABug => "not-a-bug",
            Mark::Duplicate => "duplicate",
            Mark::Fixed => "fixed",
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Mark {
    type Err = String;

    fn from_str(name: &str) -> Result<Mark, String> {
        let known = Mark::ALL.into_iter().find(|mark| mark.name() == name);
        known.ok_or_else(|| format!("the marks are {}", Mark::ALL.map(Mark::name).join(", ")))
    }
}
