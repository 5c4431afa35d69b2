//! Compilers' messages, read into one form.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Counted from 1.
    pub line: Option<u32>,
    pub message: String,
    /// The rule that the message is about, such as `missing-type`, where it is recognised.
    pub rule: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// Finds the messages in a build log.
pub fn parse(log: &str) -> Vec<Diagnostic> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(?:.*?:([0-9]+):(?:[0-9]+:)? )?(?:fatal )?(error|warning|note): (?:\S*?:([0-9]+):(?:[0-9]+:)? )?(.*)")
            .expect("the pattern is valid")
    });
    let read = |line| {
        let found = LINE.captures(line)?;
        let severity = match found[2].to_ascii_lowercase().as_str() {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            _ => Severity::Note,
        };
        let line = found.get(1).or(found.get(3)).and_then(|line| line.as_str().parse().ok());
        Some(Diagnostic { severity, line, message: found[4].trim().into(), rule: None })
    };
    log.lines().filter_map(read).collect()
}

/// A message without its names, numbers and paths, fit for a signature.
pub fn normalise(message: &str) -> String {
    static PARTICULAR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*"|\S*/\S+|\b[0-9]\w*"#).expect("the pattern is valid"));
    PARTICULAR.replace_all(message.trim(), "_").into()
}
