//! A module as it is run: decoded once, with names resolved to registers, addresses and positions.
//! One PTX instruction may become several here, each with at most one result.

use crate::address::Space;
use crate::isa::Operation;
use crate::types::Type;
use crate::value::Value;

/// A parsed PTX module.
#[derive(Default)]
pub struct Module {
    pub(crate) code: Vec<Instruction>,
    /// The PTX line of each instruction.
    pub(crate) lines: Vec<u32>,
    /// What `.loc` says, in order: from this PTX line on, that line of the main source file.
    pub(crate) source_lines: Vec<(u32, u32)>,
    pub(crate) operations: Vec<Operation>,
    pub(crate) functions: Vec<Function>,
    /// In the order of their regions.
    pub(crate) variables: Vec<Variable>,
}

impl Module {
    /// The names of its kernels.
    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().filter(|function| function.is_kernel).map(|function| function.name.as_str())
    }

    /// The line of the source that a line of the PTX was compiled from, if the PTX says.
    pub fn source_line(&self, ptx_line: u32) -> Option<u32> {
        let after = self.source_lines.partition_point(|&(from, _)| from <= ptx_line);
        Some(self.source_lines[after.checked_sub(1)?].1).filter(|&line| line > 0)
    }
}

pub(crate) struct Variable {
    pub name: String,
    pub space: Space,
    /// None for the shared memory whose size the launch gives.
    pub size: Option<usize>,
    /// The leading bytes. The rest are zero, except in shared memory.
    pub initial: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Function {
    pub name: String,
    pub line: u32,
    pub is_kernel: bool,
    /// The position of its first instruction. None if it is only declared.
    pub start: Option<usize>,
    pub parameters: Vec<Slot>,
    /// For each parameter, the space that it is declared to point into.
    pub pointees: Vec<Option<Space>>,
    pub results: Vec<Slot>,
    /// What its registers start with. Constants are registers that nothing writes.
    pub registers: Vec<Value>,
    pub frame_size: usize,
    pub frame_alignment: usize,
    /// From `.maxntid`.
    pub max_threads: Option<u64>,
    /// From `.reqntid`.
    pub required_block: Option<[u32; 3]>,
}

/// Bytes in a function's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub offset: usize,
    pub size: usize,
}

/// A position among a function's registers.
pub(crate) type Register = u32;

/// Holds the local address of the function's frame.
pub(crate) const FRAME: Register = 0;
pub(crate) const ZERO: Register = 1;
/// `CC.CF`.
pub(crate) const CARRY: Destination = Destination { register: 2, width: 1 };
/// `_`.
pub(crate) const SINK: Destination = Destination { register: 3, width: 64 };

#[derive(Clone, Copy, Debug)]
pub(crate) struct Destination {
    pub register: Register,
    /// As it was declared. What is written is cut to this.
    pub width: u32,
}

/// A position among the module's operations.
pub(crate) type OperationId = u32;

pub(crate) enum Instruction {
    Compute {
        operation: OperationId,
        to: Destination,
        from: [Register; 4],
    },
    Move {
        to: Destination,
        from: Register,
    },
    Special {
        to: Destination,
        which: Special,
    },
    Load {
        to: Destination,
        access: Access,
        signed: bool,
    },
    Store {
        from: Register,
        access: Access,
    },
    Atomic(Box<Atomic>),
    Jump {
        target: usize,
    },
    JumpIf {
        predicate: Register,
        is: bool,
        target: usize,
    },
    JumpIndexed {
        index: Register,
        targets: Vec<usize>,
    },
    Call(Box<Call>),
    Return,
    Exit,
    Trap,
    /// The thread may be waiting for another, which should get its turn.
    Yield,
    Collective(Box<Collective>),
    /// An error only if a thread reaches it.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub space: Space,
    pub base: Register,
    pub offset: i32,
    pub size: u8,
    /// Which element of a vector this is, and the size of the whole, to which it must be aligned.
    pub element: u8,
    pub vector_size: u8,
}

pub(crate) struct Atomic {
    /// Gives the new contents from the old and the operands.
    pub operation: OperationId,
    pub to: Destination,
    pub from: [Register; 2],
    pub access: Access,
}

pub(crate) struct Call {
    /// Holds the function's address.
    pub callee: Register,
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Special {
    Thread(u8),
    BlockSize(u8),
    Block(u8),
    GridSize(u8),
    Lane,
    /// The lanes below, at and above this one.
    LaneMask([bool; 3]),
    DynamicSharedSize,
}

/// An instruction at which threads wait for each other.
pub(crate) struct Collective {
    pub kind: CollectiveKind,
    pub to: Vec<Destination>,
    pub from: Vec<Register>,
    /// The mask of lanes that take part, or the number of a block's barrier.
    pub group: Register,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CollectiveKind {
    /// With `aligned`, all threads must be at the same instruction.
    Barrier {
        aligned: bool,
        tally: Option<Tally>,
    },
    WarpBarrier,
    Shuffle(Shuffle),
    Vote(Tally),
    Match {
        all: bool,
        width: u32,
    },
    Reduce(OperationId),
    MatrixLoad(Tile),
    MatrixStore(Tile),
    /// The fragments are D, A, B and C.
    MatrixMultiply {
        fragments: [Fragment; 4],
        saturate: bool,
    },
}

/// What is made of one predicate from each thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tally {
    All,
    Any,
    Uniform,
    Count,
    Ballot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

/// A matrix that is spread over the registers of a warp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fragment {
    pub rows: usize,
    pub columns: usize,
    pub element: Type,
    /// In each lane.
    pub registers: usize,
}

/// A matrix in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tile {
    pub fragment: Fragment,
    pub space: Space,
    pub row_major: bool,
}
