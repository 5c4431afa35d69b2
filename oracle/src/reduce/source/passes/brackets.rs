//! Follows brackets alone, which works on a source that does not parse.

use std::ops::Range;

use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Token, Tree, tokens};

use super::super::edit::Edit;

/// A bracket and its partner, by their bytes.
struct Pair {
    open: Range<usize>,
    close: Range<usize>,
}

/// A bracket without a partner is passed over.
fn find_pairs(tokens: &[Token]) -> Vec<Pair> {
    let (mut open, mut pairs) = ([const { Vec::new() }; 3], Vec::new());
    for token in tokens {
        if let Some(kind) = ["(", "[", "{"].iter().position(|text| token.is(text)) {
            open[kind].push(token.span.clone());
        } else if let Some(kind) = [")", "]", "}"].iter().position(|text| token.is(text)) {
            pairs.extend(open[kind].pop().map(|open| Pair { open, close: token.span.clone() }));
        }
    }
    pairs
}

/// Deletes a group, what is in it, or its brackets; the outermost first.
pub fn pairs(case: &Case) -> Vec<Edit> {
    let alternatives = |Pair { open, close }| {
        [
            Edit::delete(open.start..close.end),
            Edit::delete(open.end..close.start),
            Edit::delete(open).and(close, ""),
        ]
    };
    find_pairs(&tokens(&case.source)).into_iter().rev().flat_map(alternatives).collect()
}

/// Where there are syntax errors, stands in for deleting statements: deletes the runs of tokens that
/// end in `;` or `}` inside `depth` braces.
pub fn unparsed(case: &Case, depth: usize) -> Option<Vec<Edit>> {
    if !Tree::of(case).root().has_error() {
        return None;
    }
    let (mut level, mut start, mut runs) = (0, 0, Vec::new());
    for token in tokens(&case.source) {
        let is_own_brace = token.is("}") && level == depth && depth > 0;
        level = (level + usize::from(token.is("{"))).saturating_sub(token.is("}").into());
        if level == depth && !is_own_brace && (token.is(";") || token.is("}")) {
            runs.push(start..token.span.end);
            start = token.span.end;
        } else if level < depth || (level == depth && token.is("{")) {
            start = token.span.end;
        }
    }
    (!runs.is_empty() || depth == 0).then(|| runs.into_iter().rev().map(Edit::delete).collect())
}
