//! Calls of overloaded functions: the library's, and a kernel's own.

use crate::Scalar::{self, *};
use crate::source::mutate::place::Place;
use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};

/// A component type and a width.
type Vector = (Scalar, u8);

/// A function of the library, the types of two arguments, and whether some overload is the best for them.
#[rustfmt::skip]
const CALLS: [(&str, [Vector; 2], bool); 7] = [
    ("max", [(I32, 1), (U32, 1)], true), ("min", [(F32, 1), (F64, 1)], true), ("max", [(I16, 1), (U8, 1)], true),
    ("max", [(I32, 2), (I32, 2)], false), ("min", [(F32, 4), (F32, 1)], false),
    ("fmaxf", [(F32, 2), (F32, 2)], false), ("atomicAdd", [(I32, 1), (I32, 1)], false),
];

pub fn propose(parent: &Parent, place: Place, dice: &mut Dice) -> Option<Mutation> {
    if dice.one_in(2) {
        return own_overloads(parent, place, dice);
    }
    let (name, types, fits) = dice.choose(CALLS.into_iter().filter(|(name, ..)| !parent.redefines(name)))?;
    let [first, second] = types.map(|ty| parent.value(place, ty, dice));
    let (rule, claim) =
        if fits { (rule::VALID_OVERLOAD, Claim::Builds) } else { (rule::NO_OVERLOAD, Claim::Invalid) };
    Some(place.graft(rule, claim, &format!("{name}({first}, {second});")))
}

/// Two overloads that each need a conversion where the other needs none.
fn own_overloads(parent: &Parent, place: Place, dice: &mut Dice) -> Option<Mutation> {
    let (name, exact) = (parent.fresh("pick"), dice.pick(&[I32, U32, I64]));
    let (rule, claim, arguments) = match dice.below(4) {
        0 => (rule::VALID_OVERLOAD, Claim::Builds, [(F32, 1), (exact, 1)]),
        1 => (rule::NO_OVERLOAD, Claim::Invalid, [(F32, 2), (exact, 1)]),
        2 => (rule::AMBIGUOUS_OVERLOAD, Claim::Invalid, [(F32, 1), (F32, 1)]),
        _ => (rule::AMBIGUOUS_OVERLOAD, Claim::Invalid, [(exact, 1), (exact, 1)]),
    };
    let (x, y) = (parent.fresh("x"), parent.fresh("y"));
    let overloads = [[exact, F32], [F32, exact]].map(|types| {
        let [a, b] = types.map(Scalar::cuda_name);
        format!("__device__ float {name}({a} {x}, {b} {y}) {{ return {x} + {y}; }} ")
    });
    let [first, second] = arguments.map(|ty| parent.value(place, ty, dice));
    let mutation = place.graft(rule, claim, &format!("{name}({first}, {second});"));
    // The start of the file is outside any `extern "C"`, where there can be no overloads.
    Some(mutation.insert(parent.before_item(parent.tree.root())?, overloads.concat()))
}
