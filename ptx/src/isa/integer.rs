//! Integer arithmetic (PTX ISA 9.7.1) and carry chains (9.7.2).

use super::{Opcode, Operation, Semantics, Spread};
use crate::types::Type;
use crate::value::ones;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Low,
    High,
    Wide,
}

const PARTS: [(&str, Part); 3] = [("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)];

pub(super) fn decode(opcode: &mut Opcode) -> Option<Operation> {
    if matches!(opcode.name, "dp4a" | "dp2a") {
        return dot_product(opcode);
    }
    let [ty] = opcode.types()?;
    let name = opcode.name;
    let operation = match name {
        "add" if opcode.take("sat") => {
            Operation::total(2, move |[a, b, ..]| ty.saturate(ty.integer(a) + ty.integer(b)) as u64)
        }
        "sub" if opcode.take("sat") => {
            Operation::total(2, move |[a, b, ..]| ty.saturate(ty.integer(a) - ty.integer(b)) as u64)
        }
        "add" => Operation::total(2, |[a, b, ..]| a.wrapping_add(b)).spreading(Spread::Upward),
        "sub" => Operation::total(2, |[a, b, ..]| a.wrapping_sub(b)).spreading(Spread::Upward),
        "neg" => Operation::total(1, |[a, ..]| a.wrapping_neg()).spreading(Spread::Upward),
        "abs" => Operation::total(1, move |[a, ..]| ty.integer(a).unsigned_abs() as u64),
        "mul" | "mad" | "mul24" | "mad24" => multiply(opcode, ty)?,
        "sad" => Operation::total(3, move |[a, b, c, _]| {
            c.wrapping_add(ty.integer(a).abs_diff(ty.integer(b)) as u64)
        }),
        // The ISA leaves the rounding of negative quotients to the machine. Every GPU truncates, and
        // compilers rely on that when they emit these for C's operators.
        "div" => Operation::partial(2, move |[a, b, ..]| {
            let quotient = ty.integer(a).checked_div(ty.integer(b))?;
            (ty.saturate(quotient) == quotient).then_some(quotient as u64)
        }),
        "rem" => {
            Operation::partial(2, move |[a, b, ..]| Some(ty.integer(a).checked_rem(ty.integer(b))? as u64))
        }
        "min" | "max" => {
            let floor = if opcode.take("relu") { 0 } else { i128::MIN };
            match opcode.name {
                "min" => {
                    Operation::total(2, move |[a, b, ..]| ty.integer(a).min(ty.integer(b)).max(floor) as u64)
                }
                _ => {
                    Operation::total(2, move |[a, b, ..]| ty.integer(a).max(ty.integer(b)).max(floor) as u64)
                }
            }
        }
        _ => return None,
    };
    Some(operation.in_lanes(ty))
}

#[inline(always)]
fn high_product(ty: Type, a: u64, b: u64) -> u64 {
    (ty.integer(a).wrapping_mul(ty.integer(b)) >> ty.width) as u64
}

/// `mul` is `mad` with an addend of zero, which is what an unused operand holds.
fn multiply(opcode: &mut Opcode, ty: Type) -> Option<Operation> {
    let inputs = if opcode.name.starts_with("mad") { 3 } else { 2 };
    let part = opcode.take_from(&PARTS)?;
    let saturates = part == Part::High && opcode.take("sat");
    let finish = move |product: u64, c: u64| match saturates {
        true => ty.saturate(ty.integer(product) + ty.integer(c)) as u64,
        false => product.wrapping_add(c),
    };
    Some(match part {
        _ if opcode.name.ends_with("24") => {
            let (narrow, shift) = (ty.with_width(24), if part == Part::High { 16 } else { 0 });
            Operation::total(inputs, move |[a, b, c, _]| {
                finish(((narrow.integer(a) * narrow.integer(b)) >> shift) as u64, c)
            })
        }
        Part::Low => Operation::total(inputs, |[a, b, c, _]| a.wrapping_mul(b).wrapping_add(c))
            .spreading(Spread::Upward),
        Part::High => Operation::total(inputs, move |[a, b, c, _]| finish(high_product(ty, a, b), c)),
        Part::Wide => Operation::total(inputs, move |[a, b, c, _]| {
            ty.extend(a).wrapping_mul(ty.extend(b)).wrapping_add(c)
        })
        .spreading(Spread::Upward),
    })
}

fn dot_product(opcode: &mut Opcode) -> Option<Operation> {
    let [left, right] = opcode.types()?;
    let (count, first) = match opcode.name {
        "dp4a" => (4, 0),
        _ => (2, opcode.take_from(&[("lo", 0), ("hi", 2)])?),
    };
    let (left, right) = (left.with_width(32 / count), right.with_width(8));
    Some(Operation::total(3, move |[a, b, c, _]| {
        let term = |at: u32| left.integer(a >> (at * left.width)) * right.integer(b >> ((first + at) * 8));
        c.wrapping_add((0..count).map(term).sum::<i128>() as u64)
    }))
}

pub(super) fn with_carry(opcode: &mut Opcode) -> Option<Semantics> {
    let [ty] = opcode.types()?;
    let (reads_carry, writes_carry) = (opcode.name.ends_with('c'), opcode.take("cc"));
    let subtracts = opcode.name.starts_with("sub");
    let part = if opcode.name.starts_with("mad") { Some(opcode.take_from(&PARTS[..2])?) } else { None };
    // The bit above the result is the carry, or the borrow.
    let exact = move |[a, b, c, d]: [u64; 4]| {
        let terms = match part {
            None => [a, b, c],
            Some(Part::High) => [high_product(ty, a, b), c, d],
            Some(_) => [a.wrapping_mul(b), c, d],
        };
        let [x, y, flag] = terms.map(|term| i128::from(term & ones(ty.width)));
        if subtracts { x - y - flag } else { x + y + flag }
    };
    let inputs = 2 + usize::from(part.is_some()) + usize::from(reads_carry);
    Some(Semantics {
        first: Operation::total(inputs, move |operands| exact(operands) as u64),
        second: writes_carry
            .then(|| Operation::total(inputs, move |operands| (exact(operands) >> ty.width) as u64)),
        reads_carry,
        writes_carry,
    })
}
