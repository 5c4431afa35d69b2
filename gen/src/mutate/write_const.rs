//! `write-const`: writes to what is `const`, `constant`, `uniform` or `readonly`.

use arbitrary::Unstructured;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::syntax::types::Space;
use crate::syntax::{Kind, Role};

pub(super) const MUTATOR: Mutator =
    Mutator { name: "write-const", summary: "Writes to something that is read-only", weight: 2, propose };

const READ_ONLY: Claim = Claim::Suspect(&[]);

fn propose(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    if u.one_in(2) { make_const(parent, u) } else { add_write(parent, u) }
}

/// Adds `const` to the declaration of something that is written.
fn make_const(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let writes = parent.tree.nodes().filter(|node| matches!(node.kind(), Kind::Assignment | Kind::Update));
    let symbol =
        parent.meaning.symbol(u.pick(writes)?.subtree().find(|name| name.kind() == Kind::Identifier)?)?;
    let owner = parent.tree.node(symbol.declarator).parent()?;
    let ty = owner.child(Role::Type).filter(|ty| ty.is_whole())?;
    let qualifier = if owner.kind() == Kind::Member && parent.is_glsl() { "readonly " } else { "const " };
    Some(Mutation::new(rule::WRITE_TO_CONST, READ_ONLY).insert(ty.span().start, qualifier))
}

fn add_write(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let place = parent.place(u)?;
    let targets = parent.variables(place).into_iter().filter_map(|symbol| {
        let (target, object) = match symbol.object.element() {
            Some(element) => (format!("{}[0]", symbol.name), element),
            None => (symbol.name.clone(), symbol.object.clone()),
        };
        Some((target, object.ty.vector().filter(|_| object.read_only || object.space == Space::Constant)?))
    });
    let (target, ty) = u.pick(targets)?;
    let statement = format!("{target} {} {};", u.among(["=", "+="]), parent.value(place, ty, u));
    Some(place.graft(rule::WRITE_TO_CONST, READ_ONLY, &statement))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::testing::{glsl, makes, opencl};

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
