//! What is left of a message without the particulars of one kernel.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::pattern;

/// A message without its names, numbers and paths, fit for a signature. Quoted punctuation stays,
/// since `expected ')'` and `expected ';'` are different complaints.
pub fn normalise(message: &str) -> String {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r" \(aka '[^']*'\)| \(vector of [^)]*\)|; did you mean .*| \[-W[^\]]*\]|\.(?:v[0-9]+)?[if](?:8|16|32|64)",
        )
    });
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u:\B)'[^']*'|"[^"]*"|`[^`]*`"#));
    static PARTICULAR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?-u)[\w.:+~-]*(?:[/\\][\w.:+~-]+)+|[%@][\w.]+|\b_Z\w+|-?\b[0-9][\w.]*"));
    let message = ASIDE.replace_all(message, "");
    let unnamed = |quoted: &regex::Captures| {
        if quoted[0].contains(char::is_alphanumeric) { "_".to_owned() } else { quoted[0].to_owned() }
    };
    PARTICULAR.replace_all(&QUOTED.replace_all(&message, unnamed), "_").split_whitespace().join(" ")
}
