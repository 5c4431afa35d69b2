//! `change-arity`: gives a constructor, vector literal or call too few or too many arguments.

use itertools::Itertools;

use super::violation::arguments;
use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::{Kind, Node, Role};
use crate::{Part, Scalar};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "change-arity",
    summary: "Gives a constructor, vector literal or call too few or too many arguments",
    weight: 4,
    propose,
};

const MISCOUNTED: Claim = Claim::Suspect(&[rule::CALL_ARITY]);

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    match dice.below(6) {
        0 if parent.language.facts().has(Part::Matrix) => add_matrix(parent, dice),
        0 | 1 => add_vector(parent, dice),
        _ => edit_list(parent, dice),
    }
}

fn edit_list(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let is_site = |node: &Node| match node.kind() {
        Kind::Cast => {
            parent.grammar().vector_operators
                && parent.meaning.ty(*node).vector().is_some_and(|(_, width)| width > 1)
        }
        Kind::Call => {
            let is_own =
                node.child(Role::Operand).is_some_and(|callee| parent.meaning.symbol(callee).is_some());
            let makes_vectors = parent.grammar().constructors || !parent.grammar().vector_operators;
            is_own || (makes_vectors && parent.meaning.ty(*node).vector().is_some())
        }
        _ => false,
    };
    let list = arguments(dice.choose(parent.editable().filter(is_site))?)?;
    let mutation = Mutation::new(rule::CONSTRUCTOR_ARITY, MISCOUNTED);
    match list[..] {
        _ if !list.iter().all(|argument| argument.is_whole()) => None,
        [.., before, last] if dice.one_in(2) => {
            Some(mutation.replace(before.span().end..last.span().end, ""))
        }
        [.., last] => Some(mutation.insert(last.span().end, [b", ", parent.text(last)].concat())),
        [] => None,
    }
}

fn add_vector(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let (place, (scalar, width)) = (parent.place(dice)?, parent.any_vector(dice));
    let count = if width > 2 && dice.one_in(2) { width - 1 } else { width + 1 };
    let parts = (0..count).map(|_| parent.value(place, (scalar, 1), dice)).join(", ");
    Some(place.graft(
        rule::CONSTRUCTOR_ARITY,
        MISCOUNTED,
        &format!("{};", parent.construct((scalar, width), &parts)),
    ))
}

fn add_matrix(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let (place, size) = (parent.place(dice)?, dice.pick(&[2, 3, 4]));
    let columns = (0..dice.pick(&[size - 1, size + 1]))
        .map(|_| parent.value(place, (Scalar::F32, size), dice))
        .join(", ");
    let statement = format!("mat{size} {} = mat{size}({columns});", parent.fresh("matrix"));
    Some(place.graft(rule::CONSTRUCTOR_ARITY, Claim::Invalid, &statement))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl};

    #[test]
    fn literals_and_calls_gain_and_lose_arguments() {
        makes(
            &opencl("void g(int3 v, int i) {} void f() { g((int3)(1, 2, 3), 4); }"),
            &MUTATOR,
            &[
                "MustDiagnose constructor-arity: void g(int3 v, int i) {} void f() { g((int3)(1, 2), 4); }",
                "MustDiagnose call-arity: void g(int3 v, int i) {} void f() { g((int3)(1, 2, 3), 4, 4); }",
            ],
        );
    }

    #[test]
    fn one_scalar_still_fills_a_vector() {
        makes(
            &glsl("void f() { vec2(1, 2); }"),
            &MUTATOR,
            &["Unknown constructor-arity: void f() { vec2(1); }", "mat2 ws1_matrix = mat2(vec2(1));"],
        );
    }
}
