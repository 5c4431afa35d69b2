//! Comparison and selection (PTX ISA 9.7.6, 9.7.7 and 9.7.3.1).

use std::cmp::Ordering;

use super::{Opcode, Operation, Semantics, Spread};
use crate::types::Type;
use crate::value::ones;

/// A comparison is the set of relations for which it holds.
#[derive(Clone, Copy)]
pub(super) struct Relations(u8);

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

impl Relations {
    pub fn named(name: &str) -> Option<Relations> {
        Some(Relations(match name {
            "eq" => EQUAL,
            "ne" => LESS | GREATER,
            "lt" | "lo" => LESS,
            "le" | "ls" => LESS | EQUAL,
            "gt" | "hi" => GREATER,
            "ge" | "hs" => GREATER | EQUAL,
            "num" => LESS | EQUAL | GREATER,
            "nan" => UNORDERED,
            "equ" | "neu" | "ltu" | "leu" | "gtu" | "geu" => Relations::named(&name[..2])?.0 | UNORDERED,
            _ => return None,
        }))
    }

    #[inline(always)]
    pub fn include(self, ordering: Option<Ordering>) -> bool {
        let relation = match ordering {
            Some(Ordering::Less) => LESS,
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            None => UNORDERED,
        };
        self.0 & relation != 0
    }
}

#[inline(always)]
fn order(ty: Type, ftz: bool, a: u64, b: u64) -> Option<Ordering> {
    match ty.format() {
        Some(format) => format.compare(format.flush(a, ftz), format.flush(b, ftz)),
        None => Some(ty.integer(a).cmp(&ty.integer(b))),
    }
}

pub(super) fn decode(opcode: &mut Opcode) -> Option<Semantics> {
    let ftz = opcode.take("ftz");
    let operation = match opcode.name {
        "selp" => {
            Operation::total(3, |[a, b, c, _]| if c & 1 == 1 { a } else { b }).spreading(Spread::Bitwise(3))
        }
        "slct" => {
            let [_, ty] = opcode.types()?;
            Operation::total(
                3,
                move |[a, b, c, _]| if order(ty, ftz, c, 0).is_some_and(Ordering::is_ge) { a } else { b },
            )
            .spreading(Spread::Bitwise(2))
        }
        "testp" => classify(opcode)?,
        _ => return set(opcode, ftz),
    };
    Some(operation.into())
}

fn set(opcode: &mut Opcode, ftz: bool) -> Option<Semantics> {
    let is_unsigned_only = ["lo", "ls", "hi", "hs"].iter().any(|name| opcode.has(name));
    let ty = *opcode.types.last().filter(|ty| ty.lanes <= 2 && !(is_unsigned_only && ty.is_signed()))?;
    let relations = opcode.take_with(Relations::named)?;
    // A truth table, indexed by the comparison and twice the third operand.
    let combination = opcode.take_from(&[("and", 0b1000), ("or", 0b1110), ("xor", 0b0110)]);
    let (inputs, table): (usize, u64) = combination.map_or((2, 0b1010), |table| (3, table));
    let test = move |[a, b, c, _]: [u64; 4], shift: u32, negated: bool| {
        let holds = relations.include(order(ty, ftz, a >> shift, b >> shift)) != negated;
        table >> (u64::from(holds) | (c & 1) << 1) & 1
    };
    if opcode.name == "setp" {
        // The second predicate is of the upper lane, or else of the complement.
        let (shift, negated) = if ty.lanes == 2 { (ty.width, false) } else { (0, true) };
        let second = Some(Operation::total(inputs, move |operands| test(operands, shift, negated)));
        return Some(Semantics {
            second,
            ..Operation::total(inputs, move |operands| test(operands, 0, false)).into()
        });
    }
    let [result, _] = opcode.types()?;
    let width = result.bits().div_ceil(ty.lanes);
    let truth = result.format().map_or(ones(width), |format| format.one());
    let lanes = move |operands| {
        (0..ty.lanes)
            .fold(0, |all, lane| all | (test(operands, lane * ty.width, false) * truth) << (lane * width))
    };
    Some(Operation::total(inputs, lanes).into())
}

fn classify(opcode: &mut Opcode) -> Option<Operation> {
    let format = opcode.types::<1>()?[0].format()?;
    // One bit each for zero and normal numbers, subnormal ones, infinities and NaN.
    let classes: u64 = opcode.take_from(&[
        ("normal", 0b0001),
        ("subnormal", 0b0010),
        ("finite", 0b0011),
        ("infinite", 0b0100),
        ("number", 0b0111),
        ("notanumber", 0b1000),
    ])?;
    Some(Operation::total(1, move |[a, ..]| {
        let class = match format.magnitude(a).cmp(&format.infinity()) {
            Ordering::Less => u32::from(format.is_subnormal(a)),
            Ordering::Equal => 2,
            Ordering::Greater => 3,
        };
        classes >> class & 1
    }))
}
