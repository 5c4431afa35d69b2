//! Users' and drivers' bytes as text in C, Markdown and the shell, where they must mean nothing.

use std::fmt::Write;

use itertools::Itertools;

/// Bytes that are not UTF-8, and control characters but newline and tab, become `\xNN`.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().replace("\r\n", "\n").chars() {
            match c {
                '\n' | '\t' => text.push(c),
                _ if c.is_control() => _ = write!(text, "\\x{:02x}", u32::from(c)),
                _ => text.push(c),
            }
        }
        _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}

pub fn one_line(text: &str) -> String {
    printable(text.as_bytes()).split(['\n', '\t']).filter(|part| !part.is_empty()).join(" ")
}

/// The first `limit` lines, each cut short if it is long, and a count of the rest.
pub fn excerpt(text: &str, limit: usize) -> String {
    const WIDEST: usize = 400;
    let cut = |line: &str| match line.char_indices().nth(WIDEST) {
        Some((at, _)) => format!("{}…", &line[..at]),
        None => line.to_owned(),
    };
    let rest = text.lines().count().saturating_sub(limit);
    text.lines().take(limit).map(cut).chain((rest > 0).then(|| format!("… {rest} more lines"))).join("\n")
}

/// Joins words into lines of at most about `width` bytes.
pub fn wrap(words: impl IntoIterator<Item = impl AsRef<str>>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.as_ref().len() < width => line.extend([" ", word.as_ref()]),
            _ => lines.push(word.as_ref().into()),
        }
    }
    lines
}

/// A C string literal, all ASCII and free of trigraphs.
pub fn c_string(bytes: impl AsRef<[u8]>) -> String {
    let mut literal = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b'?' if literal.ends_with('?') => literal.push_str("\\?"),
            b'"' | b'\\' | b'\n' | b'\t' | b'\r' => _ = write!(literal, "{}", byte.escape_ascii()),
            b' '..=b'~' => literal.push(byte.into()),
            // A hex escape would swallow the digits after it.
            _ => _ = write!(literal, "\\{byte:03o}"),
        }
    }
    literal + "\""
}

/// One line for a C comment, which it can neither end, nest nor splice to the next.
pub fn c_comment(text: &str) -> String {
    one_line(text).replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?").replace("??", "? ?")
}

/// One word for a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./=:+,@".contains(c);
    if !text.is_empty() && text.chars().all(plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\0', "").replace('\'', r"'\''"))
}

/// One line of Markdown prose.
pub fn markdown(text: &str) -> String {
    let chars: Vec<char> = one_line(text).chars().collect();
    let in_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        if "\\`*[]<>|&~$#".contains(c) || c == '_' && !(in_word(at.wrapping_sub(1)) && in_word(at + 1)) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

pub fn code_span(text: &str) -> String {
    let (text, ticks) = (one_line(text), backticks_around(text, 1));
    let space = if text.contains('`') { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

pub fn code_block(language: &str, text: &str) -> String {
    let fence = backticks_around(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

fn backticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    /// The text that a Markdown reader shows, or nothing if it finds markup other than code.
    fn shown(markdown: &str) -> Option<String> {
        use pulldown_cmark::Tag::{CodeBlock, Paragraph};
        let events = Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH);
        events
            .map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                Event::Start(Paragraph | CodeBlock(_)) | Event::End(_) => Some(String::new()),
                _ => None,
            })
            .collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn markdown_shows_what_it_was_given(text in r"[a_`*<>\[\]()!&;$~|#\\]{1,20}") {
            prop_assert_eq!(shown(&markdown(&text)), Some(text.clone()));
            prop_assert_eq!(shown(&format!("x {}", code_span(&text))), Some(format!("x {text}")));
            prop_assert_eq!(shown(&code_block("c", &text)), Some(format!("{text}\n")));
        }

        #[test]
        fn a_comment_stays_one(text in r"[*/?\\\n]{1,12}") {
            let comment = c_comment(&text);
            prop_assert!(["*/", "/*", "??", "\n"].iter().all(|bad| !comment.contains(bad)), "{}", comment);
        }
    }

    #[test]
    fn stray_bytes_are_spelled_out() {
        assert_eq!(printable(b"caf\xe9 \xc3\xa9\x1b\r\n"), "caf\\xe9 é\\x1b\n");
        assert_eq!(c_string(b"???/\xe91\"\0"), r#""?\?\?/\3511\"\000""#);
    }
}
