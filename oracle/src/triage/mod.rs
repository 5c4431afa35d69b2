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

pub use self::witness::ALLOWANCE;
use crate::finding::Signature;
use crate::judge::judge_one;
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
    let failure = Failure { attempt: in_the_library(lab, &failure)?.unwrap_or(failure.attempt), ..failure };
    match &failure.program {
        Some(program) => program::triage(lab, program, &failure, known),
        None => source::triage(lab, failure, known),
    }
}

/// The same failure in the linked shaderc, if it is one of glslang or glslc as a command. The library
/// compiles many times as fast, and its crashes have frames.
fn in_the_library(
    lab: &Lab,
    Failure { case, attempt, verdict, .. }: &Failure,
) -> Result<Option<Attempt>, Error> {
    let library = lab.targets().iter().map(|info| &info.id).find(|id| id.family() == "shaderc");
    let is_command = attempt.target.lineage() == "glslang" && attempt.target.family() != "shaderc";
    let (Route::Glsl { optimisation, .. }, Some(library), true) = (&attempt.route, library, is_command)
    else {
        return Ok(None);
    };
    let route = Route::Glsl { front_end: library.clone(), optimisation: *optimisation, driver: None };
    let there = lab.attempt(&route, case)?;
    let [said, said_there] =
        [attempt, &there].map(|attempt| signature::of_attempt(attempt).map(|it| it.detail));
    Ok((judge_one(case, &there) == *verdict && (said.is_none() || said == said_there)).then_some(there))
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
