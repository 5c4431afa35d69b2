//! Literals that have exactly their type and value.

use crate::{Language, Scalar};

pub fn scalar(language: Language, scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        _ if scalar.is_float() && language == Language::OpenCl => opencl_float(scalar, bits),
        _ if scalar.is_float() => glsl_float(scalar, bits),
        _ => integer(language, scalar, scalar.integer(bits)),
    }
}

fn integer(language: Language, scalar: Scalar, value: i128) -> String {
    let suffix = match scalar {
        Scalar::I32 => "",
        Scalar::U32 => "u",
        Scalar::I64 => "l",
        Scalar::U64 => "ul",
        _ if language == Language::OpenCl => return format!("({}){value}", scalar.opencl_name()),
        _ => return format!("{}({value})", scalar.glsl_name()),
    };
    match value {
        // The least value has no literal, since its magnitude is out of range.
        _ if value < 0 && value == scalar.least() => format!("({}{suffix} - 1{suffix})", value + 1),
        0x1_0000.. => format!("{value:#x}{suffix}"),
        _ => format!("{value}{suffix}"),
    }
}

fn opencl_float(scalar: Scalar, bits: u64) -> String {
    let value = scalar.float(bits);
    let single = value as f32;
    // A decimal that is not exact may be rounded to either neighbour (C99 6.4.4.2), and
    // -cl-single-precision-constant would narrow a double literal.
    let is_float = value.is_finite() && f64::from(single) == value && (single.is_normal() || value == 0.0);
    if !is_float {
        let pattern = integer(Language::OpenCl, scalar.unsigned(), bits.into());
        return format!("as_{}({pattern})", scalar.opencl_name());
    }
    let is_short = (value * 256.0).fract() == 0.0 && value.abs() < 1e7;
    let digits = if is_short { format!("{value:?}") } else { hexadecimal(single) };
    if scalar == Scalar::F32 { format!("{digits}f") } else { format!("({}){digits}f", scalar.opencl_name()) }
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

fn glsl_float(scalar: Scalar, bits: u64) -> String {
    let value = scalar.float(bits);
    // Front ends read literals as doubles, so the digits are those of the double.
    match scalar {
        Scalar::F32 if value.is_finite() => format!("{value:?}"),
        Scalar::F32 => format!("uintBitsToFloat({bits:#x}u)"),
        Scalar::F64 if value.is_finite() => format!("{value:?}lf"),
        _ => format!("{}({})", scalar.glsl_name(), glsl_float(Scalar::F32, Scalar::F32.float_bits(value))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language::{Glsl, OpenCl};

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
