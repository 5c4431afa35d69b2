//! The messages that a reduction must keep.

use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::{Severity, normalise};
use crate::{Attempt, Diagnostic};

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
