//! The types that instructions and declarations name (PTX ISA 5.2).

use crate::float::Format;
use crate::value::{ones, signed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub kind: Kind,
    /// Of one lane.
    pub width: u32,
    /// More than 1 in a packed type, such as `f16x2`.
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Also a predicate, which is one bit.
    Bits,
    Unsigned,
    Signed,
    Float(Format),
}

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        let (lane, lanes) = match name.split_once('x') {
            None => (name, 1),
            Some((lane, "2")) => (lane, 2),
            Some((lane, "4")) => (lane, 4),
            Some(_) => return None,
        };
        let float = |format: Format| (Kind::Float(format), format.width());
        let (kind, width) = match (lane, lane.split_at_checked(1)?) {
            ("pred", _) => (Kind::Bits, 1),
            ("f16", _) => float(Format::HALF),
            ("bf16", _) => float(Format::BFLOAT),
            ("f32", _) => float(Format::SINGLE),
            ("f64", _) => float(Format::DOUBLE),
            (_, (letter, width @ ("8" | "16" | "32" | "64"))) => match letter {
                "b" => (Kind::Bits, width.parse().ok()?),
                "u" => (Kind::Unsigned, width.parse().ok()?),
                "s" => (Kind::Signed, width.parse().ok()?),
                _ => return None,
            },
            _ => return None,
        };
        (width * lanes <= 64).then_some(Type { kind, width, lanes })
    }

    pub fn bits(self) -> u32 {
        self.width * self.lanes
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    #[inline(always)]
    pub fn is_signed(self) -> bool {
        matches!(self.kind, Kind::Signed)
    }

    pub fn format(self) -> Option<Format> {
        match self.kind {
            Kind::Float(format) => Some(format),
            _ => None,
        }
    }

    pub fn with_width(self, width: u32) -> Type {
        Type { width, ..self }
    }

    /// The lowest lane of `bits`, extended to 64 bits by the type's sign.
    #[inline(always)]
    pub fn extend(self, bits: u64) -> u64 {
        if self.is_signed() { signed(bits, self.width) as u64 } else { bits & ones(self.width) }
    }

    /// The number in the lowest lane of `bits`.
    #[inline(always)]
    pub fn integer(self, bits: u64) -> i128 {
        if self.is_signed() { signed(bits, self.width) as i128 } else { (bits & ones(self.width)) as i128 }
    }

    pub fn saturate(self, number: i128) -> i128 {
        match self.kind {
            Kind::Signed => number.clamp(-(1 << (self.width - 1)), (1 << (self.width - 1)) - 1),
            _ => number.clamp(0, (1 << self.width) - 1),
        }
    }
}
