//! `confuse-overload`: calls that match no overload, several equally well, or just one.

use super::place::Place;
use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::Scalar::{F32, I32, U32};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "confuse-overload",
    summary: "Adds a call that matches no overload, several, or just one",
    weight: 3,
    propose,
};

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let place = parent.place(dice)?;
    (parent.vocabulary().confuse_overload)(parent, place, dice)
}

/// Calls `max` or `min`. `converts` says whether the language has rules that convert an argument to
/// suit an overload.
pub(crate) fn built_in(parent: &Parent, place: Place, converts: bool, dice: &mut Dice) -> Option<Mutation> {
    let function = dice.choose(["max", "min"].into_iter().filter(|name| !parent.redefines(name)))?;
    let (scalar, width) = parent.any_vector(dice);
    let (rule, claim, [first, second]) = match dice.below(8) {
        // Without rules for choosing among overloads, nothing is demanded.
        0 if !converts => {
            (rule::AMBIGUOUS_OVERLOAD, Claim::Open, dice.pick(&[[(I32, 1), (U32, 1)], [(F32, 1), (I32, 1)]]))
        }
        0..=2 => (rule::VALID_OVERLOAD, Claim::Builds, [(scalar, width), (scalar, dice.pick(&[1, width]))]),
        3 if !converts => (rule::NO_OVERLOAD, Claim::Invalid, [(F32, width), (I32, width)]),
        _ => (rule::NO_OVERLOAD, Claim::Invalid, [(scalar, width), (scalar, if width == 2 { 4 } else { 2 })]),
    };
    let (name, second) = (parent.fresh("most"), parent.value(place, second, dice));
    let statements =
        format!("{} {name} = {function}({name}, {second});", parent.declare(place, first, &name, dice));
    Some(place.graft(rule, claim, &statements))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl, outcomes};

    #[test]
    fn glsl_names_an_ambiguous_call_as_an_error() {
        makes(
            &glsl("void main() {}"),
            &MUTATOR,
            &["MustReject ambiguous-overload: \
               float ws1_pick(int ws1_x, float ws1_y) { return float(ws1_x) + float(ws1_y); } \
               float ws1_pick(float ws1_x, int ws1_y) { return float(ws1_x) + float(ws1_y); } \
               void main() { { ws1_pick(int(1), int(1)); }}"],
        );
    }

    #[test]
    fn opencl_does_not() {
        makes(
            &opencl("void f(int i) {}"),
            &MUTATOR,
            &[
                "Unknown ambiguous-overload: void f(int i) { { int ws1_most = (int)(i); ws1_most = max(ws1_most, (uint)(i)); }}",
            ],
        );
    }

    #[test]
    fn a_name_that_the_kernel_has_taken_is_left_alone() {
        assert!(outcomes(&opencl("#define max(a, b) a\nvoid f(int min) {}"), &MUTATOR).is_empty());
    }
}
