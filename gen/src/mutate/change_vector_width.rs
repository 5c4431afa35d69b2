//! `change-vector-width`: makes vectors of different widths meet, as when a tuner changes one
//! declaration and not the next.

use arbitrary::Unstructured;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::syntax::types::{spell, widths};
use crate::syntax::{Kind, Node, Role, words};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "change-vector-width",
    summary: "Makes vectors of different widths meet",
    weight: 4,
    propose,
};

const MISMATCH: Claim = Claim::Suspect(&[rule::INVALID_SWIZZLE, rule::CONSTRUCTOR_ARITY]);

fn propose(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let other = |old: u8, u: &mut Unstructured| {
        u.pick(widths(parent.language).iter().copied().filter(|&new| new != old))
    };
    let mutation = Mutation::new(rule::VECTOR_WIDTH, MISMATCH);
    if u.one_in(2) {
        let is_type = |node: &Node| {
            (node.kind() == Kind::TypeName && node.role() == Role::Type) || node.kind() == Kind::Identifier
        };
        let named = parent.editable().filter(is_type).filter(|node| node.tokens().len() == 1);
        let vectors = named.filter_map(|node| {
            Some((node, words::vector(parent.language, node.word()).filter(|ty| ty.1 > 1)?))
        });
        let (node, (scalar, width)) = u.pick(vectors)?;
        let (mutation, new) =
            parent.maybe_through_option(mutation, &spell(parent.language, scalar, other(width, u)?), u);
        return Some(mutation.replace(node.span(), new));
    }

    let (place, (scalar, width)) = (parent.place(u)?, parent.any_vector(u));
    let (name, operator) = (parent.fresh("vector"), u.among(["+", "-", "*", "/"]));
    let value = parent.value(place, (scalar, other(width, u)?), u);
    let statement = match u.below(4) {
        0 => format!("{name} = {value};"),
        1 => format!("{name} {operator}= {value};"),
        2 => format!("{name} = {name} {operator} {value};"),
        _ => format!("{name} == {value};"),
    };
    let declaration = parent.declare(place, (scalar, width), &name, u);
    Some(place.graft(rule::VECTOR_WIDTH, MISMATCH, &format!("{declaration} {statement}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::testing::{glsl, makes, opencl};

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
