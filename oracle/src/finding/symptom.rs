//! Whether two failures look the same. Triage, both reducers, `replay` and the fuzzer all ask here.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use warpsmith_gen::Case;
use warpsmith_targets::worker::frames::{self, Frame};

use crate::diagnostic::{Severity, normalise};
use crate::judge::judge_one;
use crate::{Attempt, Diagnostic, Outcome, Verdict};

const MOST_FRAMES: usize = 3;

/// The most characters of a message that go into a title.
const QUOTED: usize = 100;

/// What can be seen of a failure without another compile. It holds nothing of the kernel's own names
/// and numbers, of the stage, or of how the compiler's binary is named or stripped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symptom {
    /// How it ended, and its last words or its place if it has either.
    Crash {
        cause: String,
        words: Option<String>,
    },
    Hang,
    /// The first error, and the rule that it is about.
    Refusal {
        words: String,
        rule: Option<String>,
    },
    /// The diagnostic or refusal that this rule demands is missing.
    Silence(String),
    InvalidSpirv(String),
    /// The kind of the first report.
    Undefined(String),
    /// It ran. Only experiments tell one wrong value from another.
    Values,
}

/// What a compiler said or where it died, for an id and for a title.
struct Said {
    words: String,
    /// As release 0.1 put it.
    former_words: String,
    summary: String,
}

impl Symptom {
    /// `None` if the case was only compiled, or not tried.
    pub fn of(case: &Case, attempt: &Attempt) -> Option<Symptom> {
        if let Some(report) = attempt.undefined.first() {
            return Some(Symptom::Undefined(normalise(report.split(", line").next().unwrap_or(report))));
        }
        if let Some(label) =
            case.launch.label.as_ref().filter(|_| judge_one(case, attempt) == Verdict::AcceptsInvalid)
        {
            return Some(Symptom::Silence(label.rule.clone()));
        }
        let words = Symptom::words_of(attempt);
        Some(match &attempt.outcome {
            Outcome::Crashed { cause, .. } => Symptom::Crash { cause: normalise(first_line(cause)), words },
            Outcome::TimedOut { .. } => Symptom::Hang,
            Outcome::Rejected { .. } => Symptom::Refusal {
                words: words?,
                rule: first_error(attempt).and_then(|error| error.rule.clone()),
            },
            Outcome::InvalidSpirv { .. } => Symptom::InvalidSpirv(words?),
            Outcome::Ran(_) => Symptom::Values,
            Outcome::Accepted | Outcome::Unsupported { .. } => return None,
        })
    }

    /// What tells its fault from others of its verdict and target, if anything does.
    pub fn words(&self) -> Option<&str> {
        match self {
            Symptom::Crash { words, .. } => words.as_deref(),
            Symptom::Refusal { words, .. }
            | Symptom::Silence(words)
            | Symptom::InvalidSpirv(words)
            | Symptom::Undefined(words) => Some(words),
            Symptom::Hang | Symptom::Values => None,
        }
    }

    /// Whether they are the same but for what differs between versions of a compiler: the place of a
    /// crash, and the wording of a rule.
    pub fn is_same_in_another_version(&self, other: &Symptom) -> bool {
        match (self, other) {
            (Symptom::Crash { cause, .. }, Symptom::Crash { cause: other, .. }) => cause == other,
            (Symptom::Refusal { rule: Some(rule), .. }, Symptom::Refusal { rule: Some(other), .. }) => {
                rule == other
            }
            (Symptom::Refusal { words, .. }, Symptom::Refusal { words: other, .. }) => words == other,
            _ => self == other,
        }
    }

    /// The [words](Symptom::words) of a crash, a refusal or an invalid module.
    pub(crate) fn words_of(attempt: &Attempt) -> Option<String> {
        said(attempt).map(|said| said.words)
    }

    /// The same for a title: `SIGSEGV in llvm::Value::getName`.
    pub(crate) fn summary_of(attempt: &Attempt) -> Option<String> {
        said(attempt).map(|said| said.summary)
    }

    pub(crate) fn former_words_of(attempt: &Attempt) -> Option<String> {
        said(attempt).map(|said| said.former_words)
    }
}

pub(crate) fn first_error(attempt: &Attempt) -> Option<&Diagnostic> {
    attempt.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)
}

/// At most so many characters of a text, cut between words.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let text = text.trim();
    let Some((end, _)) = text.char_indices().nth(most) else { return text.into() };
    format!("{} …", text[..end].rsplit_once(' ').map_or(&text[..end], |(whole, _)| whole.trim_end()))
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn said(attempt: &Attempt) -> Option<Said> {
    match &attempt.outcome {
        Outcome::Crashed { cause, .. }
            if (cause == "SIGABRT" || cause.starts_with("exit status"))
                && let Some(words) = last_words(&attempt.log) =>
        {
            Some(words)
        }
        Outcome::Crashed { cause, frames, .. } if cause.starts_with("SIG") || cause == "stack overflow" => {
            place(cause, frames)
        }
        // One fault of Oclgrind's: it does not know the intrinsics that its own optimiser makes.
        Outcome::Crashed { cause, .. } if cause.contains(": llvm.") => {
            let words = cause.split(": llvm.").next().unwrap_or(cause);
            let words = format!("{words}: llvm");
            Some(Said {
                former_words: words.clone(),
                words,
                summary: format!("dies: {}", shortened(cause, QUOTED)),
            })
        }
        Outcome::Crashed { cause, .. } => Some(worded("dies", first_line(cause))),
        Outcome::Rejected { .. } => Some(worded("refuses valid code", complaint(attempt))),
        Outcome::InvalidSpirv { complaint } => Some(worded("makes invalid SPIR-V", first_line(complaint))),
        Outcome::Accepted | Outcome::Ran(_) | Outcome::TimedOut { .. } | Outcome::Unsupported { .. } => None,
    }
}

fn worded(verb: &str, message: &str) -> Said {
    let former_words = normalise(message);
    let words =
        missing_function(message).map_or(former_words.clone(), |name| format!("{former_words} ({name})"));
    Said { words, former_words, summary: format!("{verb}: {}", shortened(message, QUOTED)) }
}

/// The built-in that a message says is missing, without its types. Each is a fault of its own.
fn missing_function(message: &str) -> Option<&str> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let after = r#"(?:Symbols not found|[Uu]ndefined (?:external function|symbol|reference to)|[Uu]nresolved extern(?:al)? (?:function|symbol|reference)|no matching function for call to|[Uu]nknown function|overloaded function|undeclared identifier|declaration of function)[ :\['"`]+(?:_Z(?<length>\d+))?(?<after>[A-Za-z_]\w*)"#;
        Regex::new(&format!(r"'(?<before>\w+)' *: *no matching overloaded|{after}"))
            .expect("the pattern is valid")
    });
    let found = NAMED.captures(message)?;
    let name = found.name("before").or(found.name("after"))?.as_str();
    let length = found.name("length").and_then(|length| length.as_str().parse().ok());
    let name = length.and_then(|length: usize| name.get(..length)).unwrap_or(name);
    // The generator's own names are a letter and a number.
    let is_generated = name.len() > 1 && name.chars().skip(1).all(|c| c.is_ascii_digit());
    (!is_generated).then_some(name)
}

fn complaint(attempt: &Attempt) -> &str {
    let lines = || attempt.log.lines().filter(|line| !line.trim().is_empty());
    let unread = || lines().find(|line| line.to_lowercase().contains("error")).or(lines().next_back());
    let message =
        first_error(attempt).map(|error| error.message.as_str()).or_else(unread).unwrap_or("no message");
    // naga wraps its complaint in where it was, and follows it with what it was about.
    let complaint = message.rsplit(" is invalid: ").next().unwrap_or(message);
    let complaint = complaint.split(" (of type").next().unwrap_or(complaint);
    // A linker lists every symbol that it misses.
    let first = complaint.split(',').next().filter(|_| complaint.contains("Symbols not found"));
    first.unwrap_or(complaint).trim_end_matches(" ]")
}

/// An exported function may be called from anywhere, so its callers count too, as far as the first
/// that is the compiler's own.
fn place(cause: &str, stack: &[String]) -> Option<Said> {
    stack.first().filter(|top| *top != frames::KERNEL_CODE)?;
    let all = stack.iter().map(|frame| Frame::read(frame)).collect_vec();
    let outside_libc = all.iter().position(|frame| !frame.is_in_libc()).unwrap_or(0);
    let own = &all[outside_libc..];
    let words = if cause == "stack overflow" {
        own.iter().map(Frame::identity).sorted().dedup().take(MOST_FRAMES).join(" < ")
    } else {
        own.iter()
            .take_while_inclusive(|frame| !frame.is_private())
            .take(MOST_FRAMES)
            .map(Frame::identity)
            .join(" < ")
    };
    let former_words = all.iter().take(MOST_FRAMES).map(Frame::text).join(" < ");
    Some(Said { words, former_words, summary: format!("{cause} in {}", own[0].place()) })
}

/// A failed assertion or a panic, which says more than the frames of the `abort` after it. The
/// place of a panic is kept, since its message is often the library's own.
fn last_words(log: &str) -> Option<Said> {
    static FATAL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"panicked at .*?(?<place>[\w.]+\.rs:\d+)|(?:Assertion .* failed|LLVM ERROR: |UNREACHABLE|terminate called).*";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let found = FATAL.captures(log)?;
    let (words, summary) = match (found.name("place"), &found[0]) {
        (Some(place), _) => (format!("panic at {}", place.as_str()), format!("panics at {}", place.as_str())),
        (None, words) => {
            (words.replace(|c: char| c.is_ascii_digit(), ""), format!("aborts: {}", shortened(words, QUOTED)))
        }
    };
    Some(Said { former_words: words.clone(), words, summary })
}
