//! `drop-declaration`: removes the declaration of a variable that is used.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::{Entity, Kind};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "drop-declaration",
    summary: "Removes the declaration of a variable that is used",
    weight: 1,
    propose,
};

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let locals = parent.meaning.symbols.iter().filter(|symbol| symbol.entity == Entity::Local);
    let declared = locals.filter_map(|symbol| Some((symbol, parent.tree.node(symbol.declarator).parent()?)));
    let (symbol, declaration) =
        dice.choose(declared.filter(|(_, node)| node.is_child_of(Kind::Block) && node.is_whole()))?;
    let span = declaration.span();
    let first_use = parent.uses(symbol).find(|name| name.span().start >= span.end)?;

    let uncovers =
        parent.meaning.visible(declaration.token_range().start).iter().any(|outer| outer.name == symbol.name);
    let claim = if uncovers || parent.has_directive(span.clone()) { Claim::Unsure } else { Claim::Invalid };
    // The empty edit puts the label on the line of the use.
    Some(Mutation::new(rule::UNDECLARED, claim).insert(first_use.span().start, "").replace(span, ""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{opencl, outcomes};

    #[test]
    fn a_name_that_an_outer_scope_has_too_is_unknown() {
        assert_eq!(
            Vec::from_iter(outcomes(
                &opencl("void f(int a) { int unused, b; int c; { int a; a = c; } }"),
                &MUTATOR
            )),
            [
                "MustDiagnose undeclared-identifier: void f(int a) { int unused, b;  { int a; a = c; } }",
                "Unknown undeclared-identifier: void f(int a) { int unused, b; int c; {  a = c; } }",
            ]
        );
    }
}
