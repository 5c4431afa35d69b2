//! Statements.

use serde::{Deserialize, Serialize};

use super::{Attribute, Conversion, Expr, Fold, Place, VariableId};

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
    Attribute(Attribute),
    /// Declares `result` as what an atomic found in a place that no other work-item is using.
    Fetch {
        result: VariableId,
        update: Update,
        place: Place,
        operands: Vec<Expr>,
    },
    /// Work-items update the first of a `pair` of integers, and add what each found there to the
    /// second. Their operands are the same, so neither integer depends on their order.
    Contend {
        update: Update,
        pair: Place,
        operands: Vec<Expr>,
    },
    /// The group copies elements between local and global memory, and waits for the copy.
    GroupCopy {
        /// To the destination, and to the source.
        pointers: [Expr; 2],
        count: u32,
        /// Between elements in global memory.
        stride: Option<u32>,
    },
    /// Prints a line of values. Only one work-item of a launch may, since the text of two may be mixed.
    Print {
        /// An output that is [`Passing::Printed`](super::Passing::Printed).
        text: Place,
        values: Vec<(Conversion, Expr)>,
    },
}

/// An atomic whose result is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Update {
    Fold(Fold),
    Exchange,
    /// Its operands are the value to compare with, and the new one.
    CompareExchange,
}

impl Update {
    pub fn operands(self) -> usize {
        if self == Update::CompareExchange { 2 } else { 1 }
    }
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
