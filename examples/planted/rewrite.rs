//! Puts the plants' faults into a module.

use rspirv::spirv::Op;

use crate::module::{BOUND, Id, Instruction, Module, Shape};
use crate::plants::{Fault, Plant};
use crate::site::{Operation, Surroundings};
use crate::steering;

struct Writer<'a> {
    module: &'a Module,
    bound: Id,
    /// New types and constants.
    declarations: Vec<Instruction>,
    functions: Vec<Instruction>,
}

/// The module's bytes with the plants in it. They are unchanged if no plant applies.
pub fn plant(module: &Module, plants: &[Plant]) -> Vec<u8> {
    let steers = steering::values(module);
    let mut writer =
        Writer { module, bound: module.header[BOUND], declarations: Vec::new(), functions: Vec::new() };
    let mut around = Surroundings::default();
    let (globals, functions) = module.code.split_at(module.functions);
    for instruction in functions {
        around.pass(instruction);
        let is_free = module.result(instruction).is_some_and(|id| !steers[id as usize]);
        match plants.iter().find(|plant| is_free && plant.site.matches(module, instruction, &around)) {
            Some(plant) => writer.miscompile(instruction, plant),
            None => writer.functions.push(instruction.clone()),
        }
    }
    let mut words = module.header.clone();
    words[BOUND] = writer.bound;
    words.extend(
        globals.iter().chain(&writer.declarations).chain(&writer.functions).flat_map(Instruction::encode),
    );
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

impl Writer<'_> {
    /// The last instruction written takes over the original's id, so that its users need no change.
    fn miscompile(&mut self, original: &Instruction, plant: &Plant) {
        let (ty, operands) = (original.words[0], original.operands());
        let right = self.emit(original.op, ty, &original.words[2..]);
        let wrong = match plant.fault {
            Fault::Becomes(Operation::Core(op)) => self.emit(op, ty, operands),
            Fault::Becomes(Operation::Library(op)) => {
                self.emit(Op::ExtInst, ty, &[&[original.words[2], op as u32], operands].concat())
            }
            Fault::Flips(bits) => {
                let mask = self.constant(ty, bits);
                self.emit(Op::BitwiseXor, ty, &[right, mask])
            }
            Fault::Gives(bits) => {
                let value = self.constant(ty, bits);
                self.emit(Op::CopyObject, ty, &[value])
            }
            // Unlike a copy, this allows an operand of the other signedness.
            Fault::GivesFirstOperand => self.emit(Op::BitwiseOr, ty, &[operands[0], operands[0]]),
        };
        if let Some((operand, bits)) = plant.edge {
            let is_edge = self.equals(operands[operand], bits);
            self.emit(Op::Select, ty, &[is_edge, wrong, right]);
        }
        self.functions.last_mut().expect("an instruction was written").words[1] = original.words[1];
    }

    fn equals(&mut self, value: Id, bits: u64) -> Id {
        let ty = self.module.type_of(value).expect("an operand has a type");
        let (shape, constant) = (self.shape(ty), self.constant(ty, bits));
        let mut truth = self.declare_type(Op::TypeBool, &[]);
        if shape.lanes > 1 {
            truth = self.declare_type(Op::TypeVector, &[truth, shape.lanes]);
        }
        self.emit(if shape.is_float { Op::FOrdEqual } else { Op::IEqual }, truth, &[value, constant])
    }

    /// The low bits of `bits`, in every lane.
    fn constant(&mut self, ty: Id, bits: u64) -> Id {
        let shape = self.shape(ty);
        let (unused, high) = (64 - shape.bits, bits << (64 - shape.bits));
        // A literal narrower than a word is extended as its type's sign says.
        let extended = if shape.is_signed { (high as i64 >> unused) as u64 } else { high >> unused };
        let literal = [extended as u32, (extended >> 32) as u32];
        let scalar =
            self.declare(Op::Constant, shape.component, &literal[..shape.bits.div_ceil(32) as usize]);
        match shape.lanes {
            1 => scalar,
            lanes => self.declare(Op::ConstantComposite, ty, &vec![scalar; lanes as usize]),
        }
    }

    fn shape(&self, ty: Id) -> Shape {
        self.module.shape(ty).expect("plants apply to scalars and vectors")
    }

    /// A module may declare a type only once.
    fn declare_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let mut known = self.module.code[..self.module.functions].iter().chain(&self.declarations);
        if let Some(ty) = known.find(|it| it.op == op && it.words[1..] == *operands) {
            return ty.words[0];
        }
        let id = self.new_id();
        self.declarations.push(Instruction { op, words: [&[id], operands].concat() });
        id
    }

    fn declare(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.declarations.push(Instruction { op, words: [&[ty, id], operands].concat() });
        id
    }

    fn emit(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.functions.push(Instruction { op, words: [&[ty, id], operands].concat() });
        id
    }

    fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }
}
