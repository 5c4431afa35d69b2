//! Operators, conversions, the integer intrinsics, and what people write where there is no intrinsic.

use super::part;
use crate::Scalar::{self, *};
use crate::ops::Row;
use crate::ops::row::{like_opencl, row};
use crate::ops::shape::{SIGNED, WORDS};

const OPERATORS: &str = "C++17 [expr]";
const CONVERSIONS: &str = "C++17 [conv.integral]";
const INTRINSICS: &str = "CUDA Math API, Integer Intrinsics";
const FUNCTIONS: &str = "CUDA Math API, Integer Mathematical Functions";

pub fn rows(others: &[Row]) -> Vec<Row> {
    [operators(others), functions(others), intrinsics(others)].concat()
}

fn is_narrow(scalar: Scalar) -> bool {
    scalar.bits() < 32
}

/// Undoes the promotion of a narrow type.
fn narrowed(scalar: Scalar, call: &str) -> Option<String> {
    Some(if is_narrow(scalar) { format!("($R){call}") } else { call.into() })
}

/// A literal of the type that `scalar` is promoted to.
fn number(scalar: Scalar, value: i128) -> String {
    match scalar {
        U32 => format!("{value}u"),
        I64 => format!("{value}ll"),
        U64 => format!("{value}ull"),
        _ => value.to_string(),
    }
}

/// A value of type `from`, which lies between `ends`, brought into the range of `to`.
fn clamped(value: &str, from: Scalar, [least, greatest]: [i128; 2], to: Scalar) -> String {
    let mut value = value.to_string();
    if least < to.least() {
        value = format!("max({value}, {})", number(from, to.least()));
    }
    if greatest > to.greatest() {
        value = format!("min({value}, {})", number(from, to.greatest()));
    }
    format!("($R){value}")
}

#[rustfmt::skip]
const OPERATOR_SPELLINGS: [(&str, &str); 20] = [
    ("add", "$0 + $1"), ("subtract", "$0 - $1"), ("multiply", "$0 * $1"), ("negate", "-$0"), ("plus", "+$0"),
    ("divide", "$0 / $1"), ("remainder", "$0 % $1"), ("and", "$0 & $1"), ("or", "$0 | $1"), ("xor", "$0 ^ $1"),
    ("complement", "~$0"), ("shift-right", "$0 >> $1"), ("less", "$0 < $1"), ("less-or-equal", "$0 <= $1"),
    ("greater", "$0 > $1"), ("greater-or-equal", "$0 >= $1"), ("equal", "$0 == $1"), ("not-equal", "$0 != $1"),
    ("not", "!$0"), ("select", "$2 ? $1 : $0"),
];

fn operators(others: &[Row]) -> Vec<Row> {
    let like = |name| like_opencl(others, name);
    let mut rows: Vec<_> = OPERATOR_SPELLINGS
        .map(|(name, spelling)| like(name).cuda(OPERATORS, move |_, _| Some(spelling.into())))
        .into();
    rows.extend([
        // Before C++20, shifting a negative value left is undefined, and so is losing a bit of an `int`.
        like("shift-left").cuda(OPERATORS, |t, _| {
            Some(match t {
                U32 | U64 => "$0 << $1".into(),
                I64 => "($R)((unsigned long long)$0 << $1)".into(),
                _ => "($R)((unsigned)$0 << $1)".into(),
            })
        }),
        like("bitselect").cuda(OPERATORS, |_, _| Some("($R)(($0 & ~$2) | ($1 & $2))".into())),
        like("rotate").cuda(OPERATORS, |t, _| {
            let (last, value) = (t.bits() - 1, if is_narrow(t) { "(unsigned)$0" } else { "$0" });
            (!t.is_signed()).then(|| format!("($R)(({value} << ($1 & {last})) | ($0 >> (-$1 & {last})))"))
        }),
        like("convert").cuda(CONVERSIONS, |_, _| Some("($R)$0".into())),
        like("convert_sat").cuda(CONVERSIONS, |t, u| {
            let loses = t.least() < u.least() || t.greatest() > u.greatest();
            loses.then(|| clamped("$0", t, [t.least(), t.greatest()], u))
        }),
    ]);
    rows
}

fn functions(others: &[Row]) -> Vec<Row> {
    let like = |name| like_opencl(others, name);
    let saturated = |t: Scalar, value| clamped(value, I32, [I32.least(), I32.greatest()], t);
    vec![
        like("min").cuda(FUNCTIONS, |t, _| narrowed(t, "min($0, $1)")),
        like("max").cuda(FUNCTIONS, |t, _| narrowed(t, "max($0, $1)")),
        like("clamp").cuda(FUNCTIONS, |t, _| narrowed(t, "min(max($0, $1), $2)")),
        row("abs", 1)
            .on(SIGNED)
            .cuda(FUNCTIONS, |t, _| narrowed(t, if t == I64 { "llabs($0)" } else { "abs($0)" }))
            .integer(|_, [a, ..]| a.abs())
            .integer_domain(
                |context, [a, ..]| is_narrow(context.instance.t) || a != context.instance.t.least(),
                |abs| {
                    let least = abs.result().scalar.least();
                    abs.with(0, |a| a.by("max", least + 1)).apply()
                },
            ),
        like("abs_diff")
            .cuda(OPERATORS, |_, _| Some("($R)($0 > $1 ? ($R)$0 - ($R)$1 : ($R)$1 - ($R)$0)".into())),
        like("add_sat").cuda(OPERATORS, move |t, _| match t {
            I32 | I64 => None,
            U32 | U64 => Some(format!("($0 + $1 < $0 ? {} : $0 + $1)", number(t, t.greatest()))),
            _ => Some(saturated(t, "$0 + $1")),
        }),
        like("sub_sat").cuda(OPERATORS, move |t, _| match t {
            I32 | I64 => None,
            U32 | U64 => Some(format!("($0 > $1 ? $0 - $1 : {})", number(t, 0))),
            _ => Some(saturated(t, "$0 - $1")),
        }),
    ]
}

fn intrinsics(others: &[Row]) -> Vec<Row> {
    let like = |name| like_opencl(others, name);
    let average = |name: &'static str, rounding: &'static str| {
        like(name).cuda(INTRINSICS, move |t, _| match t {
            I32 => Some(format!("__{name}($0, $1)")),
            U32 => Some(format!("__u{name}($0, $1)")),
            I64 | U64 => None,
            _ => Some(format!("($R)(($0 + $1{rounding}) >> 1)")),
        })
    };
    // A narrow operand is widened with zeros.
    let on_bits = |function: &str, t: Scalar| match t.bits() {
        64 => format!("__{function}ll($0)"),
        32 => format!("__{function}($0)"),
        _ => format!("__{function}(({})$0)", t.unsigned().cuda_name()),
    };
    vec![
        average("hadd", ""),
        average("rhadd", " + 1"),
        like("popcount").cuda(INTRINSICS, move |t, _| Some(format!("($R){}", on_bits("popc", t)))),
        like("clz").cuda(INTRINSICS, move |t, _| {
            Some(match t.bits() {
                32.. => format!("($R){}", on_bits("clz", t)),
                bits => format!("($R)({} - {})", on_bits("clz", t), 32 - bits),
            })
        }),
        row("ffs", 1)
            .cuda(INTRINSICS, move |t, _| Some(format!("($R){}", on_bits("ffs", t))))
            .integer(|_, [a, ..]| if a == 0 { 0 } else { i128::from(a.trailing_zeros()) + 1 }),
        row("brev", 1).on(&[U32, U64]).cuda(INTRINSICS, move |t, _| Some(on_bits("brev", t))).integer(
            |context, [a, ..]| ((a as u64).reverse_bits() >> (64 - context.instance.t.bits())).into(),
        ),
        like("mul_hi").cuda(INTRINSICS, |t, _| {
            Some(match t {
                I32 => "__mulhi($0, $1)".into(),
                U32 => "__umulhi($0, $1)".into(),
                I64 => "__mul64hi($0, $1)".into(),
                U64 => "__umul64hi($0, $1)".into(),
                U16 => "($R)((unsigned)$0 * $1 >> 16)".into(),
                _ => format!("($R)($0 * $1 >> {})", t.bits()),
            })
        }),
        // "The high order 8 bits of x and y are ignored."
        row("mul24", 2)
            .on(WORDS)
            .cuda(INTRINSICS, |t, _| {
                Some(if t == I32 { "__mul24($0, $1)" } else { "__umul24($0, $1)" }.into())
            })
            .integer(|context, [a, b, ..]| {
                let low = |value: i128| part(context.instance.t, value << 8, 0) >> 8;
                low(a) * low(b)
            }),
    ]
}
