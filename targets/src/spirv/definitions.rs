//! A module's types and constants, as they are once it is specialized.
//!
//! SPIR-V defines each before its use, so one pass works everything out. The module may be invalid:
//! what cannot be worked out is left unknown.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use rspirv::spirv::{Decoration, Op};
use warpsmith_gen::Scalar;
use warpsmith_gen::case::Constant;

use super::{Instruction, instructions};

#[derive(Default)]
pub(super) struct Definitions<'a> {
    /// The first parameter of each decoration, by target and member.
    decorations: HashMap<(u32, Option<u32>, Decoration), u32>,
    types: HashMap<u32, (Op, &'a [u32])>,
    /// Bytes, by the explicit layout where there is one, and otherwise without padding.
    sizes: HashMap<u32, u64>,
    /// The size and alignment that std430 would give.
    padded: HashMap<u32, (u64, u64)>,
    /// The components of each scalar or vector constant.
    values: HashMap<u32, Vec<Constant>>,
}

impl<'a> Definitions<'a> {
    pub fn of(module: &'a [u32], specialized: &BTreeMap<u32, Constant>) -> Definitions<'a> {
        let mut known = Definitions::default();
        for instruction in instructions(module) {
            known.read(instruction, specialized);
        }
        known
    }

    pub fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, None, decoration)).copied()
    }

    /// The instruction that declares a type, and its operands after the id.
    pub fn ty(&self, id: u32) -> Option<(Op, &'a [u32])> {
        self.types.get(&id).copied()
    }

    pub fn size(&self, ty: u32) -> u64 {
        self.sizes.get(&ty).copied().unwrap_or(0)
    }

    /// Where a value ends if std430 places it after `start` bytes.
    pub fn end_after(&self, start: u64, ty: u32) -> u64 {
        let (size, alignment) = self.padded(ty);
        start.checked_next_multiple_of(alignment).unwrap_or(u64::MAX).saturating_add(size)
    }

    /// A scalar type, or a vector's component.
    pub fn scalar(&self, ty: u32) -> Option<Scalar> {
        let (op, operands) = match self.ty(ty)? {
            (Op::TypeVector, &[component, _]) => self.ty(component)?,
            other => other,
        };
        Scalar::ALL.into_iter().find(|scalar| match (op, operands) {
            (Op::TypeBool, _) => *scalar == Scalar::Bool,
            (Op::TypeFloat, &[bits]) => scalar.is_float() && scalar.bits() == bits,
            (Op::TypeInt, &[bits, signed]) => {
                scalar.is_integer() && scalar.bits() == bits && scalar.is_signed() == (signed == 1)
            }
            _ => false,
        })
    }

    /// The bytes of a struct that a member takes, if the struct has an explicit layout.
    pub fn extent(&self, owner: u32, member: u32, ty: u32) -> Option<Range<u64>> {
        let start = u64::from(*self.decorations.get(&(owner, Some(member), Decoration::Offset))?);
        Some(start..start.saturating_add(self.member_size(owner, member, ty)))
    }

    /// The components of a constant.
    pub fn value(&self, id: u32) -> Option<&[Constant]> {
        self.values.get(&id).map(Vec::as_slice)
    }

    pub fn numbers(&self, id: u32) -> Option<Vec<u32>> {
        Some(self.values.get(&id)?.iter().map(|value| value.bits.try_into().unwrap_or(u32::MAX)).collect())
    }

    pub fn number(&self, id: u32) -> Option<u32> {
        self.numbers(id)?.first().copied()
    }

    fn read(&mut self, instruction: Instruction<'a>, specialized: &BTreeMap<u32, Constant>) -> Option<()> {
        use Op::*;
        match (instruction.op()?, instruction.operands) {
            // A struct may hold the pointer before the pointer's own definition.
            (TypeForwardPointer, &[id, _]) => _ = self.sizes.insert(id, 8),
            (Decorate, &[id, kind, ref rest @ ..]) => self.decorate(id, None, kind, rest),
            (MemberDecorate, &[id, member, kind, ref rest @ ..]) => {
                self.decorate(id, Some(member), kind, rest)
            }
            (
                op @ (TypeBool
                | TypeInt
                | TypeFloat
                | TypeVector
                | TypeMatrix
                | TypeArray
                | TypeRuntimeArray
                | TypeStruct
                | TypePointer
                | TypeImage
                | TypeSampler
                | TypeSampledImage
                | TypeCooperativeMatrixKHR),
                &[id, ref rest @ ..],
            ) => {
                self.types.insert(id, (op, rest));
                self.sizes.insert(id, self.measure(id, op, rest)?);
                self.padded.insert(id, self.pad(id, op, rest)?);
            }
            (op, &[ty, id, ref rest @ ..]) => {
                let default = self.evaluate(op, ty, rest)?;
                let set = self.decoration(id, Decoration::SpecId).and_then(|key| specialized.get(&key));
                self.values.insert(id, set.map_or(default, |&value| vec![value]));
            }
            _ => {}
        }
        Some(())
    }

    fn decorate(&mut self, id: u32, member: Option<u32>, kind: u32, parameters: &[u32]) {
        if let Some(kind) = Decoration::from_u32(kind) {
            self.decorations.insert((id, member, kind), parameters.first().copied().unwrap_or(0));
        }
    }

    fn measure(&self, id: u32, op: Op, operands: &[u32]) -> Option<u64> {
        Some(match (op, operands) {
            (Op::TypeBool, _) => 4,
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => u64::from(bits / 8),
            (Op::TypePointer, _) => 8,
            (Op::TypeVector | Op::TypeMatrix, &[part, count]) => self.size(part).saturating_mul(count.into()),
            (Op::TypeArray, &[element, length]) => {
                let stride =
                    self.decoration(id, Decoration::ArrayStride).map_or(self.size(element), u64::from);
                let before_last = self.number(length)?.saturating_sub(1);
                stride.saturating_mul(before_last.into()).saturating_add(self.size(element))
            }
            (Op::TypeStruct, members) => (0..).zip(members).fold(0, |end: u64, (member, &ty)| {
                self.extent(id, member, ty)
                    .map_or(end.saturating_add(self.size(ty)), |extent| end.max(extent.end))
            }),
            _ => 0,
        })
    }

    fn padded(&self, ty: u32) -> (u64, u64) {
        self.padded.get(&ty).map_or((0, 1), |&(size, alignment)| (size, alignment.max(1)))
    }

    fn pad(&self, id: u32, op: Op, operands: &[u32]) -> Option<(u64, u64)> {
        let repeated = |part, count: u32| {
            let (size, alignment) = self.padded(part);
            Some((size.checked_next_multiple_of(alignment)?.saturating_mul(count.into()), alignment))
        };
        match (op, operands) {
            (Op::TypeVector, &[part, count]) => {
                Some((self.size(id), self.size(part).saturating_mul(u64::from(count).next_power_of_two())))
            }
            (Op::TypeMatrix, &[column, count]) => repeated(column, count),
            (Op::TypeArray, &[element, length]) => repeated(element, self.number(length)?),
            (Op::TypeStruct, members) => {
                let alignment = members.iter().map(|&member| self.padded(member).1).max()?;
                let end = members.iter().fold(0, |end, &member| self.end_after(end, member));
                Some((end.checked_next_multiple_of(alignment).unwrap_or(u64::MAX), alignment))
            }
            _ => Some((self.size(id), self.size(id))),
        }
    }

    /// A matrix takes its stride from the struct that holds it.
    fn member_size(&self, owner: u32, member: u32, ty: u32) -> u64 {
        let decoration = |kind| self.decorations.get(&(owner, Some(member), kind));
        let strided = || {
            let (Op::TypeMatrix, &[column, columns]) = self.ty(ty)? else { return None };
            let (Op::TypeVector, &[scalar, rows]) = self.ty(column)? else { return None };
            let (lines, across) =
                decoration(Decoration::RowMajor).map_or((columns, rows), |_| (rows, columns));
            let before_last =
                u64::from(*decoration(Decoration::MatrixStride)?) * u64::from(lines.checked_sub(1)?);
            before_last.checked_add(self.size(scalar).checked_mul(across.into())?)
        };
        strided().unwrap_or(self.size(ty))
    }

    fn evaluate(&self, op: Op, ty: u32, operands: &[u32]) -> Option<Vec<Constant>> {
        use Op::*;
        let one = |bits: u64| {
            self.scalar(ty).map(|scalar| vec![self::Constant { scalar, bits: bits & scalar.mask() }])
        };
        match (op, operands) {
            (ConstantTrue | SpecConstantTrue, _) => one(1),
            (ConstantFalse | SpecConstantFalse | ConstantNull, _) => one(0),
            (Constant | SpecConstant, &[low]) => one(low.into()),
            (Constant | SpecConstant, &[low, high]) => one(u64::from(high) << 32 | u64::from(low)),
            (ConstantComposite | SpecConstantComposite, parts) => {
                self.scalar(ty)?;
                parts.iter().map(|part| self.values.get(part)?.first().copied()).collect()
            }
            (SpecConstantOp, &[op, vector, index]) if op == CompositeExtract as u32 => {
                one(self.values.get(&vector)?.get(index as usize)?.bits)
            }
            (SpecConstantOp, &[op, ref ids @ ..]) => {
                let scalars = ids.iter().map(|id| <[_; 1]>::try_from(self.values.get(id)?.as_slice()).ok());
                one(fold(Op::from_u32(op)?, scalars.collect::<Option<Vec<_>>>()?.as_flattened())? as u64)
            }
            _ => None,
        }
    }
}

/// An `OpSpecConstantOp` on scalars, before the result is cut to its width.
fn fold(op: Op, operands: &[Constant]) -> Option<i128> {
    use Op::*;
    let unsigned = |at: usize| operands.get(at).map(|value| i128::from(value.bits));
    let signed = |at: usize| operands.get(at).map(|value| value.scalar.signed().integer(value.bits));
    let (a, b) = (unsigned(0)?, unsigned(1).unwrap_or(0));
    let (signed_a, signed_b) = (signed(0)?, signed(1).unwrap_or(0));
    Some(match op {
        UConvert => a,
        SConvert => signed_a,
        SNegate => -a,
        Not => !a,
        IAdd => a + b,
        ISub => a - b,
        IMul => a.wrapping_mul(b),
        UDiv => a.checked_div(b)?,
        SDiv => signed_a.checked_div(signed_b)?,
        UMod => a.checked_rem(b)?,
        SRem => signed_a.checked_rem(signed_b)?,
        SMod => (signed_a.checked_rem(signed_b)? + signed_b) % signed_b,
        ShiftLeftLogical => a << b.min(64),
        ShiftRightLogical => a >> b.min(64),
        ShiftRightArithmetic => signed_a >> b.min(64),
        BitwiseAnd | LogicalAnd => a & b,
        BitwiseOr | LogicalOr => a | b,
        BitwiseXor => a ^ b,
        LogicalNot => (a == 0).into(),
        Select => unsigned(if a == 0 { 2 } else { 1 })?,
        IEqual | LogicalEqual => (a == b).into(),
        INotEqual | LogicalNotEqual => (a != b).into(),
        ULessThan => (a < b).into(),
        ULessThanEqual => (a <= b).into(),
        UGreaterThan => (a > b).into(),
        UGreaterThanEqual => (a >= b).into(),
        SLessThan => (signed_a < signed_b).into(),
        SLessThanEqual => (signed_a <= signed_b).into(),
        SGreaterThan => (signed_a > signed_b).into(),
        SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => return None,
    })
}
