//! Logic, shifts, bit fields and byte permutations (PTX ISA 9.7.1, 9.7.8 and 9.7.9.7).

use super::Spread::Bitwise;
use super::{Opcode, Operation};
use crate::types::Type;
use crate::value::ones;

pub(super) fn decode(opcode: &mut Opcode) -> Option<Operation> {
    let [ty] = opcode.types().filter(|[ty]| ty.lanes == 1)?;
    let (width, all) = (ty.width, ones(ty.width));
    Some(match opcode.name {
        "and" => Operation::total(2, |[a, b, ..]| a & b).spreading(Bitwise(2)),
        "or" => Operation::total(2, |[a, b, ..]| a | b).spreading(Bitwise(2)),
        "xor" => Operation::total(2, |[a, b, ..]| a ^ b).spreading(Bitwise(2)),
        "not" => Operation::total(1, |[a, ..]| !a).spreading(Bitwise(1)),
        "cnot" => Operation::total(1, move |[a, ..]| u64::from(a & all == 0)),
        "lop3" => Operation::total(4, look_up).spreading(Bitwise(3)),
        "shl" => Operation::total(2, |[a, b, ..]| a.unbounded_shl(b as u32)).spreading(Bitwise(1)),
        "shr" if ty.is_signed() => {
            Operation::total(2, move |[a, b, ..]| (ty.extend(a) as i64).unbounded_shr(b as u32) as u64)
                .spreading(Bitwise(1))
        }
        "shr" => {
            Operation::total(2, move |[a, b, ..]| (a & all).unbounded_shr(b as u32)).spreading(Bitwise(1))
        }
        "shf" if width == 32 => {
            let (left, clamps) = (opcode.take_from(&[("l", true), ("r", false)])?, opcode.take_clamp()?);
            Operation::total(3, move |[a, b, c, _]| {
                let (pair, count) = (b << 32 | a & all, limited(c, clamps));
                if left { pair << count >> 32 } else { pair >> count }
            })
            .spreading(Bitwise(2))
        }
        "popc" => Operation::total(1, move |[a, ..]| (a & all).count_ones().into()),
        "clz" => Operation::total(1, move |[a, ..]| ((a & all).leading_zeros() - (64 - width)).into()),
        "brev" => Operation::total(1, move |[a, ..]| a.reverse_bits() >> (64 - width)).spreading(Bitwise(1)),
        "bfind" => {
            let as_shift = opcode.take("shiftamt");
            Operation::total(1, move |[a, ..]| {
                let differing = if ty.integer(a) < 0 { !a & all } else { a & all };
                let found = differing.checked_ilog2().map(|at| if as_shift { width - 1 - at } else { at });
                found.unwrap_or(u32::MAX).into()
            })
        }
        "fns" => {
            Operation::partial(3, |[mask, base, offset, _]| nth_set(mask as u32, base as u32, offset as i32))
        }
        "bfe" => {
            Operation::total(3, move |[a, b, c, _]| extract(ty, a, b as u8, c as u8)).spreading(Bitwise(1))
        }
        "bfi" => Operation::total(4, |[a, b, start, length]| {
            let field = low_bits((length as u8).into()).unbounded_shl((start as u8).into());
            b & !field | a.unbounded_shl((start as u8).into()) & field
        })
        .spreading(Bitwise(2)),
        "szext" => {
            let clamps = opcode.take_clamp()?;
            Operation::total(2, move |[a, b, ..]| extract(ty, a, 0, limited(b, clamps) as u8))
                .spreading(Bitwise(1))
        }
        "bmsk" => {
            let clamps = opcode.take_clamp()?;
            Operation::total(2, move |[a, b, ..]| low_bits(limited(b, clamps)) << limited(a, clamps))
        }
        "prmt" if width == 32 => permute(opcode).spreading(Bitwise(2)),
        _ => return None,
    })
}

fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

pub(super) fn limited(count: u64, clamps: bool) -> u32 {
    if clamps { (count as u32).min(32) } else { count as u32 & 31 }
}

fn look_up([a, b, c, table]: [u64; 4]) -> u64 {
    let select = |by: u64, set: u64, clear: u64| by & set | !by & clear;
    let row = |at: u32| (table >> at & 1).wrapping_neg();
    let pair = |at: u32| select(c, row(at + 1), row(at));
    select(a, select(b, pair(6), pair(4)), select(b, pair(2), pair(0)))
}

fn extract(ty: Type, from: u64, start: u8, length: u8) -> u64 {
    // Past the operand's end lies its sign, so the field can be cut from the extended number.
    let shifted = (ty.integer(from) >> start.min(64)) as u64;
    if length == 0 { 0 } else { ty.with_width(u32::from(length).min(64)).extend(shifted) }
}

fn nth_set(mask: u32, base: u32, offset: i32) -> Option<u64> {
    let (is_set, skipped) =
        (|at: &u32| mask >> at & 1 == 1, (offset.unsigned_abs() as usize).saturating_sub(1));
    let found = match offset {
        _ if base > 31 => return None,
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base).rev().filter(is_set).nth(skipped),
    };
    Some(found.unwrap_or(u32::MAX).into())
}

/// For each mode, the generic selector that each value of the low two bits stands for.
const PERMUTATIONS: [(&str, [u64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

fn permute(opcode: &mut Opcode) -> Operation {
    let mode = opcode.take_from(&PERMUTATIONS);
    Operation::total(3, move |[a, b, c, _]| {
        let (bytes, selectors) = (b << 32 | a & ones(32), mode.map_or(c, |table| table[c as usize & 3]));
        let byte = |at: u32| {
            let selector = selectors >> (4 * at);
            let byte = (bytes >> (8 * (selector & 7))) as u8;
            u64::from(if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }) << (8 * at)
        };
        byte(0) | byte(1) | byte(2) | byte(3)
    })
}
