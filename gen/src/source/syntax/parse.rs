//! Runs tree-sitter, and copies its tree into a flat list in pre-order.

use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::kind::{Kind, Role};
use super::lexer::Token;
use super::plain_c::PlainC;
use crate::Language;

/// Recovery from errors can take quadratic time, so it gets only this many of the parser's
/// progress reports, which come every hundred steps.
const REPORTS_IN_ERROR: usize = 200;

pub(super) struct Entry {
    pub kind: Kind,
    pub role: Role,
    /// Whether there is a syntax error within it.
    pub broken: bool,
    pub parent: usize,
    /// The position after its last descendant.
    pub end: usize,
    pub tokens: Range<usize>,
}

/// The root comes first. It has no children where the parser gave up.
pub(super) fn parse(tokens: &[Token], language: Language) -> Vec<Entry> {
    let plain = PlainC::of(tokens, language);
    let tree = run_parser(plain.text.as_bytes()).filter(|tree| !tree.root_node().is_error());
    let broken = tree.as_ref().is_none_or(|tree| tree.root_node().has_error());
    let root =
        Entry { kind: Kind::Root, role: Role::Other, broken, parent: 0, end: 1, tokens: 0..tokens.len() };
    let mut entries = vec![root];
    let Some(tree) = tree else { return entries };

    let (mut cursor, mut parent) = (tree.walk(), 0);
    let mut more = cursor.goto_first_child();
    while more {
        let node = cursor.node();
        let covered = if node.is_named() { plain.tokens(node.byte_range()) } else { 0..0 };
        if !covered.is_empty() {
            let kind = match Kind::of(node.kind()) {
                Kind::Literal if tokens[covered.start].is_word() => Kind::Identifier,
                kind => kind,
            };
            let (role, at) = (Role::of(cursor.field_name()), entries.len());
            entries.push(Entry {
                kind,
                role,
                broken: node.has_error(),
                parent,
                end: at + 1,
                tokens: covered,
            });
            if cursor.goto_first_child() {
                parent = at;
                continue;
            }
        }
        while more && !cursor.goto_next_sibling() {
            entries[parent].end = entries.len();
            more = parent != 0 && cursor.goto_parent();
            parent = entries[parent].parent;
        }
    }
    entries
}

fn run_parser(text: &[u8]) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_c::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
    let mut reports_in_error = 0;
    let mut progress = |state: &ParseState| {
        reports_in_error += usize::from(state.has_error());
        if reports_in_error > REPORTS_IN_ERROR { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
}
