//! Writes an item as a program of one body, whose inputs have no values yet.

use std::collections::BTreeSet;

use super::edges::edges;

use super::tree::Tree;
use crate::ir::{
    Block, Expr, Id, Loop, LoopForm, Numeric, Place, Program, Scope, Step, Stmt, Storage, Type, VariableId,
};
use crate::ops::Term;
use crate::{Construct, Part, Scalar};

/// What stands around an item's expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Straight,
    /// In a branch that is small enough to become a select.
    Branch,
    /// Its result is its own operand in the next round of a loop, which work-items leave at different times.
    Loop,
    /// Stored into some components of a wider vector.
    Swizzle,
    /// Passed to another work-item through shared memory.
    Shared,
}

impl Setting {
    pub fn uses_any(self, constructs: &BTreeSet<Construct>) -> bool {
        let parts: &[Part] = match self {
            Setting::Straight => &[],
            Setting::Branch => &[Part::If],
            Setting::Loop => &[Part::Loop, Part::If],
            Setting::Swizzle => &[Part::Swizzle],
            Setting::Shared => &[Part::Barrier, Part::LocalMemory],
        };
        parts.iter().any(|&part| constructs.contains(&part.into()))
    }
}

/// What an input is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The tree's input with this number.
    Operand(usize),
    /// What is there where the item's result is not stored.
    Background,
    /// How often a work-item computes the result: mostly once, and sometimes not at all.
    Times,
}

/// One item's program, and what each of its inputs is for.
pub struct Draft {
    pub program: Program,
    pub inputs: Vec<(VariableId, Role)>,
    /// Nothing is known of infinities and NaNs.
    finite: bool,
    /// The variable that a loop carries in place of an input.
    carried: Option<(Tree, VariableId)>,
}

impl Draft {
    pub fn new(frame: &Program, tree: &Tree, setting: Setting, finite: bool) -> Draft {
        let mut draft = Draft { program: frame.clone(), inputs: Vec::new(), finite, carried: None };
        let (ty, mut body) = (tree.ty(), Vec::new());
        let carried = tree.nodes().into_iter().find(|node| matches!(node, Tree::Input(own, _) if *own == ty));
        let result = match (setting, carried) {
            (Setting::Loop, Some(input)) => draft.looped(tree, input, &mut body),
            (Setting::Branch | Setting::Loop, _) => draft.branched(tree, &mut body),
            (Setting::Swizzle, _) if ty.width < 4 && !ty.is_matrix() => draft.swizzled(tree, &mut body),
            (Setting::Shared, _) => draft.shared(tree, &mut body),
            (Setting::Straight | Setting::Swizzle, _) => draft.value(tree, &mut body),
        };
        let output = draft.program.declare(draft.program.type_of(&result), Storage::Output(Scope::Item));
        body.push(Stmt::Assign(output.into(), result));
        draft.program.bodies = vec![body];
        draft
    }

    fn term(&self, expr: impl Into<Expr>) -> Term {
        let expr = expr.into();
        Term { ty: self.program.numeric_of(&expr), expr, language: self.program.language }
    }

    fn input(&mut self, ty: Numeric, role: Role) -> Expr {
        let is_it = |&&(id, own): &&(VariableId, Role)| own == role && self.program[id].ty == ty.into();
        if let Some(&(id, _)) = self.inputs.iter().find(is_it) {
            return id.into();
        }
        let id = self.program.declare(ty, Storage::Input(Scope::Item, Vec::new()));
        self.inputs.push((id, role));
        id.into()
    }

    fn bind(&mut self, value: Expr, block: &mut Block) -> VariableId {
        let variable = self.program.declare(self.program.type_of(&value), Storage::Private);
        block.push(Stmt::Let(variable, value));
        variable
    }

    /// A float that is computed goes through a variable, since only there can it be `precise`.
    fn value(&mut self, tree: &Tree, block: &mut Block) -> Expr {
        let value = self.expr(tree, block);
        let is_computed_float = tree.ty().scalar.is_float() && !tree.operands().is_empty();
        if is_computed_float { self.bind(value, block).into() } else { value }
    }

    fn expr(&mut self, tree: &Tree, block: &mut Block) -> Expr {
        match tree {
            Tree::Input(ty, number) => match &self.carried {
                Some((input, variable)) if input == tree => (*variable).into(),
                _ => self.input(*ty, Role::Operand(*number)),
            },
            Tree::Constant(ty, edge) => {
                Expr::Literal(*ty, vec![edges(ty.scalar, self.finite)[*edge]; ty.components()])
            }
            Tree::Apply(operation, operands) => {
                let is_float = operation.result().scalar.is_float();
                let operand = |tree| if is_float { self.expr(tree, block) } else { self.value(tree, block) };
                Expr::Apply(*operation, operands.iter().map(operand).collect())
            }
            Tree::Choose(operands) => {
                Expr::Choose(Box::new(operands.each_ref().map(|tree| self.expr(tree, block))))
            }
        }
    }

    fn assignment(&mut self, place: Place, tree: &Tree) -> Block {
        let mut block = Vec::new();
        let value = self.expr(tree, &mut block);
        block.push(Stmt::Assign(place, value));
        block
    }

    fn branched(&mut self, tree: &Tree, body: &mut Block) -> Expr {
        let before = self.input(tree.ty(), Role::Background);
        let (variable, times) = (self.bind(before, body), self.input(Scalar::U32.into(), Role::Times));
        let then = self.assignment(variable.into(), tree);
        body.push(Stmt::If(self.term(times).by("not-equal", 0).expr, then, Vec::new()));
        variable.into()
    }

    fn looped(&mut self, tree: &Tree, input: &Tree, body: &mut Block) -> Expr {
        let first = self.expr(input, body);
        let (variable, times) = (self.bind(first, body), self.input(Scalar::U32.into(), Role::Times));
        self.carried = Some((input.clone(), variable));
        let counter = self.program.declare(Scalar::U32, Storage::Private);
        let at = self.term(counter);
        body.push(Stmt::Loop(Box::new(Loop {
            form: LoopForm::For,
            counter,
            start: at.integer(0).expr,
            condition: at.clone().op("less", [self.term(times)]).expr,
            step: at.by("add", 1).expr,
            unroll: None,
            body: self.assignment(variable.into(), tree),
        })));
        variable.into()
    }

    fn swizzled(&mut self, tree: &Tree, body: &mut Block) -> Expr {
        let before = self.input(Numeric::vector(tree.ty().scalar, 4), Role::Background);
        let variable = self.bind(before, body);
        let components = Step::Components((1..=tree.ty().width).collect());
        body.extend(self.assignment(Place::from(variable).then(components), tree));
        variable.into()
    }

    fn shared(&mut self, tree: &Tree, body: &mut Block) -> Expr {
        let (size, own) = (self.program.grid.group_size() as u32, self.term(Expr::Id(Id::Index)));
        let slots = self.program.declare(Type::from(tree.ty()).array(size), Storage::Shared);
        let slot = |index: Term| Place::from(slots).then(Step::Index(index.expr));
        let value = self.value(tree, body);
        body.extend([Stmt::Assign(slot(own.clone()), value), Stmt::Barrier { global: false }]);
        Expr::Load(slot(own.by("add", 1).below(size)))
    }
}
