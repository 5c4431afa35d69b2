//! From a failure to findings: confirm it, set aside what is known, reduce the rest, and try the
//! result everywhere.

pub(crate) mod assemble;
mod essence;
mod program;
mod repair;
pub(crate) mod signature;
pub mod source;
mod witness;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use warpsmith_gen::{Case, Construct, Program};

use crate::finding::Signature;
use crate::{Attempt, Error, Finding, FindingId, Lab, Route, TargetId, Verdict};

/// A case that a target failed.
#[derive(Clone, Debug)]
pub struct Failure {
    pub case: Case,
    /// What the case was lowered from, if it was generated.
    pub program: Option<Program>,
    pub attempt: Attempt,
    pub verdict: Verdict,
}

/// As much of a finding as is needed to know it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownFault {
    pub signature: Signature,
    pub culprits: BTreeSet<TargetId>,
    pub avoid: BTreeSet<Construct>,
}

#[derive(Debug)]
pub enum Triaged {
    /// Its id may be known already, if the fault has turned up in another version.
    Found(Box<Finding>),
    Duplicate(FindingId),
    /// It did not happen again in a fresh worker.
    Unconfirmed,
    /// The lab's own reference or label is in doubt, for this reason. It is never a finding.
    Suspect(String),
}

/// Looks into a failure. A pack may hold several faults.
pub fn triage(lab: &Lab, failure: Failure, known: &[KnownFault]) -> Result<Vec<Triaged>, Error> {
    let Attempt { target, outcome, .. } = &failure.attempt;
    if outcome.died_running() && lab.is_hardware(target) {
        // Reducing it would take the GPU down again and again.
        return Ok(vec![Triaged::Suspect(format!(
            "{target} was lost on this kernel, which is not run again: {outcome:?}"
        ))]);
    }
    match &failure.program {
        Some(program) => program::triage(lab, program, &failure, known),
        None => source::triage(lab, failure, known),
    }
}

impl From<&Finding> for KnownFault {
    fn from(finding: &Finding) -> KnownFault {
        KnownFault {
            signature: finding.signature.clone(),
            culprits: finding.culprits.clone(),
            avoid: finding.avoid.clone(),
        }
    }
}

impl KnownFault {
    /// Whether a target on the route has this fault, and it is of this kind.
    pub(crate) fn lies_on(&self, route: &Route, verdict: Verdict) -> bool {
        self.signature.verdict == verdict
            && route
                .front_end()
                .into_iter()
                .chain([route.last()])
                .any(|target| self.culprits.contains(target))
    }
}
