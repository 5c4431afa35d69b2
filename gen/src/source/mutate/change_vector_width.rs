//! `change-vector-width`: makes vectors of different widths meet, as when a tuner changes one
//! declaration and not the next.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::types::{spell, widths};
use crate::source::syntax::{Kind, Node, Role, words};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "change-vector-width",
    summary: "Makes vectors of different widths meet",
    weight: 4,
    propose,
};

const MISMATCH: Claim = Claim::Suspect(&[rule::INVALID_SWIZZLE, rule::CONSTRUCTOR_ARITY]);

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let other = |old: u8, dice: &mut Dice| {
        dice.choose(widths(parent.language).iter().copied().filter(|&new| new != old))
    };
    let mutation = Mutation::new(rule::VECTOR_WIDTH, MISMATCH);
    if dice.one_in(2) {
        let is_type = |node: &Node| {
            (node.kind() == Kind::TypeName && node.role() == Role::Type) || node.kind() == Kind::Identifier
        };
        let named = parent.editable().filter(is_type).filter(|node| node.tokens().len() == 1);
        let vectors = named.filter_map(|node| {
            Some((node, words::vector(parent.language, node.word()).filter(|ty| ty.1 > 1)?))
        });
        let (node, (scalar, width)) = dice.choose(vectors)?;
        let (mutation, new) =
            parent.maybe_through_option(mutation, &spell(parent.language, scalar, other(width, dice)?), dice);
        return Some(mutation.replace(node.span(), new));
    }

    let (place, (scalar, width)) = (parent.place(dice)?, parent.any_vector(dice));
    let (name, operator) = (parent.fresh("vector"), dice.pick(&["+", "-", "*", "/"]));
    let value = parent.value(place, (scalar, other(width, dice)?), dice);
    let statement = match dice.below(4) {
        0 => format!("{name} = {value};"),
        1 => format!("{name} {operator}= {value};"),
        2 => format!("{name} = {name} {operator} {value};"),
        _ => format!("{name} == {value};"),
    };
    let declaration = parent.declare(place, (scalar, width), &name, dice);
    Some(place.graft(rule::VECTOR_WIDTH, MISMATCH, &format!("{declaration} {statement}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl};

    #[test]
    fn the_rule_is_that_of_what_the_new_width_breaks() {
        makes(
            &opencl("void f(int4 a) { int4 b = a; b.w = 1; }"),
            &MUTATOR,
            &["MustDiagnose vector-width-mismatch: void f(int8 a) { int4 b = a; b.w = 1; }"],
        );
        makes(
            &glsl("void f(vec4 a) { a.z; }"),
            &MUTATOR,
            &[
                "MustReject invalid-swizzle: void f(vec2 a) { a.z; }",
                "Unknown vector-width-mismatch: void f(vec3 a) { a.z; }",
            ],
        );
    }
}
