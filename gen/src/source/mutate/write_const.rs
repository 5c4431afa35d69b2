//! `write-const`: writes to what is `const`, `constant`, `uniform` or `readonly`.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::types::Space;
use crate::source::syntax::{Kind, Role};

pub(crate) const MUTATOR: Mutator =
    Mutator { name: "write-const", summary: "Writes to something that is read-only", weight: 2, propose };

const READ_ONLY: Claim = Claim::Suspect(&[]);

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    if dice.one_in(2) { make_const(parent, dice) } else { add_write(parent, dice) }
}

/// Adds `const` to the declaration of something that is written.
fn make_const(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let writes = parent.tree.nodes().filter(|node| matches!(node.kind(), Kind::Assignment | Kind::Update));
    let symbol = parent
        .meaning
        .symbol(dice.choose(writes)?.subtree().find(|name| name.kind() == Kind::Identifier)?)?;
    let owner = parent.tree.node(symbol.declarator).parent()?;
    let ty = owner.child(Role::Type).filter(|ty| ty.is_whole())?;
    let qualifier = if owner.kind() == Kind::Member && parent.language.facts().buffer_blocks {
        "readonly "
    } else {
        "const "
    };
    Some(Mutation::new(rule::WRITE_TO_CONST, READ_ONLY).insert(ty.span().start, qualifier))
}

fn add_write(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let place = parent.place(dice)?;
    let targets = parent.variables(place).into_iter().filter_map(|symbol| {
        let (target, object) = match symbol.object.element() {
            Some(element) => (format!("{}[0]", symbol.name), element),
            None => (symbol.name.clone(), symbol.object.clone()),
        };
        Some((target, object.ty.vector().filter(|_| object.read_only || object.space == Space::Constant)?))
    });
    let (target, ty) = dice.choose(targets)?;
    let statement = format!("{target} {} {};", dice.pick(&["=", "+="]), parent.value(place, ty, dice));
    Some(place.graft(rule::WRITE_TO_CONST, READ_ONLY, &statement))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl};

    #[test]
    fn the_target_becomes_read_only_or_a_read_only_one_is_written() {
        makes(
            &opencl("void f(constant int *c, global int *g) { g[0] = 1; }"),
            &MUTATOR,
            &[
                "MustDiagnose write-to-const: void f(constant int *c, global const int *g) { g[0] = 1; }",
                "MustDiagnose write-to-const: void f(constant int *c, global int *g) { { c[0] = (int)(1); } g[0] = 1; }",
            ],
        );
        makes(
            &glsl("buffer B { int d[]; }; void main() { d[0]++; }"),
            &MUTATOR,
            &["MustReject write-to-const: buffer B { readonly int d[]; }; void main() { d[0]++; }"],
        );
    }
}
