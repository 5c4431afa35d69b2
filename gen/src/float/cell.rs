//! What the reference knows of one scalar.

use super::{Interval, Mode};
use crate::Scalar;
use crate::case::Expected;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// An integer, a `bool` or a pointer.
    Bits(u64),
    Float(Interval),
    /// Any value of the type.
    Unknown,
    /// Memory that has not been written. No operation is given one.
    Unset,
}

impl Cell {
    /// A literal or an input.
    pub fn of_bits(scalar: Scalar, bits: u64) -> Cell {
        if scalar.is_float() { Cell::Float(Interval::of_bits(scalar, bits)) } else { Cell::Bits(bits) }
    }

    /// What a buffer may hold once this is stored in it.
    pub fn expected(self, scalar: Scalar, mode: &Mode) -> Expected {
        match self {
            Cell::Bits(bits) => Expected::Bits(bits),
            Cell::Float(interval) => interval.expected(scalar, mode),
            Cell::Unknown | Cell::Unset => Expected::Any,
        }
    }

    /// Whether it is narrow enough to count as checked.
    pub fn is_tight(self, scalar: Scalar, mode: &Mode) -> bool {
        match self {
            Cell::Bits(_) => true,
            Cell::Float(interval) => interval.is_tight(scalar, mode),
            Cell::Unknown | Cell::Unset => false,
        }
    }
}

impl Interval {
    /// What a buffer may hold once this is stored in it.
    pub fn expected(self, scalar: Scalar, mode: &Mode) -> Expected {
        let stored = mode.rules(scalar).moved(self);
        let (low, high) = (scalar.float_bits(stored.low), scalar.float_bits(stored.high));
        match stored.single() {
            Some(value) if value.is_nan() => Expected::Nan,
            Some(_) => Expected::Bits(low),
            None if stored.is_any() => Expected::Any,
            None => Expected::Range { low, high, nan: stored.nan },
        }
    }

    /// Whether it is narrow enough to count as checked: within 8,192 ULP of its middle, or within
    /// the specification's own bound. Every half is within 8,192 ULP of every other, so a half gets 32.
    pub fn is_tight(self, scalar: Scalar, mode: &Mode) -> bool {
        let rules = mode.rules(scalar);
        let (stored, format) = (rules.moved(self), rules.precision);
        if stored.is_flat() || stored.is_any() {
            return stored.is_flat();
        }
        let ulps = if scalar == Scalar::F16 { 32.0 } else { 8192.0 };
        let width = stored.high.min(format.largest()) - stored.low.max(-format.largest());
        let flushed = rules.flushes && stored.magnitude() <= format.least_normal();
        self.notes.own_bound || flushed || width <= 2.0 * ulps * format.ulp(stored.magnitude())
    }
}
