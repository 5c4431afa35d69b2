//! Variants: a kernel with several changes, none of which alters its results. The changes do not touch
//! each other, so any of them can be left out.

use std::ops::Range;

use arbitrary::Unstructured;
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::{Claim, Dice, Mutation, Mutator, Parent, add_identity, dead_code, outline, rule, unroll};
use crate::Case;
use crate::case::{Demand, Label, Origin};

const MUTATORS: [&Mutator; 4] =
    [&dead_code::MUTATOR, &add_identity::MUTATOR, &outline::MUTATOR, &unroll::MUTATOR];
const MOST_CHANGES: usize = 12;
/// Of an edit's text, in a description.
const SHOWN_BYTES: usize = 160;

#[derive(Clone, Debug)]
pub struct Change {
    kind: &'static str,
    /// The bytes that no other change may touch.
    extent: Option<Range<usize>>,
    edits: Vec<(Range<usize>, BString)>,
    option: &'static str,
}

impl Change {
    /// A mutator's name, or `option`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// Counted from 1, in the source that it was drawn for.
    pub fn line(&self, source: &[u8]) -> Option<u32> {
        Some(source[..self.extent.as_ref()?.start].find_iter("\n").count() as u32 + 1)
    }

    /// The changed code, or the option.
    pub fn text(&self, source: &[u8]) -> String {
        let Some(extent) = &self.extent else { return self.option.into() };
        let mut mutation = Mutation::new(rule::SAME_RESULTS, Claim::SameResults);
        mutation.edits.extend(self.edits.iter().filter(|(span, _)| span.start >= extent.start).cloned());
        let edited = mutation.apply(&source[..extent.end]).0;
        let text = edited[extent.start..].to_str_lossy().split_whitespace().join(" ");
        let shown = text.floor_char_boundary(SHOWN_BYTES);
        format!("{}{}", &text[..shown], if shown < text.len() { "…" } else { "" })
    }
}

impl Parent<'_> {
    /// The changes of one variant. There are none where the source offers nothing that is certain.
    pub fn changes(&self, u: &mut Unstructured) -> Vec<Change> {
        Dice::over(u, |dice| {
            let wanted = 2 + dice.below(MOST_CHANGES - 1);
            let mut changes: Vec<Change> = Vec::new();
            for number in 0..4 * wanted {
                let apart = |new: &Change| {
                    let mut pairs =
                        changes.iter().filter_map(|old| old.extent.as_ref().zip(new.extent.as_ref()));
                    pairs.all(|(old, new)| old.end < new.start || new.end < old.start)
                };
                if changes.len() < wanted {
                    changes.extend(self.change(number, dice).filter(apart));
                }
            }
            // Unoptimised, a call to a plain `inline` function has nothing to link to.
            let option =
                self.language.usage().unoptimised.filter(|_| dice.one_in(4) && !self.mentions("inline"));
            changes.extend(option.map(|option| Change {
                kind: "option",
                extent: None,
                edits: Vec::new(),
                option,
            }));
            changes
        })
    }

    fn change(&self, number: usize, dice: &mut Dice) -> Option<Change> {
        let mutator = dice.weighted(&MUTATORS.map(|mutator| (mutator.weight, mutator)));
        let Mutation { mut edits, .. } = (mutator.propose)(self, dice)?;
        if !(self.vocabulary().is_recent)(self)
            || !edits.iter().all(|(span, _)| self.is_certain(span.clone()))
        {
            return None;
        }
        let (prefix, own_prefix) = (self.fresh(""), self.fresh(&format!("{number}_")));
        edits.iter_mut().for_each(|(_, text)| *text = text.replace(&prefix, &own_prefix).into());
        // A new function goes before the first edit, where others may go too.
        let start = edits.first()?.0.start;
        let extent = start..edits.iter().map(|(span, _)| span.end).max()?;
        Some(Change { kind: mutator.name, extent: Some(extent), edits, option: "" })
    }
}

/// The case that the changes were drawn for, with them. It is labelled valid, as the case must be.
pub fn variant(case: &Case, changes: &[Change]) -> Case {
    let mut mutation = Mutation::new(rule::SAME_RESULTS, Claim::SameResults);
    mutation.edits.extend(changes.iter().flat_map(|change| change.edits.clone()));
    let mut launch = case.launch.clone();
    let options = changes.iter().map(|change| change.option).filter(|option| !option.is_empty());
    launch.options = [case.launch.options.as_str()].into_iter().chain(options).join(" ").trim().into();
    launch.label = Some(Label {
        rule: rule::SAME_RESULTS.name.into(),
        demands: Demand::MustAccept,
        line: changes.iter().find_map(|change| change.line(&case.source)),
        mutator: Some("variant".into()),
        clause: None,
    });
    Case { language: case.language, source: mutation.apply(&case.source).0, launch, origin: Origin::Mutant }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes_of_seed;
    use crate::source::mutate::testing::opencl;
    use crate::source::syntax::Tree;

    #[test]
    fn any_subset_of_a_variants_changes_parses_and_names_nothing_twice() {
        let case = opencl(
            "kernel void k(global int *o, int n) {\nint s = n * 3 + 1;\nfor (int i = 0; i < n; i++) s += o[i] ^ i;\no[n - 1] = s;\n}",
        );
        let (parent, mut kinds) = (Parent::of(&case), Vec::new());
        for seed in 0..40 {
            let changes = parent.changes(&mut Unstructured::new(&bytes_of_seed(seed)));
            kinds.extend(changes.iter().map(Change::kind));
            for subset in [changes.clone(), changes.iter().step_by(2).cloned().collect()] {
                let made = variant(&case, &subset);
                assert!(Tree::of(&made).is_certain(0..made.source.len()), "{}", made.source);
                let functions =
                    made.source.split_str("_part(int").map(|before| before.rsplit_str(" ").next());
                assert!(functions.into_iter().all_unique(), "{}", made.source);
            }
            assert!(changes.iter().all(|change| !change.text(&case.source).is_empty()));
        }
        assert_eq!(
            kinds.into_iter().sorted().dedup().collect_vec(),
            ["add-identity", "dead-code", "option", "outline", "unroll"]
        );
    }
}
