//! IEEE 754 arithmetic in any binary format and rounding mode. A result is computed with more than
//! twice the bits needed, the lowest of which says whether any were lost, and is then rounded once.

use std::cmp::Ordering;

use crate::value::ones;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    exponent: u8,
    fraction: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Nan,
    Infinite { negative: bool },
    Finite(Finite),
}

/// `significand` times two to the `exponent`. The significand is below 2^127.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finite {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Format {
    pub const HALF: Format = Format { exponent: 5, fraction: 10 };
    pub const BFLOAT: Format = Format { exponent: 8, fraction: 7 };
    pub const SINGLE: Format = Format { exponent: 8, fraction: 23 };
    pub const DOUBLE: Format = Format { exponent: 11, fraction: 52 };

    pub fn width(self) -> u32 {
        u32::from(1 + self.exponent + self.fraction)
    }

    /// Significant bits.
    pub fn precision(self) -> i32 {
        i32::from(self.fraction) + 1
    }

    /// The exponent of the least normal number.
    pub fn min_exponent(self) -> i32 {
        2 - (1 << (self.exponent - 1))
    }

    pub fn sign(self) -> u64 {
        1 << (self.width() - 1)
    }

    pub fn infinity(self) -> u64 {
        ones(self.exponent.into()) << self.fraction
    }

    pub fn one(self) -> u64 {
        ones(u32::from(self.exponent) - 1) << self.fraction
    }

    pub fn least_normal(self) -> u64 {
        1 << self.fraction
    }

    /// The ISA's canonical NaN.
    pub fn nan(self) -> u64 {
        self.sign() - 1
    }

    pub fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    pub fn is_negative(self, bits: u64) -> bool {
        bits & self.sign() != 0
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        (1..self.least_normal()).contains(&self.magnitude(bits))
    }

    /// With `ftz`, a subnormal number becomes the zero of its sign.
    pub fn flush(self, bits: u64, ftz: bool) -> u64 {
        if ftz && self.is_subnormal(bits) { bits & self.sign() } else { bits & ones(self.width()) }
    }

    /// None if either is NaN. The zeros are equal.
    pub fn compare(self, a: u64, b: u64) -> Option<Ordering> {
        let key = |bits| self.magnitude(bits) as i64 * if self.is_negative(bits) { -1 } else { 1 };
        (!self.is_nan(a) && !self.is_nan(b)).then(|| key(a).cmp(&key(b)))
    }

    pub fn unpack(self, bits: u64) -> Number {
        let (negative, magnitude) = (self.is_negative(bits), self.magnitude(bits));
        match magnitude.cmp(&self.infinity()) {
            Ordering::Greater => Number::Nan,
            Ordering::Equal => Number::Infinite { negative },
            Ordering::Less => {
                let binade = (magnitude >> self.fraction).saturating_sub(1);
                Number::Finite(Finite {
                    negative,
                    significand: (magnitude - (binade << self.fraction)).into(),
                    exponent: binade as i32 + self.min_exponent() - i32::from(self.fraction),
                })
            }
        }
    }

    pub fn round(self, number: Number, rounding: Rounding) -> u64 {
        let magnitude = match number {
            Number::Nan => return self.nan(),
            Number::Infinite { .. } => self.infinity(),
            Number::Finite(finite) if finite.significand == 0 => 0,
            Number::Finite(finite) => {
                let top = (finite.exponent + finite.significand.ilog2() as i32).max(self.min_exponent());
                // The leading bit adds one to the exponent's field, as does a carry out of the fraction.
                let field = ((top - self.min_exponent()) as u128) << self.fraction;
                let bits = field + finite.in_units_of(top - i32::from(self.fraction), rounding);
                let overflows = rounding == Rounding::Nearest || rounding.is_outward(finite.negative);
                bits.min((self.infinity() - u64::from(!overflows)).into()) as u64
            }
        };
        magnitude | if number.is_negative() { self.sign() } else { 0 }
    }
}

impl Rounding {
    fn is_outward(self, negative: bool) -> bool {
        self == if negative { Rounding::Down } else { Rounding::Up }
    }
}

impl Finite {
    /// The magnitude as a whole number of 2^`unit`, which the caller knows to fit.
    pub fn in_units_of(self, unit: i32, rounding: Rounding) -> u128 {
        if unit <= self.exponent {
            return self.significand << (self.exponent - unit);
        }
        let shift = ((unit - self.exponent) as u32).min(128);
        let kept = self.significand.unbounded_shr(shift);
        let (lost, half) = (self.significand - kept.unbounded_shl(shift), 1 << (shift - 1));
        kept + u128::from(match rounding {
            Rounding::Nearest => lost > half || lost == half && kept & 1 == 1,
            _ => lost != 0 && rounding.is_outward(self.negative),
        })
    }

    /// The same non-zero number, with its leading bit at `top`.
    fn aligned(self, top: u32) -> Finite {
        let shift = top - self.significand.ilog2();
        Finite { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn sum(self, other: Finite, rounding: Rounding) -> Finite {
        let zero = Finite { negative: rounding == Rounding::Down, significand: 0, exponent: 0 };
        match (self.significand, other.significand) {
            (0, 0) if self.negative != other.negative => return zero,
            (_, 0) => return self,
            (0, _) => return other,
            _ => {}
        }
        let (a, b) = (self.aligned(125), other.aligned(125));
        let (large, small) =
            if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
        let shift = (large.exponent - small.exponent) as u32;
        let kept = small.significand.unbounded_shr(shift);
        let addend = kept | u128::from(kept.unbounded_shl(shift) != small.significand);
        match if a.negative == b.negative { large.significand + addend } else { large.significand - addend } {
            0 => zero,
            significand => Finite { significand, ..large },
        }
    }
}

/// The operands of each operation come from a format, except that an addend may be a product.
impl Number {
    pub fn of_integer(integer: i128) -> Number {
        Number::Finite(Finite { negative: integer < 0, significand: integer.unsigned_abs(), exponent: 0 })
    }

    pub fn is_negative(self) -> bool {
        matches!(self, Number::Infinite { negative: true } | Number::Finite(Finite { negative: true, .. }))
    }

    fn is_zero(self) -> bool {
        matches!(self, Number::Finite(Finite { significand: 0, .. }))
    }

    pub fn sum(self, other: Number, rounding: Rounding) -> Number {
        match (self, other) {
            (Number::Finite(a), Number::Finite(b)) => Number::Finite(a.sum(b, rounding)),
            (Number::Finite(_), special) | (special, Number::Finite(_)) => special,
            (Number::Infinite { negative: a }, Number::Infinite { negative: b }) if a == b => self,
            _ => Number::Nan,
        }
    }

    pub fn product(self, other: Number) -> Number {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Number::Nan, _) | (_, Number::Nan) => Number::Nan,
            (Number::Finite(a), Number::Finite(b)) => Number::Finite(Finite {
                negative,
                significand: a.significand * b.significand,
                exponent: a.exponent + b.exponent,
            }),
            _ if self.is_zero() || other.is_zero() => Number::Nan,
            _ => Number::Infinite { negative },
        }
    }

    pub fn quotient(self, other: Number) -> Number {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Number::Nan, _) | (_, Number::Nan) => Number::Nan,
            (Number::Infinite { .. }, Number::Infinite { .. }) => Number::Nan,
            _ if self.is_zero() && other.is_zero() => Number::Nan,
            (Number::Finite(a), Number::Finite(b)) if !self.is_zero() && !other.is_zero() => {
                let a = a.aligned(125);
                let inexact = a.significand % b.significand != 0;
                let significand = (a.significand / b.significand) | u128::from(inexact);
                Number::Finite(Finite { negative, significand, exponent: a.exponent - b.exponent })
            }
            (Number::Finite(_), _) if !other.is_zero() => {
                Number::Finite(Finite { negative, significand: 0, exponent: 0 })
            }
            _ => Number::Infinite { negative },
        }
    }

    pub fn square_root(self) -> Number {
        match self {
            _ if self.is_zero() => self,
            _ if self.is_negative() => Number::Nan,
            Number::Finite(finite) => {
                let odd = finite.aligned(124).exponent & 1;
                let even = finite.aligned(124 + odd as u32);
                let root = even.significand.isqrt();
                let significand = root | u128::from(root * root != even.significand);
                Number::Finite(Finite { negative: false, significand, exponent: even.exponent / 2 })
            }
            special => special,
        }
    }

    /// Rounded to a whole number. A zero keeps the sign.
    pub fn integral(self, rounding: Rounding) -> Number {
        match self {
            Number::Finite(finite) if finite.exponent < 0 => {
                Number::Finite(Finite { significand: finite.in_units_of(0, rounding), exponent: 0, ..finite })
            }
            whole => whole,
        }
    }
}
