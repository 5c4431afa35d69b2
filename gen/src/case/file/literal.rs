//! One scalar value, or one expectation, as JSON. Whatever a JSON number cannot hold exactly is a
//! string.

use serde_json::Value;

use super::error::{LaunchError, refuse};
use crate::Scalar;
use crate::case::Expected;

const OR_NAN: &str = " or nan";

/// The bits of a value.
pub fn read(scalar: Scalar, form: &Value) -> Result<u64, LaunchError> {
    let bits = match form {
        Value::String(text) => parse(scalar, text),
        Value::Bool(truth) if scalar == Scalar::Bool => Some(u64::from(*truth)),
        Value::Number(number) => match number.as_i128() {
            Some(whole) if !scalar.is_float() => integer(scalar, whole),
            _ => number.as_f64().and_then(|number| real(scalar, number)),
        },
        _ => None,
    };
    bits.map_or_else(|| not_a_value(scalar, form), Ok)
}

fn not_a_value<T>(scalar: Scalar, form: &Value) -> Result<T, LaunchError> {
    let wanted = match scalar {
        Scalar::Bool => "true or false".into(),
        _ if scalar.is_float() => r#"a number in its range, "inf", "-inf", "nan" or "0x…" bits"#.into(),
        _ => format!("a whole number from {} to {}", scalar.least(), scalar.greatest()),
    };
    refuse(format!("{:.40} does not fit {}: expected {wanted}", form.to_string(), scalar.opencl_name()))
}

fn parse(scalar: Scalar, text: &str) -> Option<u64> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= scalar.mask());
    }
    if !scalar.is_float() {
        return integer(scalar, text.parse().ok()?);
    }
    match text.parse::<f64>().ok()? {
        number if number.is_nan() => Some(quiet_nan(scalar)),
        number if number.is_infinite() && !text.contains(|c: char| c.is_ascii_digit()) => {
            Some(scalar.float_bits(number))
        }
        number => real(scalar, number),
    }
}

fn integer(scalar: Scalar, whole: i128) -> Option<u64> {
    let greatest = if scalar == Scalar::Bool { 1 } else { scalar.greatest() };
    (scalar.least()..=greatest).contains(&whole).then(|| scalar.wrap(whole))
}

fn real(scalar: Scalar, number: f64) -> Option<u64> {
    if scalar.is_float() {
        return Some(scalar.float_bits(number)).filter(|&bits| scalar.float(bits).is_finite());
    }
    // From 2^53 up, the number that was written may not be the one that was read.
    let exact = number.fract() == 0.0 && number.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64;
    integer(scalar, number as i128).filter(|_| exact)
}

fn quiet_nan(scalar: Scalar) -> u64 {
    let infinity = scalar.float_bits(f64::INFINITY);
    infinity | infinity >> 1
}

fn hex(scalar: Scalar, bits: u64) -> Value {
    format!("0x{bits:0digits$x}", digits = scalar.size() * 2).into()
}

pub fn write(scalar: Scalar, bits: u64) -> Value {
    match scalar {
        Scalar::Bool if bits > 1 => hex(scalar, bits),
        _ if scalar.is_float() => write_float(scalar, bits),
        _ if scalar.is_signed() => (scalar.integer(bits) as i64).into(),
        _ => bits.into(),
    }
}

fn write_float(scalar: Scalar, bits: u64) -> Value {
    let exact = scalar.float(bits);
    if exact.is_nan() {
        return if bits == quiet_nan(scalar) { "nan".into() } else { hex(scalar, bits) };
    }
    // Some readers of JSON drop the sign of zero.
    if exact.is_infinite() || (exact == 0.0 && bits != 0) {
        return exact.to_string().into();
    }
    let short = match scalar {
        Scalar::F16 => format!("{exact:.4e}"),
        Scalar::F32 => format!("{:e}", exact as f32),
        _ => return exact.into(),
    };
    // Reading rounds twice, first to double, which can spoil the shortest digits.
    short.parse().ok().filter(|&short| real(scalar, short) == Some(bits)).unwrap_or(exact).into()
}

pub fn read_expected(scalar: Scalar, form: &Value) -> Result<Expected, LaunchError> {
    match form {
        Value::Null => Ok(Expected::Any),
        Value::String(text) if text.contains("..") => read_range(scalar, text),
        Value::String(text) if text.starts_with("0x") => read(scalar, form).map(Expected::Bits),
        Value::String(_) => read(scalar, form).map(|bits| exactly(scalar, bits)),
        _ => read(scalar, form).map(|bits| numerically(scalar, bits)),
    }
}

fn exactly(scalar: Scalar, bits: u64) -> Expected {
    if scalar.is_nan(bits) { Expected::Nan } else { Expected::Bits(bits) }
}

/// Whoever expects a plain zero does not mean its sign.
pub fn numerically(scalar: Scalar, bits: u64) -> Expected {
    if scalar.is_float() && bits == 0 {
        Expected::Range { low: scalar.float_bits(-0.0), high: 0, nan: false }
    } else {
        exactly(scalar, bits)
    }
}

fn read_range(scalar: Scalar, text: &str) -> Result<Expected, LaunchError> {
    let (bounds, nan) = text.strip_suffix(OR_NAN).map_or((text, false), |bounds| (bounds, true));
    let (low, high) = bounds.split_once("..").unwrap_or_default();
    let (low, high) = (read(scalar, &low.trim().into())?, read(scalar, &high.trim().into())?);
    if scalar.is_nan(low) || scalar.is_nan(high) || scalar.rank(low) > scalar.rank(high) {
        return refuse(format!("{text:.60?} is not a range from a low value to a high one"));
    }
    Ok(Expected::Range { low, high, nan })
}

pub fn write_expected(scalar: Scalar, expected: Expected) -> Value {
    let bare = |bits| match write(scalar, bits) {
        Value::String(text) => text,
        number => number.to_string(),
    };
    match expected {
        Expected::Any => Value::Null,
        Expected::Nan => "nan".into(),
        Expected::Bits(bits) if scalar.is_nan(bits) => hex(scalar, bits),
        Expected::Bits(0) if scalar.is_float() => "+0".into(),
        Expected::Bits(bits) => write(scalar, bits),
        _ if expected == numerically(scalar, 0) => write(scalar, 0),
        Expected::Range { low, high, nan } => {
            format!("{}..{}{}", bare(low), bare(high), if nan { OR_NAN } else { "" }).into()
        }
    }
}

/// Also allows the `ulps` nearest floats on either side. An expected infinity stays as it is.
pub fn widen(scalar: Scalar, expected: Expected, ulps: u64) -> Expected {
    let (low, high, nan) = match expected {
        _ if !scalar.is_float() || ulps == 0 => return expected,
        Expected::Bits(bits) if scalar.float(bits).is_finite() => (bits, bits, false),
        Expected::Range { low, high, nan } => (low, high, nan),
        _ => return expected,
    };
    let infinity = scalar.rank(scalar.float_bits(f64::INFINITY));
    // The two zeros have a rank each, but are one number. `!rank` is the rank of the negation.
    let up = |rank: i128| {
        let end = rank + i128::from(ulps);
        (end + i128::from(rank < 0 && end >= -1)).min(infinity)
    };
    let (low, high) = (!up(!scalar.rank(low)), up(scalar.rank(high)));
    Expected::Range { low: scalar.bits_of_rank(low), high: scalar.bits_of_rank(high), nan }
}
