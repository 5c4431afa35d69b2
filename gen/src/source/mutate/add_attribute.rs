//! `add-attribute`: the specifications' attributes and pragmas, vendors' own, and misspelt ones.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};

use crate::source::syntax::types::Type;
use crate::source::syntax::{Kind, Node, Role};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "add-attribute",
    summary: "Adds a standard, vendor's or malformed attribute or pragma",
    weight: 3,
    propose: |parent, dice| (parent.vocabulary().add_attribute)(parent, dice),
};

/// GNU C's `aligned`, on a local variable.
pub(crate) fn on_variable(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let is_local_scalar = |declarator: &Node| {
        let is_scalar = parent
            .meaning
            .declared_by(*declarator)
            .is_some_and(|object| matches!(object.ty, Type::Vector(_, 1)));
        is_scalar && declarator.parent().is_some_and(|declaration| declaration.is_child_of(Kind::Block))
    };
    let name = dice
        .choose(parent.all(Kind::InitDeclarator).filter(is_local_scalar))?
        .child(Role::Declarator)
        .filter(|name| name.is_whole())?;
    let attribute = format!(" __attribute__((aligned({})))", dice.pick(&[8, 16]));
    Some(Mutation::new(rule::VALID_ATTRIBUTE, Claim::SameResults).insert(name.span().end, attribute))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl};

    #[test]
    fn only_a_vendors_attribute_is_unknown() {
        let mut case = opencl("kernel void k() { int i = 0; }");
        case.launch.local = vec![8, 2];
        makes(
            &case,
            &MUTATOR,
            &[
                "MustAccept valid-attribute: kernel __attribute__((reqd_work_group_size(8, 2, 1))) void k()",
                "MustAccept valid-attribute: kernel void k() { int i __attribute__((aligned(16))) = 0; }",
                "MustDiagnose unknown-attribute: kernel __attribute__(vec_type_hint(int)) void k()",
                "Unknown unknown-attribute: kernel __attribute__((intel_reqd_sub_group_size(16))) void k()",
            ],
        );
    }

    #[test]
    fn a_glsl_attribute_needs_its_extension() {
        makes(
            &glsl("void main() { for (;;) {} }"),
            &MUTATOR,
            &[
                "MustReject unknown-attribute: void main() { [[unroll]] for (;;) {} }",
                "MustAccept valid-attribute: #extension GL_EXT_control_flow_attributes : require\nvoid main() { [[unroll]] for",
            ],
        );
    }
}
