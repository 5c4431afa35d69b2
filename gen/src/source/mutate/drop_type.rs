//! `drop-type`: leaves out the type of a parameter, variable, pointee, result, member or cast, as
//! a code generator does when a template's slot is empty.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::{Entity, Kind, Node, Role};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "drop-type",
    summary: "Leaves out the type of a parameter, variable, pointee, result, member or cast",
    weight: 6,
    propose,
};

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let is_site = |ty: &Node| {
        let Some(owner) = ty.parent().filter(|_| ty.role() == Role::Type) else { return false };
        let is_named = owner.kind() != Kind::Typedef && owner.child(Role::Declarator).is_some();
        let is_cast = owner.kind() == Kind::TypeDescriptor && owner.is_child_of(Kind::Cast);
        ty.child(Role::Body).is_none() && (is_cast || (is_named && owner.kind() != Kind::TypeDescriptor))
    };
    let ty = dice.choose(parent.editable().filter(is_site))?;
    let claim = if may_stay_valid(parent, ty.parent()?) { Claim::Unsure } else { Claim::Invalid };

    let span = ty.span();
    let space = usize::from(parent.case.source.get(span.end) == Some(&b' '));
    let glues = span.start > 0 && parent.case.source[span.start - 1].is_ascii_alphanumeric();
    Some(
        Mutation::new(rule::MISSING_TYPE, claim)
            .replace(span.start..span.end + space, if glues { " " } else { "" }),
    )
}

/// Without its type, `int i = 0;` assigns to any other `i`, and `f(int T)` takes any type `T`.
fn may_stay_valid(parent: &Parent, owner: Node) -> bool {
    if owner.kind() == Kind::TypeDescriptor {
        return false;
    }
    let name = owner.child(Role::Declarator).and_then(|declarator| {
        declarator.subtree().find(|name| matches!(name.kind(), Kind::Identifier | Kind::MemberName))
    });
    let Some(name) = name else { return true };
    let in_scope = parent.meaning.visible(owner.token_range().start);
    let hidden = in_scope.iter().find(|symbol| symbol.name == name.word());
    name.word().starts_with("gl_")
        || hidden.is_some_and(|symbol| owner.kind() == Kind::Declaration || symbol.entity == Entity::Type)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl, outcomes};

    #[test]
    fn every_kind_of_type_is_dropped() {
        let case =
            opencl("struct S { int a; }; void f(const global float *p) { unsigned int i = (uint)*p; }");
        assert_eq!(
            Vec::from_iter(outcomes(&case, &MUTATOR)),
            [
                "MustDiagnose missing-type: struct S { a; }; void f(const global float *p) { unsigned int i = (uint)*p; }",
                "MustDiagnose missing-type: struct S { int a; }; f(const global float *p) { unsigned int i = (uint)*p; }",
                "MustDiagnose missing-type: struct S { int a; }; void f(const global *p) { unsigned int i = (uint)*p; }",
                "MustDiagnose missing-type: struct S { int a; }; void f(const global float *p) { i = (uint)*p; }",
                "MustDiagnose missing-type: struct S { int a; }; void f(const global float *p) { unsigned int i = ()*p; }",
            ]
        );
    }

    #[test]
    fn a_declaration_that_becomes_an_assignment_is_unknown() {
        makes(
            &glsl("void main() { int i = 1; { int i = 2; } }"),
            &MUTATOR,
            &[
                "MustReject missing-type: void main() { i = 1;",
                "Unknown missing-type: void main() { int i = 1; { i = 2; } }",
            ],
        );
    }
}
