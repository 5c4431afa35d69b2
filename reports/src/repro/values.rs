//! Buffers as integers, for formats that compare floats too loosely or know no structs.

use warpsmith_gen::Scalar;
use warpsmith_gen::case::{ArgType, Expected};

/// An integer type as which every scalar of `ty` can be written exactly, whole or in parts.
pub fn integer_view(ty: &ArgType) -> Scalar {
    match ty {
        ArgType::Vector { scalar, .. } if scalar.is_integer() => *scalar,
        ArgType::Vector { scalar, .. } => scalar.unsigned(),
        ArgType::Struct { fields, size } => {
            let fits = |unit: &Scalar| {
                let mut edges =
                    fields.iter().flat_map(|field| [field.offset, field.scalar.size()]).chain([*size]);
                edges.all(|edge| edge % unit.size() == 0)
            };
            [Scalar::U32, Scalar::U16].into_iter().find(fits).unwrap_or(Scalar::U8)
        }
    }
}

/// The least and greatest of the allowed values as integers, if they are all that lies between.
pub fn bit_range(scalar: Scalar, expected: Expected) -> Option<(i128, i128)> {
    let (one, other) = match expected {
        Expected::Bits(bits) => (bits, bits),
        Expected::Range { low, high, nan: false } => (low, high),
        _ => return None,
    };
    // A float's bits grow with its magnitude, and so run through no range that holds both signs.
    let one_sign = !scalar.is_float() || (one ^ other) >> (scalar.bits() - 1) == 0;
    let [one, other] = [one, other].map(|bits| scalar.integer(bits));
    one_sign.then_some((one.min(other), one.max(other)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_floats_run_backwards_and_zero_splits_a_range() {
        let range = |low: f32, high: f32| Expected::Range {
            low: low.to_bits().into(),
            high: high.to_bits().into(),
            nan: false,
        };
        assert_eq!(bit_range(Scalar::F32, range(-2.0, -1.0)), Some((0xbf80_0000, 0xc000_0000)));
        assert_eq!(bit_range(Scalar::F32, range(-0.0, 0.0)), None);
        assert_eq!(bit_range(Scalar::I8, Expected::Range { low: 0xff, high: 1, nan: false }), Some((-1, 1)));
    }
}
