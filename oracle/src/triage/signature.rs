//! What tells one fault from another where the target says something: the top frames of a crash, or
//! the message without its names and numbers. Other faults are told apart by their reduced case.

use itertools::Itertools;

use crate::diagnostic::{Severity, normalise};
use crate::{Attempt, Outcome, TargetId};

const FRAMES: usize = 3;

/// The most characters of a message that go into a title.
const QUOTED: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Symptom {
    /// For [`Signature::detail`](crate::finding::Signature).
    pub detail: String,
    /// For [`Finding::summary`](crate::Finding).
    pub summary: String,
}

/// `None` for a wrong value, a hang, and a crash in the kernel's own code.
pub(crate) fn of_attempt(attempt: &Attempt) -> Option<Symptom> {
    let worded = |verb, words: &str| {
        Some(Symptom { detail: normalise(words), summary: format!("{verb}: {:.QUOTED$}", words.trim()) })
    };
    match &attempt.outcome {
        Outcome::Crashed { cause, frames, .. } if cause.starts_with("SIG") || cause == "stack overflow" => {
            let top = frames.first().filter(|top| !top.starts_with('<'))?;
            let place = top.split([' ', '+']).next().unwrap_or(top);
            Some(Symptom {
                detail: frames.iter().take(FRAMES).join(" < "),
                summary: format!("{cause} in {place}"),
            })
        }
        Outcome::Crashed { cause, .. } => worded("dies", cause.lines().next().unwrap_or_default()),
        Outcome::Rejected { .. } => {
            let error = attempt.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            let lines = || attempt.log.lines().filter(|line| !line.trim().is_empty());
            let unread =
                || lines().find(|line| line.to_lowercase().contains("error")).or(lines().next_back());
            worded(
                "refuses valid code",
                error.map(|error| error.message.as_str()).or_else(unread).unwrap_or("no message"),
            )
        }
        Outcome::InvalidSpirv { complaint } => {
            worded("makes invalid SPIR-V", complaint.lines().next().unwrap_or_default())
        }
        Outcome::Accepted | Outcome::Ran(_) | Outcome::TimedOut { .. } | Outcome::Unsupported { .. } => None,
    }
}

/// The code base that a target is a version of. glslc and shaderc are glslang with an optimiser.
pub(crate) fn lineage(target: &TargetId) -> &str {
    match target.family() {
        "glslc" | "shaderc" => "glslang",
        family => family,
    }
}
