//! Conversions to, from and between floats, and floats as bits.

use super::super::conversions::range;
use super::ROUNDINGS;
use crate::Scalar::{self, *};
use crate::ops::Row;
use crate::ops::row::like_opencl;

const CASTS: &str = "C++17 [conv.double] and [conv.fpint]";
const INTRINSICS: &str = "CUDA Math API, Type Casting Intrinsics";

pub fn rows(others: &[Row]) -> Vec<Row> {
    let like = |name: &str| like_opencl(others, name);
    let mut rows = vec![
        like("convert.float")
            .cuda(CASTS, |t, u| Some(if (t, u) == (F16, F64) { "($R)(float)$0" } else { "($R)$0" }.into())),
        like("from-integer").cuda(CASTS, |_, _| Some("($R)$0".into())),
        like("to-integer").cuda(CASTS, |t, u| Some(truncated(t, u))),
        like("to-integer_sat").cuda(CASTS, |t, u| Some(saturated(t, u, &truncated(t, u)))),
        like("to-bits").cuda(INTRINSICS, reinterpreted),
        like("from-bits").cuda(INTRINSICS, |t, u| reinterpreted(u, t)),
    ];
    for (suffix, opencl, _) in ROUNDINGS {
        let rounded = |stem: &str| like(&format!("{stem}{opencl}")).widths(&[1]).native();
        rows.extend([
            rounded("convert.float").cuda(INTRINSICS, move |t, u| {
                matches!((t, u), (F64, F32) | (F32, F16)).then(|| intrinsic(t, u, suffix)).flatten()
            }),
            // Every 32-bit integer is a double, so that conversion has no directions.
            rounded("from-integer")
                .cuda(INTRINSICS, move |t, u| intrinsic(u, t, suffix).filter(|_| t != F64 || u.bits() == 64)),
            rounded("to-integer").cuda(INTRINSICS, move |t, u| intrinsic(t, u, suffix)),
            rounded("to-integer_sat")
                .cuda(INTRINSICS, move |t, u| Some(saturated(t, u, &intrinsic(t, u, suffix)?))),
        ]);
    }
    rows
}

/// What the intrinsics call a type.
fn word(scalar: Scalar) -> &'static str {
    match scalar {
        I64 => "ll",
        U64 => "ull",
        _ => scalar.opencl_name(),
    }
}

/// There are none for bytes, and for shorts only with halves.
fn intrinsic(from: Scalar, to: Scalar, suffix: &str) -> Option<String> {
    let exists = |scalar: Scalar| scalar.bits() >= 32 || scalar.bits() == 16 && (from == F16 || to == F16);
    (exists(from) && exists(to)).then(|| format!("__{}2{}_{suffix}($0)", word(from), word(to)))
}

/// Before CUDA 12.2 a half has no conversion to a byte.
fn truncated(from: Scalar, to: Scalar) -> String {
    if from == F16 && to.bits() == 8 { "($R)(int)$0" } else { "($R)$0" }.into()
}

/// A conversion is undefined out of range, whether it is a cast or an intrinsic.
fn saturated(from: Scalar, to: Scalar, conversion: &str) -> String {
    let value = if from == F16 { "(float)$0" } else { "$0" };
    let [low, high] = range(from, to).map(|end| format!("{end:.1}{}", if from == F64 { "" } else { "f" }));
    let [least, greatest] = [to.least(), to.greatest()].map(|end| format!("($R){:#x}ull", to.wrap(end)));
    format!(
        "($R)({value} != {value} ? ($R)0 : {value} < {low} ? {least} : {value} > {high} ? {greatest} : {conversion})"
    )
}

fn reinterpreted(from: Scalar, to: Scalar) -> Option<String> {
    let name = |scalar: Scalar| if scalar == I64 { "longlong" } else { scalar.opencl_name() };
    (from != U64 && to != U64).then(|| format!("__{}_as_{}($0)", name(from), name(to)))
}
