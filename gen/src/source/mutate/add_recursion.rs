//! `add-recursion`: makes a function call itself, directly or through another. GLSL names that as
//! an error. OpenCL C only calls it unsupported, which demands no message. In CUDA C it is valid,
//! and only unsupported for a kernel.

use itertools::Itertools;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::Scalar;
use crate::source::syntax::{Kind, Node, Role};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "add-recursion",
    summary: "Makes a function call itself, directly or through another",
    weight: 1,
    propose,
};

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let claim = parent.vocabulary().recursion;
    if dice.one_in(2) { call_self(parent, claim, dice) } else { add_functions(parent, claim, dice) }
}

fn name_of<'t>(declarator: Node<'t>) -> Option<&'t str> {
    declarator.declarators().last().filter(|name| name.kind() == Kind::Identifier).map(Node::word)
}

fn call_self(parent: &Parent, claim: Claim, dice: &mut Dice) -> Option<Mutation> {
    let place = dice.choose(
        parent.places().filter(|place| place.previous.is_none() && place.block.is_child_of(Kind::Function)),
    )?;
    let declarator = place.block.parent()?.child(Role::Declarator)?;
    let parameters = declarator.declarators().find_map(|part| part.child(Role::Parameters))?;
    let arguments: Option<Vec<_>> =
        parameters.children().map(|parameter| name_of(parameter.child(Role::Declarator)?)).collect();
    let call = format!("{}({})", name_of(declarator)?, arguments?.iter().join(", "));
    let is_kernel = place.block.parent()?.children().any(|word| word.word() == parent.grammar().kernel);
    let claim = if is_kernel && matches!(claim, Claim::Builds) { Claim::Open } else { claim };
    Some(place.graft(rule::RECURSION, claim, &format!("if ({}) {call};", parent.never(place, dice))))
}

fn add_functions(parent: &Parent, claim: Claim, dice: &mut Dice) -> Option<Mutation> {
    let place = parent.place(dice)?;
    let [first, second, n] = ["down", "again", "n"].map(|stem| parent.fresh(stem));
    let start = parent.vocabulary().function;
    let define = |name: &str, next: &str| {
        format!("{start}int {name}(int {n}) {{ return {n} < 2 ? 1 : {n} * {next}({n} - 1); }} ")
    };
    let functions = match dice.one_in(2) {
        true => {
            format!("{start}int {second}(int {n}); {}{}", define(&first, &second), define(&second, &first))
        }
        false => define(&first, &first),
    };
    let call = format!(" {{ {first}({}); }}", parent.value(place, (Scalar::I32, 1), dice));
    Some(
        Mutation::new(rule::RECURSION, claim)
            .insert(parent.before_item(place.block)?, functions)
            .insert(place.offset, call),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl, outcomes};

    #[test]
    fn glsl_must_reject_it() {
        makes(
            &glsl("void f(int i) {}"),
            &MUTATOR,
            &[
                "MustReject recursion: void f(int i) { { if (gl_NumWorkGroups.x == 0u) f(i); }}",
                "MustReject recursion: int ws1_again(int ws1_n); int ws1_down(int ws1_n) {",
            ],
        );
    }

    #[test]
    fn opencl_owes_no_message() {
        let made = outcomes(&opencl("void f(int i) {}"), &MUTATOR);
        assert!(!made.is_empty() && made.iter().all(|outcome| outcome.starts_with("Unknown recursion")));
    }
}
