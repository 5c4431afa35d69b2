//! The conversions of `printf` (OpenCL C, "printf format string").

use serde::{Deserialize, Serialize};

use super::Numeric;
use crate::Scalar;

/// How one integer or vector of integers is printed. A signed one is always decimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversion {
    pub radix: Radix,
    pub padding: Padding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Radix {
    Decimal,
    Octal,
    Hex,
    UpperHex,
}

/// To a least number of characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Padding {
    None,
    Before(u8),
    After(u8),
    Zeros(u8),
}

impl Conversion {
    /// Such as `%08v4hlx`.
    pub fn specifier(self, ty: Numeric) -> String {
        let padding = match self.padding {
            Padding::None => String::new(),
            Padding::Before(width) => width.to_string(),
            Padding::After(width) => format!("-{width}"),
            Padding::Zeros(width) => format!("0{width}"),
        };
        let vector = if ty.is_scalar() { String::new() } else { format!("v{}", ty.width) };
        let length = match ty.scalar.bits() {
            8 => "hh",
            16 => "h",
            32 if ty.is_scalar() => "",
            32 => "hl",
            _ => "l",
        };
        let letter = match self.radix {
            _ if ty.scalar.is_signed() => 'd',
            Radix::Decimal => 'u',
            Radix::Octal => 'o',
            Radix::Hex => 'x',
            Radix::UpperHex => 'X',
        };
        format!("%{padding}{vector}{length}{letter}")
    }

    /// The text of one component.
    pub fn text(self, scalar: Scalar, bits: u64) -> String {
        let digits = match self.radix {
            _ if scalar.is_signed() => scalar.integer(bits).to_string(),
            Radix::Decimal => bits.to_string(),
            Radix::Octal => format!("{bits:o}"),
            Radix::Hex => format!("{bits:x}"),
            Radix::UpperHex => format!("{bits:X}"),
        };
        match (self.padding, digits.strip_prefix('-')) {
            (Padding::None, _) => digits,
            (Padding::Before(width), _) => format!("{digits:>0$}", usize::from(width)),
            (Padding::After(width), _) => format!("{digits:<0$}", usize::from(width)),
            (Padding::Zeros(width), None) => format!("{digits:0>0$}", usize::from(width)),
            (Padding::Zeros(width), Some(digits)) => {
                format!("-{digits:0>0$}", usize::from(width.saturating_sub(1)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_come_after_the_sign_and_a_vector_names_its_length() {
        let padded = Conversion { radix: Radix::Hex, padding: Padding::Zeros(5) };
        assert_eq!([padded.text(Scalar::I8, 0xfe), padded.text(Scalar::U8, 0xfe)], ["-0002", "000fe"]);
        assert_eq!(padded.specifier(Numeric::vector(Scalar::U32, 4)), "%05v4hlx");
        assert_eq!(padded.specifier(Scalar::I32.into()), "%05d");
    }
}
