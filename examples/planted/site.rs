//! Which instructions a plant applies to.

use rspirv::spirv::{GlslStd450Op, Op, StorageClass};

use crate::module::{Id, Instruction, Module};

#[derive(Clone, Copy)]
pub enum Operation {
    Core(Op),
    Library(GlslStd450Op),
}

/// What a plant needs besides its operation and width.
#[derive(Clone, Copy)]
pub enum Needs {
    Nothing,
    /// An operand is directly the result of this.
    OperandFrom(Op),
    ConstantLastOperand,
    Vectors,
    Loop,
    /// It reads shared memory, or an operand does, later in its function than a barrier.
    SharedAfterBarrier,
}

pub struct Site {
    pub operation: Operation,
    /// Of the first operand, or of what a load gives.
    pub bits: u32,
    pub needs: Needs,
}

/// What surrounds an instruction, kept up as a module is read in order.
#[derive(Default)]
pub struct Surroundings {
    /// The merge blocks of the loops that have begun and not ended.
    loops: Vec<Id>,
    after_barrier: bool,
}

impl Surroundings {
    pub fn pass(&mut self, instruction: &Instruction) {
        match instruction.op {
            Op::Function => *self = Surroundings::default(),
            Op::LoopMerge => self.loops.push(instruction.words[0]),
            Op::Label => self.loops.retain(|&merge| merge != instruction.words[0]),
            Op::ControlBarrier => self.after_barrier = true,
            _ => {}
        }
    }
}

impl Site {
    pub fn matches(&self, module: &Module, instruction: &Instruction, around: &Surroundings) -> bool {
        let is_operation = match self.operation {
            Operation::Core(op) => instruction.op == op,
            Operation::Library(op) => instruction.op == Op::ExtInst && instruction.words[3] == op as u32,
        };
        is_operation && self.fits(module, instruction, around) == Some(true)
    }

    fn fits(&self, module: &Module, instruction: &Instruction, around: &Surroundings) -> Option<bool> {
        let (result, operands) = (module.shape(instruction.words[0])?, instruction.operands());
        let shape = match instruction.op {
            Op::Load => Some(result).filter(|shape| !shape.is_float)?,
            _ => module.shape(module.type_of(*operands.first()?)?)?,
        };
        let mut producers = operands.iter().filter_map(|&operand| module.definition(operand));
        let reads_shared = |it: &Instruction| {
            it.op == Op::Load && module.storage(it.words[2]) == Some(StorageClass::Workgroup)
        };
        let has_all = match self.needs {
            Needs::Nothing => true,
            Needs::OperandFrom(op) => producers.any(|it| it.op == op),
            Needs::ConstantLastOperand => {
                matches!(producers.next_back()?.op, Op::Constant | Op::ConstantComposite)
            }
            Needs::Vectors => shape.lanes > 1,
            Needs::Loop => !around.loops.is_empty(),
            Needs::SharedAfterBarrier => {
                around.after_barrier && (reads_shared(instruction) || producers.any(reads_shared))
            }
        };
        Some(shape.bits == self.bits && has_all)
    }
}
