//! GLSL's bit-field, extended-arithmetic and integer packing functions.

use super::builtins::high_half;
use super::row::row;
use super::shape::{Dimension, INTEGERS, Instance, T, U, WORDS, fixed};
use super::{Application, Context, Domain, Row, Term};
use crate::float::Cell;
use crate::{Feature, Scalar};

const INTEGER: &str = "GLSL 4.60, 8.8 Integer Functions";
const PACKING: &str = "GL_EXT_shader_explicit_arithmetic_types, pack and unpack functions";

pub fn rows() -> Vec<Row> {
    [bit_fields(), extended(), packing()].concat()
}

/// Vulkan gives these instructions 32-bit operands only.
fn word(name: &str, operands: usize, spelling: &str) -> Row {
    row(name, operands).glsl(spelling, INTEGER).on(WORDS)
}

fn bit_fields() -> Vec<Row> {
    let int = fixed(Scalar::I32);
    let in_word = |offset: i128, count: i128| (offset.clamp(0, 32), count.clamp(0, 32));
    vec![
        word("bitfieldExtract", 3, "bitfieldExtract($0, $1, $2)")
            .takes(&[T, int.one(), int.one()])
            .integer(move |context, [value, offset, count, _]| {
                let (offset, count) = in_word(offset, count);
                let field = value >> offset & ((1 << count) - 1);
                let negative = context.instance.t.is_signed() && count > 0 && field >> (count - 1) == 1;
                field - (i128::from(negative) << count)
            })
            .integer_domain(|_, [_, offset, count, _]| field_fits(offset, count), mask_field),
        word("bitfieldInsert", 4, "bitfieldInsert($0, $1, $2, $3)")
            .takes(&[T, T, int.one(), int.one()])
            .integer(move |_, [base, insert, offset, count]| {
                let (offset, count) = in_word(offset, count);
                let mask = ((1 << count) - 1) << offset;
                base & !mask | insert << offset & mask
            })
            .integer_domain(|_, [_, _, offset, count]| field_fits(offset, count), mask_field),
        word("bitfieldReverse", 1, "bitfieldReverse($0)")
            .integer(|_, [a, ..]| (a as u32).reverse_bits().into()),
        word("bitCount", 1, "bitCount($0)").gives(int).integer(|_, [a, ..]| (a as u32).count_ones().into()),
        word("findLSB", 1, "findLSB($0)")
            .gives(int)
            .integer(|_, [a, ..]| if a == 0 { -1 } else { a.trailing_zeros().into() }),
        word("findMSB", 1, "findMSB($0)")
            .gives(int)
            .integer(|_, [a, ..]| a.max(!a).checked_ilog2().map_or(-1, i128::from)),
    ]
}

fn field_fits(offset: i128, count: i128) -> bool {
    offset >= 0 && count >= 0 && offset + count <= 32
}

fn mask_field(field: Application) -> Term {
    let last = field.operands.len() - 1;
    field.with(last - 1, |offset| offset.by("and", 15)).with(last, |count| count.by("and", 15)).apply()
}

fn extended() -> Vec<Row> {
    let with_scratch = |name, family, spelling, types| {
        word(name, 2, spelling).family(family).on(types).scratch(T).needs(Feature::CompleteGlsl)
    };
    let (unsigned, signed): (&[_], &[_]) = (&[Scalar::U32], &[Scalar::I32]);
    vec![
        with_scratch("uaddCarry", "uaddCarry", "uaddCarry($0, $1, $S)", unsigned)
            .integer(|_, [a, b, ..]| a + b),
        with_scratch("uaddCarry.carry", "uaddCarry", "(uaddCarry($0, $1, $S), $S)", unsigned)
            .integer(|_, [a, b, ..]| (a + b) >> 32),
        with_scratch("usubBorrow", "usubBorrow", "usubBorrow($0, $1, $S)", unsigned)
            .integer(|_, [a, b, ..]| a - b),
        with_scratch("usubBorrow.borrow", "usubBorrow", "(usubBorrow($0, $1, $S), $S)", unsigned)
            .integer(|_, [a, b, ..]| (a < b).into()),
        with_scratch("umulExtended.high", "umulExtended", "(umulExtended($0, $1, $S, $D), $S)", unsigned)
            .integer(|context, [a, b, ..]| high_half(context, a, b)),
        with_scratch("umulExtended.low", "umulExtended", "(umulExtended($0, $1, $D, $S), $S)", unsigned)
            .integer(|_, [a, b, ..]| a * b),
        with_scratch("imulExtended.high", "imulExtended", "(imulExtended($0, $1, $S, $D), $S)", signed)
            .integer(|context, [a, b, ..]| high_half(context, a, b)),
        with_scratch("imulExtended.low", "imulExtended", "(imulExtended($0, $1, $D, $S), $S)", signed)
            .integer(|_, [a, b, ..]| a * b),
    ]
}

fn packing() -> Vec<Row> {
    /// N components of T make one U.
    fn packs(at: Instance, bits: u32, unpacked: bool) -> bool {
        let named = if unpacked { at.t } else { at.u };
        at.t.is_signed() == at.u.is_signed()
            && at.t.bits() * u32::from(at.n) == at.u.bits()
            && named.bits() == bits
    }
    let pair = |name: &str| {
        row(name, 1)
            .glsl(&format!("{name}($0)"), PACKING)
            .and(INTEGERS)
            .widths(&[2, 4])
            .needs(Feature::CompleteGlsl)
    };
    let pack = |name| pair(name).family("pack").takes(&[T.wide(Dimension::N)]).gives(U.one()).whole(regroup);
    let unpack = |name| pair(name).family("unpack").takes(&[U.one()]).whole(regroup);
    vec![
        pack("pack16").when(|at| packs(at, 16, false)),
        pack("pack32").when(|at| packs(at, 32, false)),
        pack("pack64").when(|at| packs(at, 64, false)),
        unpack("unpack8").when(|at| packs(at, 8, true)),
        unpack("unpack16").when(|at| packs(at, 16, true)),
        unpack("unpack32").when(|at| packs(at, 32, true)),
    ]
}

/// The same bits in components of another size, the first component in the lowest bits.
fn regroup(context: &Context, operands: &[&[Cell]], results: &mut [Cell]) -> Domain {
    let (from, to) = (context.parameters[0].scalar, context.result.scalar);
    let whole = operands[0].iter().zip(0..).try_fold(0, |whole, (cell, at)| match cell {
        Cell::Bits(bits) => Some(whole | bits << (at * from.bits())),
        _ => None,
    });
    for (result, at) in results.iter_mut().zip(0..) {
        *result = whole.map_or(Cell::Unknown, |whole| Cell::Bits(whole >> (at * to.bits()) & to.mask()));
    }
    Domain::Inside
}
