//! Floats for literals and inputs, and the integers that become floats. They mix the ranges where
//! functions do their ordinary work with the places where implementations change their method.

use std::f64::consts::{FRAC_PI_4, LN_2, LOG10_2};

use rand_chacha::rand_core::RngCore;

use super::purpose::Use;
use crate::Scalar::{self, F16, F32, F64};
use crate::float::{Format, pow2};

#[derive(Clone, Copy)]
enum Kind {
    /// Evenly spread below a limit.
    Below(f64),
    /// A small multiple of a quarter, where rounding ties and `sinpi` has its zeros.
    Quarters,
    /// Of any magnitude that leaves room for a few products.
    Moderate,
    /// Zero, one, an infinity, a NaN, or the end of the denormal or normal numbers.
    Special,
    /// Near a limit of an integer type or of exact integers, a multiple of pi/4, or an exponential's overflow.
    Threshold,
    /// A number of a narrower format, or halfway between two.
    Narrow,
    Anything,
}

use Kind::*;

/// Each entry is as likely as the next.
#[rustfmt::skip]
const WILD: &[Kind] = &[
    Special, Special, Special, Special, Threshold, Threshold, Narrow, Anything, Anything,
    Quarters, Quarters, Moderate, Below(1.0), Below(1.0), Below(4.0), Below(200.0),
];
#[rustfmt::skip]
const TAME: &[Kind] = &[
    Special, Threshold, Narrow, Quarters, Quarters, Quarters, Moderate, Moderate,
    Below(1.0), Below(1.0), Below(1.0), Below(1.0), Below(3.0), Below(3.0), Below(10.0), Below(100.0),
];

pub fn sample(scalar: Scalar, purpose: Use, stream: &mut impl RngCore) -> u64 {
    let [kind, sign, ..] = stream.next_u32().to_le_bytes();
    let kinds = match purpose.consumer {
        Some("packHalf2x16") => &[Narrow],
        _ if purpose.tame || purpose.finite && sign > 64 => TAME,
        _ => WILD,
    };
    let mut magnitude = magnitude(kinds[usize::from(kind) % kinds.len()], scalar, stream.next_u64());
    if purpose.finite && !scalar.float(magnitude).is_finite() {
        magnitude = scalar.float_bits(1.0);
    }
    // More functions are defined for positive operands.
    magnitude | u64::from(sign % 8 < 3) << (scalar.bits() - 1)
}

fn magnitude(kind: Kind, scalar: Scalar, word: u64) -> u64 {
    let (format, [which, nudge, ..]) = (Format::of(scalar), word.to_le_bytes());
    let (fraction, pick) =
        ((word >> 11) as f64 * pow2(-53), |choices: &[f64]| choices[usize::from(which) % choices.len()]);
    let nudged = |value: f64| {
        let bits =
            scalar.float_bits(value).saturating_add_signed([0, 0, 0, 0, 0, 0, 1, -1][usize::from(nudge % 8)]);
        bits.min(scalar.float_bits(f64::INFINITY))
    };
    match kind {
        Below(limit) => scalar.float_bits(fraction * limit),
        Quarters => nudged((fraction * pick(&[9.0, 17.0, 1100.0])).floor() / 4.0),
        Moderate => {
            let reach = (format.max_exponent() / 4).min(40);
            scalar.float_bits((1.0 + fraction) * pow2(i32::from(which) % (2 * reach) - reach))
        }
        Special if which >= 224 => scalar.float_bits(f64::NAN),
        Special => {
            let (infinity, normal) = (f64::INFINITY, format.least_normal());
            nudged(pick(&[
                0.0,
                0.0,
                0.0,
                1.0,
                infinity,
                infinity,
                format.largest(),
                normal,
                normal * fraction,
            ]))
        }
        Threshold => {
            let (overflow, digits) = (f64::from(format.max_exponent() + 1), 1.0 / format.epsilon());
            nudged(match word >> 62 {
                0 | 1 => {
                    pow2([7, 8, 15, 16, 31, 32, 63, 64][usize::from(which % 8)]) - pick(&[0.0, 0.5, 1.0])
                }
                2 => pick(&[
                    digits,
                    2.0 * digits,
                    digits - 0.5,
                    digits + 1.0,
                    overflow,
                    overflow * LN_2,
                    overflow * LOG10_2,
                ]),
                _ => FRAC_PI_4 * f64::from(1 + which % 12),
            })
        }
        Narrow => {
            let narrow = if scalar == F64 && which % 2 == 0 { F32 } else { F16 };
            let value = narrow.float((word >> 16) % narrow.float_bits(f64::INFINITY));
            nudged(value + pick(&[0.0, 0.0, 0.5]) * Format::of(narrow).ulp(value))
        }
        Anything => word % scalar.float_bits(f64::INFINITY),
    }
}

/// An integer for a row that reads it as a float's exponent, value or bits; or none, to use any.
pub fn integer_for(scalar: Scalar, purpose: Use, stream: &mut impl RngCore) -> Option<u64> {
    let consumer = purpose.consumer?;
    let float = [F16, F32, F64].into_iter().find(|float| float.bits() == scalar.bits())?;
    let mut below = |limit: u32| stream.next_u32() % limit;
    if consumer == "ldexp" && below(4) != 0 {
        let reach = [8, 40, 300, 2200][below(4) as usize];
        Some(scalar.wrap(i128::from(below(2 * reach)) - i128::from(reach)))
    } else if consumer.starts_with("from-integer") && below(2) == 0 {
        // One bit more than a format holds makes a tie, and a low bit breaks it.
        let digits = [11, 24, 53][below(scalar.bits().ilog2() - 3) as usize];
        let tie = ((1_i128 << digits) + i128::from(below(4) | 1)) << below(scalar.bits() - digits);
        Some(scalar.wrap((tie + i128::from(below(3)) - 1) * if below(4) == 0 { -1 } else { 1 }))
    } else {
        let reads_bits = consumer == "from-bits"
            || consumer.starts_with("vload")
            || consumer.contains("BitsToFloat")
            || consumer.contains("BitsToDouble");
        reads_bits.then(|| sample(float, purpose, stream))
    }
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::SeedableRng;

    use super::*;
    use crate::float::Interval;

    fn drawn(scalar: Scalar, purpose: Use) -> Vec<u64> {
        let mut stream = ChaCha8Rng::seed_from_u64(1);
        (0..4000).map(|_| sample(scalar, purpose, &mut stream)).collect()
    }

    #[test]
    fn samples_hit_every_edge_and_the_ordinary_range_but_never_signal() {
        for scalar in [F16, F32, F64] {
            let (format, values) = (Format::of(scalar), drawn(scalar, Use::default()));
            for edge in [
                0.0,
                -0.0,
                -1.0,
                2.5,
                f64::NAN,
                f64::NEG_INFINITY,
                format.ulp(0.0),
                format.least_normal(),
                format.largest(),
            ] {
                assert!(values.contains(&scalar.float_bits(edge)), "{scalar:?} {edge}");
            }
            assert!(
                values.iter().filter(|&&bits| (0.01..1.0).contains(&scalar.float(bits).abs())).count() > 500
            );
            assert!(!values.iter().any(|&bits| Interval::of_bits(scalar, bits).is_any()));
        }
    }

    #[test]
    fn infinities_are_not_drawn_where_nothing_is_known_of_them() {
        let values = drawn(F16, Use { finite: true, ..Use::default() });
        assert!(values.into_iter().all(|bits| F16.float(bits).is_finite()));
    }
}
