//! The scalar types of all the languages. A value of any of them travels as its bit pattern in the
//! low bits of a `u64`.

use half::f16;
use serde::{Deserialize, Serialize};

/// A scalar type, serialised under its OpenCL C name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scalar {
    /// GLSL's `bool`, four bytes wide in a buffer. OpenCL C programs use integers for truth.
    #[serde(rename = "bool")]
    Bool,
    #[serde(rename = "char")]
    I8,
    #[serde(rename = "uchar")]
    U8,
    #[serde(rename = "short")]
    I16,
    #[serde(rename = "ushort")]
    U16,
    #[serde(rename = "int")]
    I32,
    #[serde(rename = "uint")]
    U32,
    #[serde(rename = "long")]
    I64,
    #[serde(rename = "ulong")]
    U64,
    #[serde(rename = "half")]
    F16,
    #[serde(rename = "float")]
    F32,
    #[serde(rename = "double")]
    F64,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Scalar; 12] = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64];

    pub const fn bits(self) -> u32 {
        match self {
            I8 | U8 => 8,
            I16 | U16 | F16 => 16,
            Bool | I32 | U32 | F32 => 32,
            I64 | U64 | F64 => 64,
        }
    }

    pub const fn size(self) -> usize {
        self.bits() as usize / 8
    }

    pub const fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Bool)
    }

    /// Whether this is a signed integer type.
    pub const fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// The signed integer type of the same size.
    pub const fn signed(self) -> Scalar {
        match self.bits() {
            8 => I8,
            16 => I16,
            32 => I32,
            _ => I64,
        }
    }

    /// The unsigned integer type of the same size.
    pub const fn unsigned(self) -> Scalar {
        match self.bits() {
            8 => U8,
            16 => U16,
            32 => U32,
            _ => U64,
        }
    }

    /// All bits set.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The least value of an integer type.
    pub const fn least(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    /// The greatest value of an integer type.
    pub const fn greatest(self) -> i128 {
        (self.mask() >> self.is_signed() as u32) as i128
    }

    /// The integer that `bits` stands for.
    pub const fn integer(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { (((bits << unused) as i64) >> unused) as i128 } else { bits as i128 }
    }

    /// The bits of `value` modulo 2^N.
    pub const fn wrap(self, value: i128) -> u64 {
        value as u64 & self.mask()
    }

    /// The number that `bits` stands for in a float type.
    pub fn float(self, bits: u64) -> f64 {
        match self {
            F16 => f16::from_bits(bits as u16).to_f64(),
            F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the value of a float type that is nearest to `value`, ties to even.
    pub fn float_bits(self, value: f64) -> u64 {
        match self {
            F16 => {
                // Rounding to half's spacing first keeps the conversion from rounding twice.
                let spacing = libm::ldexp(1.0, libm::ilogb(value).clamp(-14, 16) - 10);
                f16::from_f64((value / spacing).round_ties_even() * spacing).to_bits().into()
            }
            F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The bits of the number 1.
    pub fn one(self) -> u64 {
        if self.is_float() { self.float_bits(1.0) } else { 1 }
    }

    /// Orders values as numbers. Neighbouring floats differ by one, and -0 comes just before +0.
    pub const fn rank(self, bits: u64) -> i128 {
        let magnitude = bits & (self.mask() >> 1);
        match self.is_float() {
            false => self.integer(bits),
            true if magnitude == bits => bits as i128,
            true => -1 - magnitude as i128,
        }
    }

    /// The inverse of [`Scalar::rank`].
    pub const fn bits_of_rank(self, rank: i128) -> u64 {
        if self.is_float() && rank < 0 {
            (-1 - rank) as u64 | 1 << (self.bits() - 1)
        } else {
            self.wrap(rank)
        }
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.is_float() && self.float(bits).is_nan()
    }

    /// Reads one value from the start of little-endian `bytes`.
    pub fn read(self, bytes: &[u8]) -> u64 {
        let mut word = [0; 8];
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        u64::from_le_bytes(word)
    }

    /// Writes one value to the start of `bytes`, little-endian.
    pub fn write(self, bits: u64, bytes: &mut [u8]) {
        bytes[..self.size()].copy_from_slice(&bits.to_le_bytes()[..self.size()]);
    }

    /// A value as people read it: `-3`, or `1.5 (0x3fc00000)`.
    pub fn show(self, bits: u64) -> String {
        let digits = self.size() * 2;
        match self {
            F16 | F32 => format!("{:?} (0x{bits:0digits$x})", self.float(bits) as f32),
            F64 => format!("{:?} (0x{bits:0digits$x})", self.float(bits)),
            _ => self.integer(bits).to_string(),
        }
    }

    pub const fn opencl_name(self) -> &'static str {
        match self {
            Bool => "bool",
            I8 => "char",
            U8 => "uchar",
            I16 => "short",
            U16 => "ushort",
            I32 => "int",
            U32 => "uint",
            I64 => "long",
            U64 => "ulong",
            F16 => "half",
            F32 => "float",
            F64 => "double",
        }
    }

    pub const fn cuda_name(self) -> &'static str {
        match self {
            I8 => "signed char",
            U8 => "unsigned char",
            U16 => "unsigned short",
            U32 => "unsigned",
            I64 => "long long",
            U64 => "unsigned long long",
            F16 => "__half",
            Bool | I16 | I32 | F32 | F64 => self.opencl_name(),
        }
    }

    pub const fn glsl_name(self) -> &'static str {
        match self {
            I8 => "int8_t",
            U8 => "uint8_t",
            I16 => "int16_t",
            U16 => "uint16_t",
            I64 => "int64_t",
            U64 => "uint64_t",
            F16 => "float16_t",
            Bool | I32 | U32 | F32 | F64 => self.opencl_name(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_order_every_half_and_invert() {
        let (first, last) = (F16.rank(0xfc00), F16.rank(0x7c00));
        for rank in first..last {
            let (bits, next) = (F16.bits_of_rank(rank), F16.bits_of_rank(rank + 1));
            assert_eq!(F16.rank(bits), rank);
            assert!(F16.float(bits).total_cmp(&F16.float(next)).is_lt());
            assert_eq!(F16.float_bits(F16.float(bits)), bits);
        }
    }

    #[test]
    fn a_half_is_rounded_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(F16.float_bits(tie), 0x3c00);
        assert_eq!(F16.float_bits(tie.next_up()), 0x3c01);
        assert_eq!(F16.float_bits(65520.0), 0x7c00);
    }

    #[test]
    fn integers_are_sign_extended_and_wrapped() {
        assert_eq!(I8.integer(0x80), -128);
        assert_eq!(U64.integer(u64::MAX), U64.greatest());
        assert_eq!(I16.wrap(-1), 0xffff);
        assert_eq!((I32.least(), I32.greatest()), (i32::MIN.into(), i32::MAX.into()));
    }
}
