//! `unroll`: writes a loop's body out twice. Only variants use it.

use itertools::Itertools;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::{Kind, Role};

pub(super) const MUTATOR: Mutator =
    Mutator { name: "unroll", summary: "Writes a loop's body out twice", weight: 2, propose };

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let node = dice.choose(parent.all(Kind::Loop).filter(|node| node.word() != "do"))?;
    let (condition, body) = (node.child(Role::Condition)?, node.child(Role::Body)?);
    // After a `continue`, work-items could meet the two copies of one barrier.
    let is_copyable = !body.subtree().any(|part| matches!(part.kind(), Kind::Labelled | Kind::Case))
        && !body
            .tokens()
            .iter()
            .any(|token| ["continue", "static", "goto", "__shared__"].contains(&token.str()));
    if !is_copyable || !body.is_whole() || parent.has_directive(node.span()) {
        return None;
    }
    let text = |tokens: &[crate::source::syntax::Token]| tokens.iter().map(|token| token.str()).join(" ");
    let step = parent
        .tree
        .tokens()
        .get(condition.token_range().end + 1..body.token_range().start - 1)
        .unwrap_or_default();
    let again = format!(
        " }} {}; if (!({})) break; {{ {} }} }}",
        text(step),
        text(condition.tokens()),
        text(body.tokens())
    );
    Some(
        Mutation::new(rule::SAME_RESULTS, Claim::SameResults)
            .insert(body.span().start, "{ { ")
            .insert(body.span().end, again),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{makes, opencl, outcomes};

    #[test]
    fn the_step_and_the_test_come_between_the_copies() {
        let case = opencl("void f(int s, int n) { for (int i = 0; i < n; i++) s += i; while (n) { n--; } }");
        makes(
            &case,
            &MUTATOR,
            &[
                "{ { s += i; } i ++; if (!(i < n)) break; { s += i ; } }",
                "{ { { n--; } } ; if (!(( n ))) break; { { n -- ; } } }",
            ],
        );
        assert!(outcomes(&opencl("void f(int n) { while (n--) { if (n) continue; } }"), &MUTATOR).is_empty());
    }
}
