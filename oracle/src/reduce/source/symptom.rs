//! What a failure looks like, in as much detail as tells it from another fault of the same target.

use std::sync::LazyLock;

use regex::Regex;
use warpsmith_gen::Case;

use crate::diagnostic::{Severity, normalise};
use crate::judge::judge_one;
use crate::{Attempt, Diagnostic, Outcome, Verdict};

const FRAMES_COMPARED: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// The cause and the top frames. The stage may change, as PoCL's does when the launch goes.
    Crash(String, Vec<String>),
    Hang,
    /// The first error.
    Refusal(String),
    /// A demanded diagnostic or refusal is missing.
    Silence,
    InvalidSpirv(String),
    /// The kind of the first report.
    Undefined(String),
    /// It ran. Whether the values are wrong is for other targets to say.
    Values,
}

impl Symptom {
    pub fn of(case: &Case, attempt: &Attempt) -> Option<Symptom> {
        if let Some(report) = attempt.undefined.first() {
            return Some(Symptom::Undefined(normalise(report.split(", line").next().unwrap_or(report))));
        }
        if judge_one(case, attempt) == Verdict::AcceptsInvalid {
            return Some(Symptom::Silence);
        }
        Some(match &attempt.outcome {
            Outcome::Crashed { cause, frames, .. } => {
                Symptom::Crash(normalise(cause), frames.iter().take(FRAMES_COMPARED).cloned().collect())
            }
            Outcome::TimedOut { .. } => Symptom::Hang,
            Outcome::Rejected { .. } => {
                Symptom::Refusal(errors(attempt).next().map_or_else(|| last_words(attempt), gist))
            }
            Outcome::InvalidSpirv { complaint } => {
                Symptom::InvalidSpirv(normalise(complaint.lines().next().unwrap_or_default()))
            }
            Outcome::Ran(_) => Symptom::Values,
            Outcome::Accepted | Outcome::Unsupported { .. } => return None,
        })
    }
}

pub fn errors(attempt: &Attempt) -> impl Iterator<Item = &Diagnostic> {
    attempt.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
}

/// A message with its names, which tie it to one place in the user's kernel, unless it also holds a
/// position or an id that every edit would change.
pub fn gist(diagnostic: &Diagnostic) -> String {
    static UNSTABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[:%\[][0-9]").expect("the pattern is valid"));
    let message = &diagnostic.message;
    if UNSTABLE.is_match(message) { normalise(message) } else { message.clone() }
}

/// For a log in which no message was recognised.
fn last_words(attempt: &Attempt) -> String {
    let mut lines = attempt.log.lines();
    normalise(
        lines
            .clone()
            .find(|line| line.to_lowercase().contains("error"))
            .or(lines.next_back())
            .unwrap_or_default(),
    )
}
