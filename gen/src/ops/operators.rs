//! Integer arithmetic, bitwise and shift operators.

use super::row::{Integers, row};
use super::{Application, Context, Row, Term};
use crate::Scalar;

const ARITHMETIC: &str = "OpenCL C, Arithmetic Operators";
const BITWISE: &str = "OpenCL C, Bitwise Operators";
const SHIFT: &str = "OpenCL C, Shift Operators";
const EXPRESSIONS: &str = "GLSL 4.60, 5.9 Expressions";

const EITHER: &[&[usize]] = &[&[0], &[1]];

pub fn rows() -> Vec<Row> {
    let operator = |name, spelling: &str, clause| {
        row(name, spelling.matches('$').count()).opencl(spelling, clause).glsl(spelling, EXPRESSIONS)
    };
    let wrapping = |name, spelling| {
        let row = operator(name, spelling, ARITHMETIC);
        if spelling.contains("$1") { row.splats(EITHER) } else { row }
    };
    vec![
        wrapping("add", "$0 + $1")
            .integer(|_, [a, b, ..]| a + b)
            .integer_domain(|context, [a, b, ..]| fits(context, a + b), in_unsigned),
        wrapping("subtract", "$0 - $1")
            .integer(|_, [a, b, ..]| a - b)
            .integer_domain(|context, [a, b, ..]| fits(context, a - b), in_unsigned),
        wrapping("multiply", "$0 * $1")
            .integer(|_, [a, b, ..]| a.wrapping_mul(b))
            .integer_domain(|context, [a, b, ..]| fits(context, a.wrapping_mul(b)), in_unsigned),
        wrapping("negate", "-$0")
            .integer(|_, [a, ..]| -a)
            .integer_domain(|context, [a, ..]| fits(context, -a), in_unsigned),
        operator("plus", "+$0", ARITHMETIC).integer(|_, [a, ..]| a),
        operator("divide", "$0 / $1", ARITHMETIC)
            .splats(EITHER)
            .integer(|_, [a, b, ..]| a.checked_div(b).unwrap_or(a))
            .integer_domain(divisible, |division| positive_divisor(division).apply()),
        operator("remainder", "$0 % $1", ARITHMETIC)
            .splats(EITHER)
            .integer(|_, [a, b, ..]| a.checked_rem(b).unwrap_or(0))
            .integer_domain(has_remainder, guard_remainder),
        operator("and", "$0 & $1", BITWISE).splats(EITHER).integer(|_, [a, b, ..]| a & b),
        operator("or", "$0 | $1", BITWISE).splats(EITHER).integer(|_, [a, b, ..]| a | b),
        operator("xor", "$0 ^ $1", BITWISE).splats(EITHER).integer(|_, [a, b, ..]| a ^ b),
        operator("complement", "~$0", BITWISE).integer(|_, [a, ..]| !a),
        operator("shift-left", "$0 << $1", SHIFT)
            .splats(&[&[1]])
            .integer(|context, [a, count, ..]| a << masked(context, count))
            .integer_domain(shiftable, mask_count),
        operator("shift-right", "$0 >> $1", SHIFT)
            .splats(&[&[1]])
            .integer(|context, [a, count, ..]| a >> masked(context, count))
            .integer_domain(shiftable, mask_count),
    ]
}

/// The type that an operator computes in.
fn promoted(context: &Context) -> Scalar {
    let Context { language, result, .. } = *context;
    if language.facts().promotes(result.scalar, result.width) { Scalar::I32 } else { result.scalar }
}

/// GLSL wraps all integers, while C leaves signed overflow undefined (C99 6.5p5).
fn fits(context: &Context, exact: i128) -> bool {
    let scalar = promoted(context);
    context.language.facts().signed_overflow_wraps
        || !scalar.is_signed()
        || (scalar.least()..=scalar.greatest()).contains(&exact)
}

fn in_unsigned(application: Application) -> Term {
    let (name, ty) = (application.name(), application.result());
    let is_promoted = application.operation.language().facts().promotes(ty.scalar, ty.width);
    let unsigned = if is_promoted { Scalar::U32 } else { ty.scalar.unsigned() };
    let mut operands = application.operands.into_iter().map(|operand| operand.cast(unsigned));
    let first = operands.next().expect("an operator has an operand");
    first.op(name, operands).cast(ty.scalar)
}

fn divisible(context: &Context, [a, b, ..]: Integers) -> bool {
    b != 0 && (b != -1 || a != promoted(context).least())
}

fn has_remainder(context: &Context, operands @ [a, b, ..]: Integers) -> bool {
    divisible(context, operands) && (context.language.facts().negative_remainders || (a >= 0 && b > 0))
}

/// Where negative divisors are defined it is enough to avoid 0 and -1, which `(b & ~3) | 1` does.
fn positive_divisor(division: Application) -> Application {
    division.with(1, |divisor| {
        match divisor.language.facts().negative_remainders && divisor.ty.scalar.is_signed() {
            true => divisor.by("and", !3).by("or", 1),
            false => divisor.by("max", 1),
        }
    })
}

fn guard_remainder(remainder: Application) -> Term {
    let non_negative = |a: Term| match !a.language.facts().negative_remainders && a.ty.scalar.is_signed() {
        true => a.clone().by("and", a.ty.scalar.greatest()),
        false => a,
    };
    positive_divisor(remainder).with(0, non_negative).apply()
}

fn masked(context: &Context, count: i128) -> i128 {
    count & i128::from(promoted(context).bits() - 1)
}

/// OpenCL C masks the count itself. In GLSL one that is negative or too wide is undefined.
fn shiftable(context: &Context, [_, count, ..]: Integers) -> bool {
    context.language.facts().masks_shift_counts || count == masked(context, count)
}

fn mask_count(shift: Application) -> Term {
    let bits = shift.result().scalar.bits();
    shift.with(1, |count| count.by("and", (bits - 1).into())).apply()
}
