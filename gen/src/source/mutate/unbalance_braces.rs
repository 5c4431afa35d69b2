//! `unbalance-braces`: adds, drops or moves one of `{} () []`, anywhere in the source.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::{Token, first_unbalanced};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "unbalance-braces",
    summary: "Adds, drops or moves a brace, parenthesis or bracket",
    weight: 4,
    propose,
};

const DELIMITERS: [&str; 6] = ["}", "{", ")", "(", "]", "["];

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let delimiters = parent.written.iter().enumerate().filter(|(_, token)| DELIMITERS.contains(&token.str()));
    let (at, chosen) = dice.choose(delimiters)?;
    let mutation = Mutation::new(rule::UNBALANCED, Claim::Suspect(&[]));
    let (mut mutation, other) = match dice.below(4) {
        0 => (mutation.insert(chosen.span.end, chosen.str()), chosen),
        1 => (mutation.replace(chosen.span.clone(), gap(parent, chosen)), chosen),
        2 => {
            let other = dice.choose(parent.written.iter().filter(|token| !token.is("#")))?;
            (mutation.insert(other.span.end, dice.pick(&DELIMITERS)), other)
        }
        _ => {
            let near = &parent.written[at.saturating_sub(8)..parent.written.len().min(at + 9)];
            let other = dice.choose(
                near.iter().filter(|token| token.text != chosen.text && token.span.end != chosen.span.start),
            )?;
            (
                mutation
                    .insert(other.span.end, chosen.str())
                    .replace(chosen.span.clone(), gap(parent, chosen)),
                other,
            )
        }
    };
    // In a macro, a directive or an inactive group, it depends on how the text is used.
    if !(parent.is_plain(chosen) && parent.is_plain(other))
        || first_unbalanced(parent.tree.tokens()).is_some()
    {
        mutation.claim = Claim::Unsure;
    }
    Some(mutation)
}

/// What takes the place of a dropped token, so that its neighbours do not join.
fn gap(parent: &Parent, token: &Token) -> &'static str {
    let is_blank = |at: usize| {
        parent.case.source.get(at).is_none_or(|byte| byte.is_ascii_whitespace() || b";,".contains(byte))
    };
    if is_blank(token.span.start.wrapping_sub(1)) || is_blank(token.span.end) { "" } else { " " }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{makes, opencl, outcomes};

    #[test]
    fn delimiters_are_added_dropped_and_moved() {
        makes(
            &opencl("void f() { g(1); }"),
            &MUTATOR,
            &[
                "MustDiagnose unbalanced-delimiter: void f() { g(1); }}",
                "MustDiagnose unbalanced-delimiter: void f() { g(1; }",
                "MustDiagnose unbalanced-delimiter: void f() { g(1; })",
            ],
        );
    }

    #[test]
    fn a_change_in_a_macro_or_an_inactive_group_is_unknown() {
        let tail = "\nvoid f() {}";
        for head in ["#define M (1)", "#if 0\n{ a[1]; }\n#endif"] {
            let made = outcomes(&opencl(&format!("{head}{tail}")), &MUTATOR);
            let (changed, kept): (Vec<_>, Vec<_>) = made.iter().partition(|outcome| outcome.ends_with(tail));
            assert!(
                !changed.is_empty() && changed.iter().all(|outcome| outcome.starts_with("Unknown")),
                "{changed:?}"
            );
            assert!(kept.iter().any(|outcome| outcome.starts_with("MustDiagnose")));
        }
    }

    #[test]
    fn a_repair_is_not_called_invalid() {
        let made = outcomes(&opencl("void f() {} }"), &MUTATOR);
        assert!(made.iter().all(|outcome| outcome.starts_with("Unknown")), "{made:?}");
    }
}
