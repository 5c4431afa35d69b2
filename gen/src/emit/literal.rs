//! Literals that have exactly their type and value.

use crate::Scalar;

/// An integer of 32 or 64 bits. `long` is the suffix of the latter.
pub fn integer(scalar: Scalar, bits: u64, long: &str) -> String {
    let suffix =
        [if scalar.is_signed() { "" } else { "u" }, if scalar.bits() == 64 { long } else { "" }].concat();
    let value = scalar.integer(bits);
    match value {
        // The least value has no literal, since its magnitude is out of range.
        _ if value < 0 && value == scalar.least() => format!("({}{suffix} - 1{suffix})", value + 1),
        0x1_0000.. => format!("{value:#x}{suffix}"),
        _ => format!("{value}{suffix}"),
    }
}

/// The digits of a value that is zero or a normal `float`, as C reads them exactly. A decimal that is
/// not exact may be rounded to either neighbour (C99 6.4.4.2).
pub fn exact_float(value: f64) -> Option<String> {
    let single = value as f32;
    let is_float = value.is_finite() && f64::from(single) == value && (single.is_normal() || value == 0.0);
    let is_short = (value * 256.0).fract() == 0.0 && value.abs() < 1e7;
    is_float.then(|| if is_short { format!("{value:?}") } else { hexadecimal(single) })
}

/// The names of up to four components.
pub fn xyzw(components: &[u8]) -> String {
    components.iter().map(|&at| char::from(b"xyzw"[usize::from(at)])).collect()
}

fn hexadecimal(normal: f32) -> String {
    let (bits, sign) = (normal.to_bits(), if normal < 0.0 { "-" } else { "" });
    let fraction = format!("1.{:06x}", (bits & 0x7f_ffff) << 1);
    format!(
        "{sign}0x{}p{}",
        fraction.trim_end_matches('0').trim_end_matches('.'),
        (bits >> 23 & 0xff) as i32 - 127
    )
}

#[cfg(test)]
mod tests {
    use crate::Language::{self, Glsl, OpenCl};
    use crate::Scalar;

    fn scalar(language: Language, scalar: Scalar, bits: u64) -> String {
        language.dialect().literal(scalar, bits)
    }

    #[test]
    fn literals_keep_their_type_and_value() {
        assert_eq!(scalar(OpenCl, Scalar::I8, 0x80), "(char)-128");
        assert_eq!(scalar(OpenCl, Scalar::I32, 0x8000_0000), "(-2147483647 - 1)");
        assert_eq!(scalar(Glsl, Scalar::U64, u64::MAX), "0xfffffffffffffffful");
        assert_eq!(scalar(Glsl, Scalar::U16, 7), "uint16_t(7)");
        assert_eq!(scalar(OpenCl, Scalar::F32, 0.1f32.to_bits().into()), "0x1.99999ap-4f");
        assert_eq!(scalar(OpenCl, Scalar::F32, 0x8000_0000), "-0.0f");
        assert_eq!(scalar(OpenCl, Scalar::F32, 1), "as_float(1u)");
        assert_eq!(scalar(OpenCl, Scalar::F64, 1.5f64.to_bits()), "(double)1.5f");
        assert_eq!(scalar(Glsl, Scalar::F32, 0.1f32.to_bits().into()), "0.10000000149011612");
    }
}
