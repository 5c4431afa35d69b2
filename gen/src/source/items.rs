//! The top-level items of a preprocessed source. They are found by their brackets alone, so syntax
//! that the parser does not know costs nothing.

use std::collections::HashSet;
use std::ops::Range;

use super::syntax::Token;
use crate::Language;

/// Words whose brackets hold no parameters.
const ATTRIBUTES: [&str; 5] = ["__attribute__", "layout", "__launch_bounds__", "__align__", "_Pragma"];

/// The ranges count tokens.
pub(crate) struct Item {
    pub tokens: Range<usize>,
    pub function: Option<Function>,
}

/// A definition. `parameters` is without its brackets, and `body` with them.
pub(crate) struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub parameters: Range<usize>,
    pub body: Range<usize>,
}

pub(crate) fn is_attribute(token: &Token) -> bool {
    ATTRIBUTES.contains(&token.str())
}

/// The position after the token at `at` or, if that opens a bracket, after its partner.
pub(crate) fn skip(tokens: &[Token], at: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(matches!(token.str(), "(" | "[" | "{"))
            - i32::from(matches!(token.str(), ")" | "]" | "}"));
        depth <= 0
    };
    tokens[at..].iter().position(closes).map_or(tokens.len(), |length| at + length + 1)
}

/// The runs between the separators that lie outside all brackets.
pub(crate) fn split<'t, 'a>(mut tokens: &'t [Token<'a>], separator: &str) -> Vec<&'t [Token<'a>]> {
    let (mut runs, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        if tokens[at].is(separator) {
            runs.push(&tokens[..at]);
            (tokens, at) = (&tokens[at + 1..], 0);
        } else {
            at = skip(tokens, at);
        }
    }
    runs.extend(Some(tokens).filter(|rest| !rest.is_empty()));
    runs
}

pub(crate) fn items(tokens: &[Token], language: Language) -> Vec<Item> {
    let (mut items, mut start, mut at) = (Vec::new(), 0, 0);
    // The last brackets that follow a name, unless an initialiser has begun.
    let (mut call, mut initialises): (Option<Range<usize>>, _) = (None, false);
    while at < tokens.len() {
        let opens_linkage = tokens[at].is("{") && at == start + 2 && tokens[start].is("extern");
        let end = if opens_linkage { at + 1 } else { skip(tokens, at) };
        let function = call.clone().filter(|_| tokens[at].is("{") && !initialises).map(|brackets| {
            let (name, entry) = (tokens[brackets.start - 1].str(), language.grammar().kernel);
            let marks = |token: &Token| token.str().trim_matches('_') == entry.trim_matches('_');
            let is_kernel = tokens[start..brackets.start].iter().any(marks);
            Function {
                name: name.into(),
                is_kernel,
                parameters: brackets.start + 1..brackets.end - 1,
                body: at..end,
            }
        });
        if function.is_some() || opens_linkage || matches!(tokens[at].str(), ";" | "}") {
            items.push(Item { tokens: start..end, function });
            (start, call, initialises) = (end, None, false);
        } else if tokens[at].is("(")
            && at > start
            && tokens[at - 1].is_word()
            && !is_attribute(&tokens[at - 1])
        {
            call = Some(at..end);
        }
        initialises |= tokens[at].is("=");
        at = end;
    }
    items
}

/// The kernel of this name, or else the only one.
pub(crate) fn kernel<'i>(items: &'i [Item], entry: Option<&str>) -> Option<&'i Function> {
    let kernels =
        items.iter().filter_map(|item| item.function.as_ref()).filter(|function| function.is_kernel);
    itertools::Itertools::exactly_one(kernels.filter(|kernel| entry.is_none_or(|entry| kernel.name == entry)))
        .ok()
}

/// A function, and all that it may call.
pub(crate) fn reached<'i>(tokens: &[Token], items: &'i [Item], from: &'i Function) -> Vec<&'i Function> {
    let mut others: Vec<_> = items.iter().filter_map(|item| item.function.as_ref()).collect();
    others.retain(|other| other.body != from.body);
    let (mut reached, mut at) = (vec![from], 0);
    while let Some(function) = reached.get(at) {
        let named: HashSet<&str> = tokens[function.body.clone()].iter().map(Token::str).collect();
        reached.extend(others.extract_if(.., |other| named.contains(other.name.as_str())));
        at += 1;
    }
    reached
}
