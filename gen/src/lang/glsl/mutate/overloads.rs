//! Calls of overloaded functions, which a shader may define too.

use crate::Scalar::{self, F32, I32, U32};
use crate::source::mutate::confuse_overload::built_in;
use crate::source::mutate::place::Place;
use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};

pub fn propose(parent: &Parent, place: Place, dice: &mut Dice) -> Option<Mutation> {
    if dice.one_in(2) { own_overloads(parent, place, dice) } else { built_in(parent, place, true, dice) }
}

/// Two overloads that each need a conversion where the other needs none.
fn own_overloads(parent: &Parent, place: Place, dice: &mut Dice) -> Option<Mutation> {
    let (name, exact) = (parent.fresh("pick"), dice.pick(&[I32, U32]));
    let mut overloads = vec![[exact, F32], [F32, exact]];
    let (rule, claim, arguments) = match dice.below(5) {
        0 => {
            overloads.push([exact, exact]);
            (rule::VALID_OVERLOAD, Claim::Builds, [exact, exact])
        }
        1 => (rule::VALID_OVERLOAD, Claim::Builds, [F32, exact]),
        2 => (rule::NO_OVERLOAD, Claim::Invalid, [F32, F32]),
        _ => (rule::AMBIGUOUS_OVERLOAD, Claim::Invalid, [exact, exact]),
    };
    let define = |[a, b]: [Scalar; 2]| {
        let (x, y) = (parent.fresh("x"), parent.fresh("y"));
        format!(
            "float {name}({} {x}, {} {y}) {{ return float({x}) + float({y}); }} ",
            a.glsl_name(),
            b.glsl_name()
        )
    };
    let [first, second] = arguments.map(|scalar| parent.value(place, (scalar, 1), dice));
    let mutation = place.graft(rule, claim, &format!("{name}({first}, {second});"));
    Some(
        mutation
            .insert(parent.before_item(place.block)?, String::from_iter(overloads.into_iter().map(define))),
    )
}
