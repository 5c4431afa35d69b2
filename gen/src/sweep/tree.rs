//! The expression of one item, before it has variables.

use std::collections::BTreeSet;

use crate::ir::Numeric;
use crate::ops::{Operation, find};
use crate::{Construct, Language, Part, Scalar};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tree {
    /// Inputs with different numbers vary independently.
    Input(Numeric, usize),
    /// The edge value with this number, in every component.
    Constant(Numeric, usize),
    Apply(Operation, Vec<Tree>),
    Choose(Box<[Tree; 3]>),
}

impl Tree {
    pub fn ty(&self) -> Numeric {
        match self {
            Tree::Input(ty, _) | Tree::Constant(ty, _) => *ty,
            Tree::Apply(operation, _) => operation.result(),
            Tree::Choose(operands) => operands[1].ty(),
        }
    }

    pub fn operands(&self) -> &[Tree] {
        match self {
            Tree::Input(..) | Tree::Constant(..) => &[],
            Tree::Apply(_, operands) => operands,
            Tree::Choose(operands) => &operands[..],
        }
    }

    /// This node and all under it.
    pub fn nodes(&self) -> Vec<&Tree> {
        std::iter::once(self).chain(self.operands().iter().flat_map(Tree::nodes)).collect()
    }

    pub fn uses_any(&self, constructs: &BTreeSet<Construct>) -> bool {
        let uses = |node: &Tree| match node {
            Tree::Apply(operation, _) => operation.is_among(constructs),
            Tree::Choose(_) => constructs.contains(&Part::Ternary.into()),
            Tree::Input(..) | Tree::Constant(..) => false,
        };
        !constructs.is_empty() && self.nodes().into_iter().any(uses)
    }

    /// Whether some inputs could make it undefined.
    pub fn has_domain(&self) -> bool {
        self.nodes().into_iter().any(|node| match node {
            Tree::Apply(operation, _) => operation.has_domain(),
            // A comparison of floats may be left open, and then cannot steer.
            Tree::Choose(operands) => operands[0].nodes().iter().any(|node| node.ty().scalar.is_float()),
            Tree::Input(..) | Tree::Constant(..) => false,
        })
    }

    /// The same with a `uint` in place of each `bool` that would be in a buffer.
    pub fn storable(mut self, language: Language) -> Option<Tree> {
        self.read_truth_as_words(language)?;
        let ty = self.ty();
        if ty.scalar != Scalar::Bool {
            return Some(self);
        }
        Some(Tree::Apply(find(language, "from-bool", &[ty], Some(ty.of(Scalar::U32)))?, vec![self]))
    }

    fn read_truth_as_words(&mut self, language: Language) -> Option<()> {
        match self {
            Tree::Input(ty, number) if ty.scalar == Scalar::Bool => {
                // About half of the edges have their top bit set, and only one is zero.
                let word = ty.of(Scalar::I32);
                let operands = vec![Tree::Input(word, *number), Tree::Constant(word, super::edges::ZERO)];
                *self = Tree::Apply(find(language, "less", &[word, word], Some(*ty))?, operands);
                Some(())
            }
            Tree::Input(..) | Tree::Constant(..) => Some(()),
            Tree::Apply(_, operands) => {
                operands.iter_mut().try_for_each(|tree| tree.read_truth_as_words(language))
            }
            Tree::Choose(operands) => {
                operands.iter_mut().try_for_each(|tree| tree.read_truth_as_words(language))
            }
        }
    }
}

/// Numbers the inputs of one item.
#[derive(Default)]
pub struct Inputs(Vec<Tree>);

impl Inputs {
    pub fn fresh(&mut self, ty: Numeric) -> Tree {
        self.0.push(Tree::Input(ty, self.0.len()));
        self.0[self.0.len() - 1].clone()
    }

    /// Those so far of a type.
    pub fn of(&self, ty: Numeric) -> Vec<Tree> {
        self.0.iter().filter(|input| input.ty() == ty).cloned().collect()
    }

    /// An operation on new inputs, but for the operands that `given` supplies by their position and type.
    pub fn apply(
        &mut self,
        operation: Operation,
        mut given: impl FnMut(&mut Inputs, usize, Numeric) -> Option<Tree>,
    ) -> Tree {
        let operands = operation.parameters().enumerate();
        let operands = operands.map(|(at, ty)| given(self, at, ty).unwrap_or_else(|| self.fresh(ty)));
        Tree::Apply(operation, operands.collect())
    }
}
