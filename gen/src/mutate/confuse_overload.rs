//! `confuse-overload`: calls that match no overload, several equally well, or just one.

use arbitrary::Unstructured;

use super::place::Place;
use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::Scalar::{self, F32, I32, U32};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "confuse-overload",
    summary: "Adds a call that matches no overload, several, or just one",
    weight: 3,
    propose,
};

fn propose(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let place = parent.place(u)?;
    if parent.is_glsl() && u.one_in(2) { own_overloads(parent, place, u) } else { built_in(parent, place, u) }
}

fn built_in(parent: &Parent, place: Place, u: &mut Unstructured) -> Option<Mutation> {
    let function = u.pick(["max", "min"].into_iter().filter(|name| !parent.redefines(name)))?;
    let (scalar, width) = parent.any_vector(u);
    let (rule, claim, [first, second]) = match u.below(8) {
        // OpenCL C has no rules for choosing among overloads, so it demands nothing.
        0 if !parent.is_glsl() => {
            (rule::AMBIGUOUS_OVERLOAD, Claim::Open, u.among([[(I32, 1), (U32, 1)], [(F32, 1), (I32, 1)]]))
        }
        0..=2 => (rule::VALID_OVERLOAD, Claim::Builds, [(scalar, width), (scalar, u.among([1, width]))]),
        3 if !parent.is_glsl() => (rule::NO_OVERLOAD, Claim::Invalid, [(F32, width), (I32, width)]),
        _ => (rule::NO_OVERLOAD, Claim::Invalid, [(scalar, width), (scalar, if width == 2 { 4 } else { 2 })]),
    };
    let (name, second) = (parent.fresh("most"), parent.value(place, second, u));
    let statements =
        format!("{} {name} = {function}({name}, {second});", parent.declare(place, first, &name, u));
    Some(place.graft(rule, claim, &statements))
}

/// Two overloads that each need a conversion where the other needs none.
fn own_overloads(parent: &Parent, place: Place, u: &mut Unstructured) -> Option<Mutation> {
    let (name, exact) = (parent.fresh("pick"), u.among([I32, U32]));
    let mut overloads = vec![[exact, F32], [F32, exact]];
    let (rule, claim, arguments) = match u.below(5) {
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
    let [first, second] = arguments.map(|scalar| parent.value(place, (scalar, 1), u));
    let mutation = place.graft(rule, claim, &format!("{name}({first}, {second});"));
    Some(
        mutation
            .insert(parent.before_item(place.block)?, String::from_iter(overloads.into_iter().map(define))),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::testing::{glsl, makes, opencl, outcomes};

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
