//! Binary floating-point formats, and rounding to them. Every value is held in a double.

use std::cmp::Ordering;

use super::Real;
use crate::Scalar;

/// One of IEEE 754's rounding directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    pub fn to_integer(self, x: f64) -> f64 {
        match self {
            Rounding::NearestEven => x.round_ties_even(),
            Rounding::TowardZero => x.trunc(),
            Rounding::Up => x.ceil(),
            Rounding::Down => x.floor(),
        }
    }

    /// Whether it never adds to the magnitude of `x`.
    fn shrinks(self, x: f64) -> bool {
        self == Rounding::TowardZero
            || self == if x.is_sign_negative() { Rounding::Up } else { Rounding::Down }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// Bits in the significand, the leading one included.
    digits: i16,
    /// The exponent of the largest finite number.
    max_exponent: i16,
}

/// 2 to a power from -1074 to 1023.
pub const fn pow2(power: i32) -> f64 {
    f64::from_bits(if power > -1023 { ((power + 1023) as u64) << 52 } else { 1 << (power + 1074) })
}

impl Format {
    pub const HALF: Format = Format { digits: 11, max_exponent: 15 };
    pub const BFLOAT: Format = Format { digits: 8, max_exponent: 127 };
    pub const FLOAT: Format = Format { digits: 24, max_exponent: 127 };
    pub const DOUBLE: Format = Format { digits: 53, max_exponent: 1023 };
    /// Double's range at single precision, which is all that Vulkan promises of a double.
    pub const COARSE_DOUBLE: Format = Format { digits: 24, max_exponent: 1023 };

    pub const fn of(scalar: Scalar) -> Format {
        match scalar {
            Scalar::F16 => Format::HALF,
            Scalar::F32 => Format::FLOAT,
            _ => Format::DOUBLE,
        }
    }

    pub const fn max_exponent(self) -> i32 {
        self.max_exponent as i32
    }

    /// The distance from 1 to the next number.
    pub const fn epsilon(self) -> f64 {
        pow2(1 - self.digits as i32)
    }

    pub const fn largest(self) -> f64 {
        (2.0 - self.epsilon()) * pow2(self.max_exponent())
    }

    pub const fn least_normal(self) -> f64 {
        pow2(1 - self.max_exponent())
    }

    /// The spacing of numbers at `x`; at a power of two, the spacing above it.
    pub fn ulp(self, x: f64) -> f64 {
        let exponent = (x.to_bits() >> 52 & 0x7ff) as i32 - 1023;
        pow2(exponent.clamp(1 - self.max_exponent(), self.max_exponent()) + 1 - i32::from(self.digits))
    }

    pub fn round(self, x: Real, rounding: Rounding) -> f64 {
        if self == Format::DOUBLE {
            return round_to_double(x, rounding);
        }
        let x = x.to_odd();
        if !x.is_finite() {
            return x;
        }
        let spacing = self.ulp(x);
        let rounded = rounding.to_integer(x / spacing) * spacing;
        match rounded.abs() <= self.largest() {
            true => rounded,
            false if rounding.shrinks(x) => self.largest().copysign(x),
            false => f64::INFINITY.copysign(x),
        }
    }

    /// The least number above `x`. Both zeros count as one number.
    pub fn next_up(self, x: f64) -> f64 {
        self.round(x.next_up().into(), Rounding::Up)
    }

    pub fn next_down(self, x: f64) -> f64 {
        -self.next_up(-x)
    }
}

fn round_to_double(x: Real, rounding: Rounding) -> f64 {
    let rounding = match rounding {
        Rounding::TowardZero if x.near.is_sign_negative() => Rounding::Up,
        Rounding::TowardZero => Rounding::Down,
        other => other,
    };
    match (rounding, x.side) {
        (Rounding::Up, Ordering::Greater) => x.near.next_up(),
        (Rounding::Down, Ordering::Less) => x.near.next_down(),
        _ => x.near,
    }
}

#[cfg(test)]
mod tests {
    use Rounding::*;

    use super::*;

    fn in_each_direction(format: Format, x: Real) -> [u64; 4] {
        [NearestEven, TowardZero, Up, Down].map(|rounding| format.round(x, rounding).to_bits())
    }

    #[test]
    fn a_remainder_below_a_doubles_precision_breaks_a_tie() {
        let (tie, next) = (1.0 + pow2(-24), 1.0 + pow2(-23));
        let rounded = |x| in_each_direction(Format::FLOAT, x).map(f64::from_bits);
        assert_eq!(rounded(tie.into()), [1.0, 1.0, next, 1.0]);
        assert_eq!(rounded(Real::sum(tie, 1e-30)), [next, 1.0, next, 1.0]);
        assert_eq!(rounded(Real::sum(-1.0, -1e-30)), [-1.0, -1.0, -1.0, -next]);
    }

    #[test]
    fn overflow_and_underflow_follow_the_direction() {
        let infinity = f64::INFINITY;
        for format in [Format::HALF, Format::FLOAT, Format::DOUBLE] {
            let (largest, least) = (format.largest(), format.ulp(0.0));
            let huge = in_each_direction(format, Real::product(-1e300, 1e300));
            assert_eq!(huge, [-infinity, -largest, -largest, -infinity].map(f64::to_bits));
            let tiny = in_each_direction(format, Real::product(-1e-300, 1e-300));
            assert_eq!(tiny, [-0.0, -0.0, -0.0, -least].map(f64::to_bits));
        }
    }

    #[test]
    fn stepping_visits_every_half() {
        let mut x = 0.0;
        for bits in 1..=0x7c00 {
            x = Format::HALF.next_up(x);
            assert_eq!(x, Scalar::F16.float(bits));
        }
        assert_eq!(Format::HALF.next_down(x), 65504.0);
    }
}
