//! The values that one output may take.

use serde::{Deserialize, Serialize};

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expected {
    /// Anything at all.
    Any,
    /// This bit pattern.
    Bits(u64),
    /// Any NaN.
    Nan,
    /// From the value with bits `low` to the one with bits `high`, in the order of
    /// [`Scalar::rank`]; or any NaN, if `nan` is set.
    Range { low: u64, high: u64, nan: bool },
}

impl Expected {
    pub fn allows(self, scalar: Scalar, bits: u64) -> bool {
        match self {
            Expected::Any => true,
            Expected::Bits(expected) => bits == expected,
            Expected::Nan => scalar.is_nan(bits),
            Expected::Range { nan, .. } if scalar.is_nan(bits) => nan,
            Expected::Range { low, high, .. } => {
                (scalar.rank(low)..=scalar.rank(high)).contains(&scalar.rank(bits))
            }
        }
    }

    /// The allowed values as people read them.
    pub fn show(self, scalar: Scalar) -> String {
        match self {
            Expected::Any => "anything".into(),
            Expected::Bits(bits) => scalar.show(bits),
            Expected::Nan => "NaN".into(),
            Expected::Range { low, high, nan } => {
                format!("{} to {}{}", scalar.show(low), scalar.show(high), if nan { ", or NaN" } else { "" })
            }
        }
    }
}

/// An output that is not as expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mismatch {
    /// The position of the buffer among the args.
    pub arg: usize,
    /// The position of the scalar in the buffer.
    pub index: usize,
    pub scalar: Scalar,
    pub expected: Expected,
    pub actual: u64,
}
