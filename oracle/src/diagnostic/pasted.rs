//! Takes off what a log picks up on its way from a customer: colours, quoting, Markdown tables,
//! and the escapes of a string literal or a web page.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use super::pattern;

pub fn undress(text: &str) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[mK]"));
    static QUOTING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?: *> ?)+"));
    let text = COLOUR.replace_all(text, "").replace("\r\n", "\n").replace('\r', "\n");
    let lines = text.lines().map(|line| QUOTING.replace(line, ""));
    let pieces = lines.flat_map(|line| cells(&line));
    pieces.map(|piece| plain_characters(&unescape(outside_code_span(&piece)))).join("\n")
}

/// The lines in the cells of a table's row; or else the line itself.
fn cells(line: &str) -> Vec<String> {
    static CELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\\.|`[^`]*`|[^|])+"));
    static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"<br ?/?>|</?(?:pre|code)>"));
    // Only a row may leave out its outer bars, and no compiler's message has a bar between spaces.
    let is_row = line.trim_start().starts_with('|') || line.contains(" | ");
    let cells =
        if is_row { CELL.find_iter(line).map(|cell| cell.as_str().trim()).collect() } else { vec![line] };
    cells.into_iter().flat_map(|cell| BREAK.split(cell)).map(|piece| piece.replace(r"\|", "|")).collect()
}

/// A message in backticks ends where they do, whatever prose follows.
fn outside_code_span(line: &str) -> String {
    static SPAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"`+([^`]*(?i-u:error|warning|note) ?:[^`]*)`+"));
    SPAN.replace_all(line, "\n$1\n").trim_start_matches('\n').into()
}

/// A whole log on one line, as JSON or a Python traceback shows it. A Windows path may hold `\n`
/// too, so that alone is no sign.
fn unescape(line: String) -> String {
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u:error|warning) ?: .*\\n"));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\\([nrt"'\\])"#));
    static WINDOWS_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:\b)[A-Za-z]:\\[^\\n]"));
    if !LITERAL.is_match(&line) || WINDOWS_PATH.is_match(&line) {
        return line;
    }
    let meaning = |escape: &Captures| match &escape[1] {
        "n" => "\n".to_owned(),
        "r" => String::new(),
        "t" => "\t".into(),
        itself => itself.into(),
    };
    ESCAPE.replace_all(&line, meaning).into()
}

fn plain_characters(text: &str) -> String {
    static DRESSED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"&(?:lt|gt|quot|#39|#x27|amp|nbsp);|[‘’“”\u{a0}]|\\[<>]"));
    let plain = |found: &Captures| match &found[0] {
        "&lt;" | r"\<" => "<",
        "&gt;" | r"\>" => ">",
        "&quot;" | "“" | "”" => "\"",
        "&#39;" | "&#x27;" | "‘" | "’" => "'",
        "&amp;" => "&",
        _ => " ",
    };
    DRESSED.replace_all(text, plain).into()
}
