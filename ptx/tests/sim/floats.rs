//! Floating-point instructions, against the processor's own arithmetic.

use half::{bf16, f16};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::evaluate;

/// Often at the ends of the range or near 1, and often with few bits set, so that ties and cancellations occur.
fn bits(exponent: u32, fraction: u32) -> impl Strategy<Value = u64> {
    let top = (1u64 << exponent) - 1;
    let exponents =
        prop_oneof![0..=top, 0..3u64, top - 2..=top, top / 2 - 2..top / 2 + 3, top / 2..top / 2 + 66];
    (any::<bool>(), exponents, any::<u64>(), 0..=fraction).prop_map(
        move |(negative, field, random, zeros)| {
            (u64::from(negative) << exponent | field) << fraction
                | random >> (64 - fraction) >> zeros << zeros
        },
    )
}

fn known(code: String) -> u64 {
    let (bits, unknown) = evaluate(&code).unwrap();
    assert_eq!(unknown, 0, "{code}");
    bits
}

macro_rules! agrees_with_the_processor {
    ($name:ident, $float:ident, $operands:expr, $register:literal, $literal:literal) => {
        proptest! {
            #![proptest_config(ProptestConfig {
                cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
            })]

            #[test]
            fn $name(a in $operands, b in $operands, c in $operands) {
                let [x, y, z] = [a, b, c].map(|bits| $float::from_bits(bits as _));
                let [a, b, c] = [a, b, c].map(|bits| format!($literal, bits));
                let (ty, d) = (stringify!($float), $register);
                let result = |code: String| $float::from_bits(known(code) as _);
                let same = |a: $float, b: $float| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
                for (op, operands, nearest) in [
                    ("add", format!("{a}, {b}"), x + y),
                    ("sub", format!("{a}, {b}"), x - y),
                    ("mul", format!("{a}, {b}"), x * y),
                    ("div", format!("{a}, {b}"), x / y),
                    ("sqrt", a.clone(), x.sqrt()),
                    ("fma", format!("{a}, {b}, {c}"), x.mul_add(y, z)),
                ] {
                    let [rn, down, up, zero] =
                        ["rn", "rm", "rp", "rz"].map(|mode| result(format!("{op}.{mode}.{ty} {d}, {operands}")));
                    prop_assert!(same(rn, nearest), "{op} {operands}: {rn:e}, not {nearest:e}");
                    // The directed results are equal or adjacent, and the others are among them.
                    let brackets = (down == up || down.next_up() == up) && (rn == down || rn == up);
                    prop_assert!(rn.is_nan() || brackets && zero == if up <= 0.0 { up } else { down }, "{op} {operands}");
                }
                // The error of a rounded sum is exact, and says on which side the true sum lies.
                let (large, small) = if x.abs() >= y.abs() { (x, y) } else { (y, x) };
                if (x + y).is_finite() {
                    let expected = if small - (x + y - large) > 0.0 { (x + y).next_up() } else { x + y };
                    prop_assert_eq!(result(format!("add.rp.{ty} {d}, {a}, {b}")), expected);
                }
                for (mode, whole) in [("rni", x.round_ties_even()), ("rzi", x.trunc()), ("rmi", x.floor()), ("rpi", x.ceil())] {
                    let rounded = result(format!("cvt.{mode}.{ty}.{ty} {d}, {a}"));
                    prop_assert!(same(rounded, whole));
                    if !x.is_nan() {
                        prop_assert_eq!(known(format!("cvt.{mode}.s64.{ty} %d0, {a}")), whole as i64 as u64);
                        prop_assert_eq!(known(format!("cvt.{mode}.u16.{ty} %h0, {a}")), u64::from(whole as u16));
                    }
                }
                let integer = x.to_bits() as i64 ^ (y.to_bits() as i64) << 31;
                prop_assert_eq!(result(format!("cvt.rn.{ty}.s64 {d}, {integer}")), integer as $float);
            }
        }
    };
}

agrees_with_the_processor!(single, f32, bits(8, 23), "%r0", "0f{:08x}");
agrees_with_the_processor!(double, f64, bits(11, 52), "%d0", "0d{:016x}");

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn narrow_formats(wide in bits(8, 23), a: u16, b: u16) {
        let x = f32::from_bits(wide as u32);
        if !x.is_nan() {
            prop_assert_eq!(known(format!("cvt.rn.f16.f32 %h0, 0f{wide:08x}")), u64::from(f16::from_f32(x).to_bits()));
            prop_assert_eq!(known(format!("cvt.rn.bf16.f32 %h0, 0f{wide:08x}")), u64::from(bf16::from_f32(x).to_bits()));
        }
        // The product of two halves is exact in single precision.
        let product = f16::from_f32(f16::from_bits(a).to_f32() * f16::from_bits(b).to_f32());
        let expected = if product.is_nan() { 0x7fff } else { product.to_bits() };
        prop_assert_eq!(known(format!("mov.b16 %h1, {a}; mov.b16 %h2, {b}; mul.f16 %h0, %h1, %h2")), u64::from(expected));
    }
}
