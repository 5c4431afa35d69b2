//! The typed IR, which every language is emitted from.
//!
//! A well-typed program may still be undefined. The reference (`eval`) says where, and
//! [`Program::guard`] writes guards in those places and no others.

mod annotated;
mod attribute;
mod attribute_rules;
mod check;
mod constructs;
mod expr;
mod format;
mod layout;
mod stmt;
mod tidy;
mod types;
mod typing;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use serde::{Deserialize, Serialize};

pub(crate) use annotated::Attributes;
pub use attribute::{Alignment, Attribute, Passing};
pub use constructs::all_constructs;
pub(crate) use expr::operation;
pub use expr::{Expr, Fold, Id, Logic, Place, Root, Step, SubgroupOp};
pub use format::{Conversion, Padding, Radix};
pub use layout::Layout;
pub use stmt::{Arm, Block, Loop, LoopForm, Stmt, Tile, Unroll, Update};
pub use tidy::{each_mention, each_place_mut};
pub use types::{Cooperative, Numeric, Record, Role, Space, Type};
pub(crate) use walk::Site;
pub use walk::{each_block_mut, each_expr, each_expr_mut, each_stmt};

pub use crate::options::{Options, Packing, Sizes, Standard};
use crate::{Feature, Language, MatrixShape};

/// A kernel, its launch and its inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub language: Language,
    pub options: Options,
    /// What the expected values take for granted of the device's floating point.
    pub assumes: BTreeSet<Feature>,
    /// The cooperative-matrix shapes that it may draw on.
    pub shapes: Vec<MatrixShape>,
    pub grid: Grid,
    pub records: Vec<Record>,
    pub variables: BTreeMap<VariableId, Variable>,
    /// A function calls only those before it.
    pub functions: BTreeMap<FunctionId, Function>,
    /// The kernel runs these in turn. They share no variable but an input, and none returns.
    pub bodies: Vec<Block>,
}

/// The launch. Work-items are numbered group by group, each time with x fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    pub local: [u32; 3],
    pub groups: [u32; 3],
    /// Set where the program depends on full subgroups of this size.
    pub subgroup: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VariableId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub ty: Type,
    pub storage: Storage,
}

/// Where a variable lives. Values are the bits of each scalar, in the order of its [`Layout`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Storage {
    /// A local variable or a parameter.
    Private,
    Volatile,
    /// A private array that is only used element by element, so its size may be specialized.
    Scratch,
    /// A GLSL `out` parameter, which starts with no value.
    Out,
    /// Local memory.
    Shared,
    /// A read-only buffer, with the values of each copy in turn.
    Input(Scope, Vec<u64>),
    /// A buffer that starts as zeros, and is checked after the run.
    Output(Scope),
    /// A constant at program scope.
    Table(Vec<u64>),
    /// A scalar specialization constant, with its value at pipeline creation if it is set.
    Specialization {
        default: u64,
        set: Option<u64>,
    },
}

/// Who gets a copy of a buffer variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scope {
    Launch,
    Group,
    Item,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub parameters: Vec<VariableId>,
    pub result: Option<Type>,
    /// It uses no buffer, and in OpenCL C reaches local memory only through a pointer.
    pub body: Block,
}

impl Grid {
    pub fn group_size(&self) -> usize {
        self.local.iter().product::<u32>() as usize
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().product::<u32>() as usize
    }

    pub fn items(&self) -> usize {
        self.group_size() * self.group_count()
    }

    pub fn dimensions(&self) -> usize {
        (1..3).rfind(|&axis| self.local[axis] * self.groups[axis] > 1).unwrap_or(0) + 1
    }

    pub fn copies(&self, scope: Scope) -> usize {
        match scope {
            Scope::Launch => 1,
            Scope::Group => self.group_count(),
            Scope::Item => self.items(),
        }
    }
}

impl Storage {
    pub fn scope(&self) -> Scope {
        match self {
            Storage::Private | Storage::Volatile | Storage::Scratch | Storage::Out => Scope::Item,
            Storage::Shared => Scope::Group,
            Storage::Input(scope, _) | Storage::Output(scope) => *scope,
            Storage::Table(_) | Storage::Specialization { .. } => Scope::Launch,
        }
    }

    pub fn space(&self) -> Space {
        match self {
            Storage::Private | Storage::Volatile | Storage::Scratch | Storage::Out => Space::Private,
            Storage::Shared => Space::Local,
            Storage::Input(..) => Space::GlobalReadOnly,
            Storage::Output(_) => Space::Global,
            Storage::Table(_) | Storage::Specialization { .. } => Space::Constant,
        }
    }
}

impl Program {
    pub fn new(language: Language, grid: Grid) -> Program {
        Program {
            language,
            options: Options::default(),
            assumes: BTreeSet::new(),
            shapes: Vec::new(),
            grid,
            records: Vec::new(),
            variables: BTreeMap::new(),
            functions: BTreeMap::new(),
            bodies: Vec::new(),
        }
    }

    pub fn declare(&mut self, ty: impl Into<Type>, storage: Storage) -> VariableId {
        let id = VariableId(self.variables.last_key_value().map_or(0, |(last, _)| last.0 + 1));
        self.variables.insert(id, Variable { ty: ty.into(), storage });
        id
    }

    pub fn define(&mut self, function: Function) -> FunctionId {
        let id = FunctionId(self.functions.last_key_value().map_or(0, |(last, _)| last.0 + 1));
        self.functions.insert(id, function);
        id
    }

    /// The outermost blocks: each function's, then the kernel's.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.functions.values().map(|function| &function.body).chain(&self.bodies)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.functions.values_mut().map(|function| &mut function.body).chain(&mut self.bodies)
    }
}

impl Index<VariableId> for Program {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[&id]
    }
}

impl Index<FunctionId> for Program {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[&id]
    }
}

impl Index<RecordId> for Program {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}
