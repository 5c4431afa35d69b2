//! The planted miscompiles. No two need the same thing of a program.

use rspirv::spirv::{GlslStd450Op as Gl, Op};

use crate::site::Operation::{Core, Library};
use crate::site::{Needs, Operation, Site};

pub struct Plant {
    pub name: &'static str,
    pub site: Site,
    /// Only the lanes in which this operand has these bits go wrong.
    pub edge: Option<(usize, u64)>,
    pub fault: Fault,
}

#[derive(Clone, Copy)]
pub enum Fault {
    /// Another operation is done on the same operands.
    Becomes(Operation),
    /// These bits of an integer result are inverted.
    Flips(u64),
    Gives(u64),
    GivesFirstOperand,
}

fn plant(name: &'static str, operation: Operation, bits: u32, fault: Fault) -> Plant {
    Plant { name, site: Site { operation, bits, needs: Needs::Nothing }, edge: None, fault }
}

impl Plant {
    fn needs(self, needs: Needs) -> Plant {
        Plant { site: Site { needs, ..self.site }, ..self }
    }

    fn of(self, inner: Op) -> Plant {
        self.needs(Needs::OperandFrom(inner))
    }

    fn at(self, operand: usize, bits: u64) -> Plant {
        Plant { edge: Some((operand, bits)), ..self }
    }
}

#[rustfmt::skip]
pub fn all() -> Vec<Plant> {
    use Fault::*;
    vec![
        // One operation, whatever consumes it.
        plant("bit-count", Core(Op::BitCount), 32, Flips(1)),
        plant("bit-reverse", Core(Op::BitReverse), 32, Flips(1 << 31)),
        plant("find-lsb", Library(Gl::FindILsb), 32, Becomes(Library(Gl::FindUMsb))),
        plant("sign-i16", Library(Gl::SSign), 16, GivesFirstOperand),
        plant("floor-f32", Library(Gl::Floor), 32, Becomes(Library(Gl::Trunc))),
        plant("remainder-u64", Core(Op::UMod), 64, Flips(1)),
        // Pairs that differ only in their operator.
        plant("min-u16", Library(Gl::UMin), 16, Becomes(Library(Gl::SMin))),
        plant("max-u16", Library(Gl::UMax), 16, Becomes(Library(Gl::SMax))),
        plant("less-i64", Core(Op::SLessThan), 64, Becomes(Core(Op::ULessThan))),
        plant("greater-i64", Core(Op::SGreaterThan), 64, Becomes(Core(Op::UGreaterThan))),
        // Pairs that differ only in their width, with a width between them that is right.
        plant("shift-right-i8", Core(Op::ShiftRightArithmetic), 8, Becomes(Core(Op::ShiftRightLogical))),
        plant("shift-right-i64", Core(Op::ShiftRightArithmetic), 64, Becomes(Core(Op::ShiftRightLogical))),
        plant("complement-8", Core(Op::Not), 8, Flips(1 << 7)),
        plant("complement-64", Core(Op::Not), 64, Flips(1 << 63)),
        // Two operations, each of which is right alone.
        plant("add-of-multiply-32", Core(Op::IAdd), 32, Becomes(Core(Op::ISub))).of(Op::IMul),
        plant("xor-of-shift-left-32", Core(Op::BitwiseXor), 32, Becomes(Core(Op::BitwiseOr))).of(Op::ShiftLeftLogical),
        plant("and-of-complement-16", Core(Op::BitwiseAnd), 16, Becomes(Core(Op::BitwiseXor))).of(Op::Not),
        plant("abs-of-subtract-i32", Library(Gl::SAbs), 32, GivesFirstOperand).of(Op::ISub),
        plant("widen-of-negate-i16", Core(Op::SConvert), 16, Gives(0x8000)).of(Op::SNegate).at(0, 0x8000),
        // One edge value.
        plant("negate-least-i32", Core(Op::SNegate), 32, Gives(0x7fff_ffff)).at(0, 1 << 31),
        plant("subtract-least-64", Core(Op::ISub), 64, GivesFirstOperand).at(1, 1 << 63),
        plant("multiply-by-ones-16", Core(Op::IMul), 16, GivesFirstOperand).at(1, 0xffff),
        plant("divide-greatest-u32", Core(Op::UDiv), 32, Flips(1)).at(0, 0xffff_ffff),
        plant("find-msb-of-minus-one", Library(Gl::FindSMsb), 32, Gives(31)).at(0, 0xffff_ffff),
        plant("shift-left-by-63", Core(Op::ShiftLeftLogical), 64, Gives(0)).at(1, 63),
        plant("to-int-of-minus-one-f32", Core(Op::ConvertFToS), 32, Gives(0)).at(0, (-1f32).to_bits().into()),
        // One kind of operand.
        plant("divide-by-constant-i16", Core(Op::SDiv), 16, Flips(1)).needs(Needs::ConstantLastOperand),
        plant("min-of-vectors-i8", Library(Gl::SMin), 8, Becomes(Library(Gl::SMax))).needs(Needs::Vectors),
        // A loop or a barrier.
        plant("or-in-loop-32", Core(Op::BitwiseOr), 32, Becomes(Core(Op::BitwiseXor))).needs(Needs::Loop),
        plant("subtract-in-loop-8", Core(Op::ISub), 8, Becomes(Core(Op::IAdd))).needs(Needs::Loop),
        plant("load-after-barrier-16", Core(Op::Load), 16, Flips(1)).needs(Needs::SharedAfterBarrier),
        plant("add-after-barrier-32", Core(Op::IAdd), 32, Flips(2)).needs(Needs::SharedAfterBarrier),
    ]
}
