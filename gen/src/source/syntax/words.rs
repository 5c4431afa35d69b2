//! The words that each language reserves.

use crate::{Language, Scalar};

/// Whether `word` qualifies a declaration: storage, address space, access, precision.
pub fn is_qualifier(language: Language, word: &str) -> bool {
    (language.grammar().is_qualifier)(word)
}

/// The keywords that the languages share with C, types and qualifiers apart.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "if" | "else"
            | "for"
            | "while"
            | "do"
            | "switch"
            | "case"
            | "default"
            | "break"
            | "continue"
            | "return"
            | "goto"
            | "sizeof"
            | "struct"
            | "union"
            | "enum"
            | "typedef"
    )
}

/// The component type and width of a built-in scalar or vector type.
pub fn vector(language: Language, word: &str) -> Option<(Scalar, u8)> {
    let stem = word.trim_end_matches(|last: char| last.is_ascii_digit());
    let width = match &word[stem.len()..] {
        "" => 1,
        digits => *language.facts().widths.iter().find(|width| width.to_string() == digits)?,
    };
    Some(((language.grammar().component)(stem, width)?, width))
}

/// Whether `word` is a built-in type, or part of one as `unsigned` is.
pub fn is_type(language: Language, word: &str) -> bool {
    word == "void" || vector(language, word).is_some() || (language.grammar().is_other_type)(word)
}
