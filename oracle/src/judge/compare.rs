//! Compares targets with each other, on the outputs of which nothing is expected. A difference
//! blames nobody.

use itertools::Itertools;
use warpsmith_gen::case::{Buffer, Expected, Field, Origin};
use warpsmith_gen::{Case, Language, Scalar};

use super::one::expectations_hold;
use crate::{Attempt, Outcome, Route};

/// How many of a buffer's values are looked at to find their typical magnitude.
const SAMPLE: usize = 1 << 16;

/// An output on which two routes disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The position of the buffer among the args.
    pub arg: usize,
    /// The position of the scalar in the buffer.
    pub index: usize,
    pub scalar: Scalar,
    /// Each route with the bits that it gave.
    pub sides: [(Route, u64); 2],
}

/// Integers must be equal, and floats as close as docs/targets.md says.
pub fn first_difference(case: &Case, attempts: &[Attempt]) -> Option<Difference> {
    // The reference has already said all that can be said of a generated case.
    if case.origin == Origin::Generated || !expectations_hold(case) {
        return None;
    }
    let mut ran = attempts.iter().filter_map(|attempt| match &attempt.outcome {
        Outcome::Ran(results) => Some((&attempt.route, results)),
        _ => None,
    });
    let (first, ours) = ran.next()?;
    ran.find_map(|(second, theirs)| {
        case.launch.args.iter().zip(ours.iter().zip(theirs)).enumerate().find_map(|(arg, (given, (a, b)))| {
            let (index, scalar, [a, b]) = differ(case.language, given.buffer()?, a, b)?;
            Some(Difference { arg, index, scalar, sides: [(first.clone(), a), (second.clone(), b)] })
        })
    })
}

fn differ(language: Language, buffer: &Buffer, a: &[u8], b: &[u8]) -> Option<(usize, Scalar, [u64; 2])> {
    if a == b {
        return None;
    }
    let count = a.len().min(b.len()) / buffer.ty.size() * buffer.ty.scalars();
    let values = (0..count).map(|index| {
        let Field { scalar, offset } = buffer.ty.field(index);
        (index, scalar, [a, b].map(|bytes| scalar.read(&bytes[offset..])))
    });
    let floats = values.clone().filter(|(_, scalar, _)| scalar.is_float());
    let typical = median(floats.map(|(_, scalar, [a, _])| scalar.float(a).abs()));
    let agree = |scalar: Scalar, [a, b]: [u64; 2]| {
        a == b
            || (scalar.is_float() && are_close(language, scalar, scalar.float(a), scalar.float(b), typical))
    };
    values.skip(buffer.expect.len()).find(|&(_, scalar, bits)| !agree(scalar, bits))
}

fn median(magnitudes: impl Iterator<Item = f64>) -> f64 {
    let sorted = magnitudes.filter(|it| it.is_normal()).take(SAMPLE).sorted_by(f64::total_cmp).collect_vec();
    sorted.get(sorted.len() / 2).copied().unwrap_or(0.0)
}

/// A sum that nearly cancels keeps the error of its terms, whose size `typical` stands for. A
/// denormal may be flushed.
fn are_close(language: Language, scalar: Scalar, a: f64, b: f64, typical: f64) -> bool {
    let allowed = allowance(language, scalar, a.abs().max(b.abs()).max(typical));
    (a.is_nan() && b.is_nan()) || (a.is_finite() && b.is_finite() && (a - b).abs() <= allowed)
}

/// What another run may leave in a buffer and still agree with one that left `bytes`. Nothing is expected
/// of a float that is not finite, since not every language promises those.
pub(crate) fn agreeing_with(language: Language, buffer: &Buffer, bytes: &[u8]) -> Vec<Expected> {
    let fields =
        (0..bytes.len() / buffer.ty.size() * buffer.ty.scalars()).map(|index| buffer.ty.field(index));
    let values = fields.map(|Field { scalar, offset }| (scalar, scalar.read(&bytes[offset..])));
    let floats = values.clone().filter(|(scalar, _)| scalar.is_float());
    let typical = median(floats.map(|(scalar, bits)| scalar.float(bits).abs()));
    let expected = |(scalar, bits): (Scalar, u64)| match scalar.is_float().then(|| scalar.float(bits)) {
        None => Expected::Bits(bits),
        Some(value) if value.is_finite() => {
            let allowed = allowance(language, scalar, value.abs().max(typical));
            let [low, high] = [value - allowed, value + allowed].map(|end| scalar.float_bits(end));
            Expected::Range { low, high, nan: false }
        }
        Some(_) => Expected::Any,
    };
    values.map(expected).collect()
}

fn allowance(language: Language, scalar: Scalar, magnitude: f64) -> f64 {
    let (tolerance, least_normal) = match scalar {
        Scalar::F16 => (1e-2, 2f64.powi(-14)),
        Scalar::F64 if language.facts().has_precise_doubles() => (1e-12, f64::MIN_POSITIVE),
        _ => (1e-4, f32::MIN_POSITIVE.into()),
    };
    tolerance * magnitude + least_normal
}
