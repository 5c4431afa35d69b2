//! What a register holds.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub bits: u64,
    /// The bits that the ISA leaves open.
    pub unknown: u64,
}

impl Value {
    pub const UNKNOWN: Value = Value { bits: 0, unknown: u64::MAX };

    #[inline(always)]
    pub const fn known(bits: u64) -> Value {
        Value { bits, unknown: 0 }
    }

    #[inline(always)]
    pub fn get(self) -> Option<u64> {
        if self.unknown == 0 { Some(self.bits) } else { None }
    }

    #[inline(always)]
    pub fn truncated(self, width: u32) -> Value {
        Value { bits: self.bits & ones(width), unknown: self.unknown & ones(width) }
    }

    #[inline(always)]
    pub fn sign_extended(self, width: u32) -> Value {
        Value { bits: signed(self.bits, width) as u64, unknown: signed(self.unknown, width) as u64 }
    }
}

impl From<Option<u64>> for Value {
    #[inline(always)]
    fn from(bits: Option<u64>) -> Value {
        match bits {
            Some(bits) => Value::known(bits),
            None => Value::UNKNOWN,
        }
    }
}

/// The low `width` bits, from 1 to 64.
#[inline(always)]
pub(crate) const fn ones(width: u32) -> u64 {
    u64::MAX.wrapping_shr(width.wrapping_neg())
}

/// The low `width` bits, from 1 to 64, in two's complement.
#[inline(always)]
pub(crate) const fn signed(bits: u64, width: u32) -> i64 {
    (bits.wrapping_shl(width.wrapping_neg()) as i64).wrapping_shr(width.wrapping_neg())
}
