//! Statements.

use serde::{Deserialize, Serialize};

use super::{Expr, Fold, Place, VariableId};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stmt {
    /// Declares a private variable.
    Let(VariableId, Expr),
    Assign(Place, Expr),
    /// A call whose result, if any, is dropped.
    Call(Expr),
    If(Expr, Block, Block),
    Loop(Box<Loop>),
    Switch(Expr, Vec<Arm>),
    Break,
    Continue,
    Return(Option<Expr>),
    /// Orders the group's local memory, and its global memory too if `global` is set.
    Barrier {
        global: bool,
    },
    /// Folds a value into a shared integer. With `per_subgroup`, each subgroup folds its values
    /// first and one of its work-items does the atomic, so the subgroups' size does not matter.
    Atomic {
        fold: Fold,
        place: Place,
        value: Expr,
        per_subgroup: bool,
    },
    /// `vstoreN(value, offset, pointer)`.
    VectorStore([Expr; 3]),
    /// Declares a cooperative matrix and loads it.
    MatrixLoad(VariableId, Tile),
    MatrixStore(Expr, Tile),
    /// Replaces each element of a cooperative matrix, in a loop over its `length()`. `value` reads
    /// the old element as `element`, and is otherwise uniform.
    MatrixMap {
        matrix: Place,
        element: VariableId,
        value: Expr,
    },
}

/// A loop over a counter that only `step` changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    pub form: LoopForm,
    pub counter: VariableId,
    pub start: Expr,
    pub condition: Expr,
    /// The counter's next value. `For` steps after the body, and the others before it.
    pub step: Expr,
    pub unroll: Option<Unroll>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LoopForm {
    For,
    While,
    DoWhile,
    /// A `while` loop spelt with labels.
    Goto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unroll {
    Never,
    By(u8),
}

/// One label of a `switch` and what follows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    /// The label's bits, or `None` for `default`.
    pub label: Option<u64>,
    pub body: Block,
    pub falls_through: bool,
}

/// Where a cooperative matrix lies in an array.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub array: Place,
    /// Like `stride`, counted in elements of the array, whatever the matrix's component type.
    pub offset: Expr,
    pub stride: Expr,
    pub column_major: bool,
}
