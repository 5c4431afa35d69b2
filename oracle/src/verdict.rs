//! What a set of outcomes means, and who is to blame.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::TargetId;

/// In order of precedence: where several apply, the least is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The kernel itself is at fault: a race, a divergent barrier, an access out of bounds.
    Undefined,
    /// An output is outside what is expected.
    WrongValue,
    Crash,
    Hang,
    /// A kernel known to be valid is refused.
    RejectsValid,
    /// A required diagnostic or refusal is missing.
    AcceptsInvalid,
    /// A front end reports success and its module fails validation.
    InvalidSpirv,
    /// Targets differ in acceptance or values, and none is shown to be wrong.
    Portability,
    /// Every target that supports the kernel refuses it.
    Rejected,
    Agree,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Empty unless the verdict [blames](Verdict::blames).
    pub culprits: BTreeSet<TargetId>,
}

impl Verdict {
    pub const ALL: [Verdict; 10] = [
        Verdict::Undefined,
        Verdict::WrongValue,
        Verdict::Crash,
        Verdict::Hang,
        Verdict::RejectsValid,
        Verdict::AcceptsInvalid,
        Verdict::InvalidSpirv,
        Verdict::Portability,
        Verdict::Rejected,
        Verdict::Agree,
    ];

    /// Whether it says that some target is at fault.
    pub const fn blames(self) -> bool {
        !matches!(self, Verdict::Undefined | Verdict::Portability | Verdict::Rejected | Verdict::Agree)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Verdict::Undefined => "undefined",
            Verdict::WrongValue => "wrong-value",
            Verdict::Crash => "crash",
            Verdict::Hang => "hang",
            Verdict::RejectsValid => "rejects-valid",
            Verdict::AcceptsInvalid => "accepts-invalid",
            Verdict::InvalidSpirv => "invalid-spirv",
            Verdict::Portability => "portability",
            Verdict::Rejected => "rejected",
            Verdict::Agree => "agree",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Verdict {
    type Err = String;

    fn from_str(name: &str) -> Result<Verdict, String> {
        let known = Verdict::ALL.into_iter().find(|verdict| verdict.name() == name);
        known.ok_or_else(|| format!("the verdicts are {}", Verdict::ALL.map(Verdict::name).join(", ")))
    }
}
