//! The products that NVIDIA's compilers may fuse with a sum, beyond `a * b + c`.

use super::Setting;
use crate::Scalar::F32;
use crate::float::{Cell, Interval};
use crate::ir::Numeric;
use crate::ops::find;

fn float(x: f32) -> Cell {
    Cell::Float(Interval::of(x.into()))
}

/// A row of CUDA C on floats.
fn apply(row: &str, operands: &[Cell]) -> Cell {
    let setting = Setting::named("cuda");
    let operation = find(setting.language, row, &vec![Numeric::from(F32); operands.len()], None).unwrap();
    let operands: Vec<_> = operands.iter().map(|&cell| vec![cell]).collect();
    setting.compute(operation, &operands).1[0]
}

fn allows(cell: Cell, x: f32) -> bool {
    cell.expected(F32, &Setting::named("cuda").mode).allows(F32, x.to_bits().into())
}

#[test]
fn an_exponential_overflows_unless_it_is_fused() {
    for row in ["exp", "exp10"] {
        let huge = apply(row, &[float(100.0)]);
        assert!(allows(huge, f32::INFINITY) && !allows(huge, f32::MAX), "{row}");
        let difference = apply("subtract.float", &[huge, float(f32::INFINITY)]);
        assert!(allows(difference, f32::NAN) && allows(difference, f32::NEG_INFINITY), "{row}");
        let infinite = apply(row, &[float(f32::INFINITY)]);
        let difference = apply("subtract.float", &[infinite, float(f32::INFINITY)]);
        assert!(!allows(difference, f32::NEG_INFINITY), "{row}");
    }
}

#[test]
fn a_fast_quotient_may_reach_a_sum_unrounded() {
    // The last place of 1.5 is `f32::EPSILON`, and the bound is two places and a half.
    let quotient = apply("__fdividef", &[float(3.0), float(2.0)]);
    assert!(!allows(quotient, 1.5 + 3.0 * f32::EPSILON));
    let error = apply("subtract.float", &[quotient, float(1.5)]);
    assert!(allows(error, 2.25 * f32::EPSILON) && !allows(error, 4.0 * f32::EPSILON));
}

#[test]
fn only_an_exact_product_has_known_bits() {
    let bits_of_square = |x| apply("to-bits", &[apply("multiply.float", &[float(x), float(x)])]);
    assert_eq!(bits_of_square(3.0), Cell::Bits(9_f32.to_bits().into()));
    assert_eq!(bits_of_square(4097.0), Cell::Unknown);
}
