//! What a mutator proposes: edits to the source, more options, and a claim about the result.

use std::ops::Range;

use bstr::BString;
use itertools::Itertools;

use super::rule::Rule;
use crate::{Feature, Requirements};

/// What a mutator says of its mutant, provided that every compiler reads the edited code as the
/// lab does.
#[derive(Clone, Copy)]
pub(crate) enum Claim {
    /// It breaks the rule, whatever the rest of the source is.
    Invalid,
    /// It is invalid if it can be shown to break the rule, or one of these.
    Suspect(&'static [Rule]),
    /// It is valid if its parent is, though it may compute something else.
    Builds,
    /// It is valid if its parent is, and computes the same.
    SameResults,
    /// The specification demands nothing.
    Open,
    /// The mutator cannot tell, and would rather propose another.
    Unsure,
}

pub(crate) struct Mutation {
    pub rule: Rule,
    pub claim: Claim,
    /// Spans that do not overlap, with their new text. The first gives the label's line.
    pub edits: Vec<(Range<usize>, BString)>,
    /// What follows the parent's options.
    pub options: String,
    /// What a target needs beyond the parent's requirements.
    pub needs: Requirements,
}

impl Mutation {
    pub fn new(rule: Rule, claim: Claim) -> Mutation {
        Mutation { rule, claim, edits: Vec::new(), options: String::new(), needs: Requirements::default() }
    }

    pub fn replace(mut self, span: Range<usize>, text: impl Into<BString>) -> Mutation {
        self.edits.push((span, text.into()));
        self
    }

    pub fn insert(self, offset: usize, text: impl Into<BString>) -> Mutation {
        self.replace(offset..offset, text)
    }

    pub fn option(mut self, option: &str) -> Mutation {
        self.options.extend([" ", option]);
        self
    }

    pub fn need(mut self, feature: Feature) -> Mutation {
        self.needs.features.insert(feature);
        self
    }

    /// The edited source, and the offset in it of the first edit's text.
    pub fn apply(&self, source: &[u8]) -> (BString, usize) {
        let (mut edited, mut copied, mut focus) = (BString::default(), 0, 0);
        // Of two insertions at one offset, the later in the list comes first: it is the preamble.
        for (at, (span, text)) in
            self.edits.iter().enumerate().rev().sorted_by_key(|(_, (span, _))| span.start)
        {
            edited.extend_from_slice(&source[copied..span.start.max(copied)]);
            if at == 0 {
                focus = edited.len() + text.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            }
            edited.extend_from_slice(text);
            copied = span.end.max(copied);
        }
        edited.extend_from_slice(&source[copied..]);
        (edited, focus)
    }
}
