//! Include guards.

use warpsmith_gen::syntax::{self, Directive};

/// The macro that guards a header: the header is one group under `#ifndef` of it, and defines it first.
pub fn of(source: &[u8], directives: &[Directive]) -> Option<Vec<u8>> {
    let [opening, definition, .., closing] = directives else { return None };
    let words = opening.tokens.iter().filter(|token| !token.is("(") && !token.is(")"));
    let words: Vec<&[u8]> = words.map(|token| &token.text[..]).collect();
    let ([b"ifndef", name] | [b"if", b"!", b"defined", name]) = words[..] else { return None };
    let mut depth = 0;
    let is_one_group = directives[1..directives.len() - 1].iter().all(|directive| {
        let was = depth;
        depth += i32::from(opens_group(directive)) - i32::from(directive.name() == "endif");
        depth >= 0 && (was > 0 || !is_alternative(directive))
    });
    let outside = [&source[..opening.span.start], &source[closing.span.end..]];
    let is_whole = closing.name() == "endif" && outside.iter().all(|text| syntax::tokens(text).is_empty());
    let is_defined = definition.name() == "define" && subject(definition) == name;
    (is_one_group && is_whole && is_defined).then(|| name.to_vec())
}

/// The macro of a `#define` or an `#undef`.
pub fn subject<'a>(directive: &'a Directive) -> &'a [u8] {
    directive.tokens.get(1).map_or(&[], |token| &token.text[..])
}

pub fn opens_group(directive: &Directive) -> bool {
    matches!(directive.name(), "if" | "ifdef" | "ifndef")
}

pub fn is_alternative(directive: &Directive) -> bool {
    matches!(directive.name(), "else" | "elif")
}
