//! `add-identity`: wraps an integer expression or a statement in something that changes nothing.
//! Floats are left alone: few identities hold for them, and none keeps a contraction as it was.

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::Scalar;
use crate::source::syntax::{Kind, Node, Role};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "add-identity",
    summary: "Wraps an expression or statement in something that changes nothing",
    weight: 4,
    propose,
};

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let (node, template) = if dice.one_in(4) { statement(parent, dice)? } else { expression(parent, dice)? };
    let (before, after) = template.split_once('$')?;
    Some(
        Mutation::new(rule::SAME_RESULTS, Claim::SameResults)
            .insert(node.span().start, before)
            .insert(node.span().end, after),
    )
}

fn statement<'p>(parent: &'p Parent, dice: &mut Dice) -> Option<(Node<'p>, String)> {
    let node =
        dice.choose(parent.all(Kind::ExpressionStatement).filter(|node| node.is_child_of(Kind::Block)))?;
    let place = parent.places().find(|place| place.previous == Some(node))?;
    let never = parent.never(place, dice);
    Some((
        node,
        dice.choose([
            format!("do {{ $ }} while ({never});"),
            format!("if (!({never})) {{ $ }}"),
            "switch (0) { default: $ break; }".into(),
        ])?,
    ))
}

fn expression<'p>(parent: &'p Parent, dice: &mut Dice) -> Option<(Node<'p>, String)> {
    let (node, ty) = dice.choose(parent.integer_values())?;
    let [zero, one] = ["0", "1"].map(|value| parent.construct(ty, value));
    let identity = dice.choose([
        format!("($) + {zero}"),
        format!("{zero} ^ ($)"),
        format!("($) * {one}"),
        format!("($) / {one}"),
        format!("($) >> {zero}"),
        format!("~{zero} & ($)"),
        "~(~($))".into(),
    ])?;
    // The conversion undoes the promotion of a narrow scalar.
    Some((node, format!("({})", parent.construct(ty, &identity))))
}

impl Parent<'_> {
    /// The integer expressions that are only read, and so not where a constant is needed.
    pub(crate) fn integer_values(&self) -> impl Iterator<Item = (Node<'_>, (Scalar, u8))> {
        let is_read = |node: &Node| match node.parent().map(Node::kind) {
            Some(Kind::Binary | Kind::Return) => true,
            Some(Kind::Assignment) => node.role() == Role::Right,
            Some(Kind::InitDeclarator) => node.role() == Role::Value,
            Some(Kind::Subscript) => node.role() == Role::Index,
            _ => false,
        };
        let values = self.editable().filter(is_read).filter(|&node| self.meaning.varies(node));
        values.filter_map(|node| Some((node, self.integer_type(node)?)))
    }

    /// The type of an integer expression that any operator takes.
    pub(crate) fn integer_type(&self, node: Node) -> Option<(Scalar, u8)> {
        self.meaning.ty(node).vector().filter(|&(scalar, width)| {
            scalar.is_integer()
                && (width == 1 || self.grammar().vector_operators)
                && (!self.vocabulary().storage_only_types || scalar.bits() == 32)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl, outcomes};

    #[test]
    fn the_type_is_kept() {
        makes(
            &opencl("void f(uchar c) { c = c; }"),
            &MUTATOR,
            &[
                "MustAccept same-results: void f(uchar c) { c = ((uchar)(~(~(c)))); }",
                "MustAccept same-results: void f(uchar c) { do { c = c; } while (get_work_dim() > 3); }",
            ],
        );
    }

    #[test]
    fn constants_and_floats_are_left_alone() {
        let case =
            glsl("const int N = 2; float f(float x) { const int M = N + 1; float a[M * 2]; return x * x; }");
        assert!(outcomes(&case, &MUTATOR).is_empty());
    }
}
