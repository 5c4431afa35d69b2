//! `retype-pointer`: changes what a pointer points at, or in which address space.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};

use crate::Part;
use crate::Scalar::{self, *};
use crate::source::syntax::types::{Space, Type, spell};
use crate::source::syntax::{Kind, Node, Role};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "retype-pointer",
    summary: "Changes a pointer's pointee type or address space",
    weight: 6,
    propose,
};

const POINTEES: [(Scalar, u8); 9] =
    [(U8, 1), (I8, 1), (U16, 1), (I32, 1), (U32, 1), (F32, 1), (F32, 4), (I32, 2), (U8, 4)];

const MISMATCH: Claim = Claim::Suspect(&[rule::INCOMPATIBLE_POINTER, rule::ADDRESS_SPACE]);

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    match dice.below(4) {
        _ if !parent.language.facts().has(Part::Pointer) => None,
        _ if !parent.grammar().address_spaces => change_pointee(parent, dice),
        0 => change_pointee(parent, dice),
        1 => change_space(parent, dice),
        _ => add_alias(parent, dice),
    }
}

/// Whether a specifier belongs to the declaration of a pointer, or to a cast to one.
fn specifies_pointer(specifier: &Node) -> bool {
    let declarator = specifier.parent().and_then(|owner| owner.child(Role::Declarator));
    declarator
        .is_some_and(|declarator| declarator.declarators().any(|part| part.kind() == Kind::PointerDeclarator))
}

fn other_pointee(parent: &Parent, old: &Type, dice: &mut Dice) -> Option<String> {
    let (scalar, width) = dice.choose(POINTEES.into_iter().filter(|&new| old.vector() != Some(new)))?;
    Some(spell(parent.language, scalar, width))
}

fn change_pointee(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let old = dice
        .choose(parent.all(Kind::TypeName).filter(|ty| ty.role() == Role::Type).filter(specifies_pointer))?;
    let new = other_pointee(parent, parent.meaning.ty(old), dice)?;
    let (mutation, new) =
        parent.maybe_through_option(Mutation::new(rule::INCOMPATIBLE_POINTER, MISMATCH), &new, dice);
    Some(mutation.replace(old.span(), new))
}

fn change_space(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let spaces = parent.all(Kind::Qualifier).filter(specifies_pointer);
    let (node, old) = dice.choose(spaces.filter_map(|node| Some((node, Space::named(node.word())?))))?;
    Some(to_other_space(parent, old, dice, |mutation, new| mutation.replace(node.span(), new)))
}

/// Lets `edit` write another space's qualifier. What having none means depends on the version.
fn to_other_space(
    parent: &Parent,
    old: Space,
    dice: &mut Dice,
    edit: impl FnOnce(Mutation, &str) -> Mutation,
) -> Mutation {
    let new = dice
        .choose(Space::NAMED.into_iter().chain([Space::Unnamed]).filter(|&new| new != old))
        .unwrap_or_default();
    let mutation = edit(Mutation::new(rule::ADDRESS_SPACE, MISMATCH), new.qualifier());
    if new == Space::Unnamed && parent.standard().is_none() {
        mutation.option("-cl-std=CL1.2")
    } else {
        mutation
    }
}

/// Points a new pointer at something in scope.
fn add_alias(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let place = parent.place(dice)?;
    let targets = parent.variables(place).into_iter().filter_map(|symbol| {
        let element = symbol.object.element()?;
        let is_known = element.ty.vector().is_some() && Space::NAMED.contains(&element.space);
        is_known.then(|| (String::new(), symbol.name.clone(), element.ty, element.space))
    });
    let (own, alias) = (parent.fresh("array"), parent.fresh("alias"));
    let (setup, target, ty, space) = dice.choose(targets).unwrap_or((
        format!("int {own}[4]; "),
        own,
        Type::Vector(I32, 1),
        Space::Private,
    ));
    let same = ty.vector().map(|(scalar, width)| spell(parent.language, scalar, width))?;
    let (other, qualifier) = (other_pointee(parent, &ty, dice)?, space.qualifier());

    let graft = |mutation: Mutation, pointee: &str, value: &str| {
        mutation.insert(place.offset, format!(" {{ {setup}{pointee} *{alias} = {value}; }}"))
    };
    let incompatible = Mutation::new(rule::INCOMPATIBLE_POINTER, MISMATCH);
    Some(match dice.below(6) {
        0 => {
            let (mutation, other) = parent.maybe_through_option(incompatible, &other, dice);
            graft(mutation, &format!("{qualifier} const {other}"), &target)
        }
        1 => {
            let (mutation, element) =
                parent.maybe_through_option(incompatible, dice.pick(&["uint", "float", "float4"]), dice);
            graft(
                mutation,
                &format!("{qualifier} {element}"),
                &format!("({qualifier} uchar *){target} + sizeof({element})"),
            )
        }
        2 => graft(incompatible, &format!("{qualifier} {other}"), &format!("&{target}[0]")),
        3 => to_other_space(parent, space, dice, |mutation, new| {
            graft(mutation, &format!("{new} const {same}"), &target)
        }),
        4 => to_other_space(parent, space, dice, |mutation, new| {
            graft(mutation, &format!("{new} {same}"), &format!("({new} {same} *){target}"))
        }),
        _ => {
            let pointee = format!("{qualifier} const uchar");
            graft(
                Mutation::new(rule::VALID_POINTER, Claim::Builds),
                &pointee,
                &format!("({pointee} *){target}"),
            )
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{makes, opencl};

    #[test]
    fn pointees_and_spaces_change() {
        makes(
            &opencl("void f(global uint *p) { global uint *q = p; }"),
            &MUTATOR,
            &[
                "MustDiagnose incompatible-pointer: void f(global uchar *p) { global uint *q = p; }",
                "MustDiagnose incompatible-pointer: void f(global uint *p) { global WS1_VALUE *q = p; } | -D",
                "MustDiagnose address-space-mismatch: void f(global uint *p) { local uint *q = p; }",
                "{ global uint *ws1_alias = (global uchar *)p + sizeof(uint); }",
                "MustAccept valid-pointer: void f(global uint *p) { { global const uchar *ws1_alias = (global const uchar *)p; }",
            ],
        );
    }

    #[test]
    fn a_pointer_that_is_only_indexed_may_stay_valid() {
        makes(
            &opencl("void f(global uint *p) { p[0] = 1; }"),
            &MUTATOR,
            &["Unknown incompatible-pointer: void f(global "],
        );
    }
}
