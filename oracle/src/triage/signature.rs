//! What tells one fault from another where the target says something: the top frames of a crash, or
//! the message without its names and numbers. Other faults are told apart by their reduced case.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::diagnostic::{Severity, normalise};
use crate::{Attempt, Outcome};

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
        Outcome::Crashed { cause, .. }
            if (cause == "SIGABRT" || cause.starts_with("exit status"))
                && let Some(words) = last_words(&attempt.log) =>
        {
            Some(words)
        }
        Outcome::Crashed { cause, frames, .. } if cause.starts_with("SIG") || cause == "stack overflow" => {
            let top = frames.first().filter(|top| !top.starts_with('<'))?;
            let place =
                top.trim_start_matches("(anonymous namespace)::").split([' ', '+']).next().unwrap_or(top);
            Some(Symptom {
                detail: frames.iter().take(FRAMES).join(" < "),
                summary: format!("{cause} in {place}"),
            })
        }
        // One fault of Oclgrind's: it does not know the intrinsics that its own optimiser makes.
        Outcome::Crashed { cause, .. } if let Some((words, _)) = cause.split_once(": llvm.") => {
            Some(Symptom { detail: format!("{words}: llvm"), summary: format!("dies: {cause}") })
        }
        Outcome::Crashed { cause, .. } => worded("dies", cause.lines().next().unwrap_or_default()),
        Outcome::Rejected { .. } => {
            let error = attempt.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            let lines = || attempt.log.lines().filter(|line| !line.trim().is_empty());
            let unread =
                || lines().find(|line| line.to_lowercase().contains("error")).or(lines().next_back());
            let message = error.map(|error| error.message.as_str()).or_else(unread).unwrap_or("no message");
            // naga wraps its complaint in where it was, and follows it with what it was about.
            let complaint = message.rsplit(" is invalid: ").next().unwrap_or(message);
            let complaint = complaint.split(" (of type").next().unwrap_or(complaint);
            // A linker lists every symbol that it misses, and each is a fault of its own.
            worded(
                "refuses valid code",
                complaint
                    .split_inclusive(',')
                    .next()
                    .filter(|_| complaint.contains("Symbols not found"))
                    .map_or(complaint, |first| first.trim_end_matches(','))
                    .trim_end_matches(" ]"),
            )
        }
        Outcome::InvalidSpirv { complaint } => {
            worded("makes invalid SPIR-V", complaint.lines().next().unwrap_or_default())
        }
        Outcome::Accepted | Outcome::Ran(_) | Outcome::TimedOut { .. } | Outcome::Unsupported { .. } => None,
    }
}

/// A failed assertion or a panic, which says more than the frames of the `abort` after it. The
/// place of a panic is kept, since its message is often the library's own.
fn last_words(log: &str) -> Option<Symptom> {
    static FATAL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"panicked at .*?(?<place>[\w.]+\.rs:\d+)|(?:Assertion .* failed|LLVM ERROR: |UNREACHABLE|terminate called).*";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let found = FATAL.captures(log)?;
    Some(match (found.name("place"), &found[0]) {
        (Some(place), _) => Symptom {
            detail: format!("panic at {}", place.as_str()),
            summary: format!("panics at {}", place.as_str()),
        },
        (None, words) => Symptom {
            detail: words.replace(|c: char| c.is_ascii_digit(), ""),
            summary: format!("aborts: {words:.QUOTED$}"),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abort_is_known_by_its_last_words() {
        let detail = |log| last_words(log).map(|symptom| symptom.detail);
        let panic = "thread '<unnamed>' panicked at 'called `Option::unwrap()` on a `None` value', ../core/program.rs:588:14";
        assert_eq!(detail(panic).unwrap(), "panic at program.rs:588");
        assert_eq!(detail("LLVM ERROR: Cannot select: t17"), detail("LLVM ERROR: Cannot select: t204"));
        assert_ne!(detail("Assertion `a' failed."), detail("Assertion `b' failed."));
        assert_eq!(detail("2 warnings generated."), None);
    }
}
