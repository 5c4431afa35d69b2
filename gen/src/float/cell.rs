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
