//! A finding as it is stored, and its id.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use warpsmith_gen::{Case, Construct};

use crate::{Attempt, Route, TargetId, TargetInfo, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub signature: Signature,
    /// What goes wrong, without the driver's name: `mad_sat on long gives a wrong value`.
    pub summary: String,
    /// The versions of the driver that have the fault. Empty for a portability split.
    pub culprits: BTreeSet<TargetId>,
    /// The reduced case.
    pub case: Case,
    /// The reduced case's IR as JSON, if it was generated, which no later release needs to understand.
    /// It also carries the [notes](Finding::notes). Read it with [`Finding::ir`].
    pub program: Option<serde_json::Value>,
    /// What the generator is to step around, and what the fault is known again by.
    pub avoid: BTreeSet<Construct>,
    /// The reduced case failing.
    pub failure: Attempt,
    /// The reduced case on other routes, each with what that attempt alone amounts to.
    pub others: Vec<(Attempt, Verdict)>,
    /// Every target that `failure` and `others` name.
    pub targets: Vec<TargetInfo>,
    pub repro_rate: ReproRate,
    /// Whether turning optimisation off hides the fault, where that can be tried.
    pub needs_optimisation: Option<bool>,
    /// The clauses of the specification that the expectation rests on.
    pub clauses: Vec<String>,
    /// What a reader must know, such as an assumption of the lab's own.
    pub caveats: Vec<String>,
}

/// What makes two failures the same fault. It holds no version, so it is stable across campaigns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// The culprit's [family](TargetId::family); for a portability split, those of the targets
    /// that refuse.
    pub family: String,
    pub verdict: Verdict,
    /// The cause, top frames, normalised message or rule.
    pub detail: String,
}

/// A digest of a [`Signature`], fit to name a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FindingId(String);

/// How often the reduced case failed, each try in a fresh worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReproRate {
    pub failures: u32,
    pub tries: u32,
}

impl Finding {
    pub fn id(&self) -> FindingId {
        self.signature.id()
    }

    pub fn verdict(&self) -> Verdict {
        self.signature.verdict
    }

    pub fn route(&self) -> &Route {
        &self.failure.route
    }

    /// The target at fault on the failing route.
    pub fn culprit(&self) -> TargetId {
        let is_blamed = |id: &TargetId| self.culprits.contains(id) || id.family() == self.signature.family;
        let mut reached = self.failure.route_taken().steps().into_iter().map(|step| step.target);
        reached.find(is_blamed).unwrap_or_else(|| self.failure.target.clone())
    }

    /// Names the driver and the fault.
    pub fn title(&self) -> String {
        format!("{}: {}", self.signature.family, self.summary)
    }
}

impl Signature {
    pub fn id(&self) -> FindingId {
        let digest = Sha256::digest(format!("{}\n{}\n{}", self.family, self.verdict, self.detail));
        FindingId(hex::encode(&digest[..5]))
    }
}

impl FindingId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FindingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
