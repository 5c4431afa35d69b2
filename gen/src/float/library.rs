//! The transcendental functions: a reference for each in double, and the results that OpenCL C
//! prescribes. The references are CORE-MATH's, which are correctly rounded.

use std::f64::consts::{FRAC_PI_2, PI};

use super::{Function, Interval, Shape, pow2};

fn is_edge(x: f64) -> bool {
    x == 0.0 || !x.is_finite()
}

fn at_zero([x]: [f64; 1]) -> bool {
    x == 0.0
}

fn at_edges([x]: [f64; 1]) -> bool {
    is_edge(x)
}

fn at_edges_and_one([x]: [f64; 1]) -> bool {
    is_edge(x) || x == 1.0
}

fn at_poles_of_gamma([x]: [f64; 1]) -> bool {
    is_edge(x) || x < 0.0 && x == x.floor()
}

fn is_odd(integer: f64) -> bool {
    libm::fmod(integer, 2.0).abs() == 1.0
}

pub const ACOS: Function<1> = Function::new(|[x]| core_math::acos(x)).prescribed(|[x]| x == 1.0);
pub const ASIN: Function<1> = Function::new(|[x]| core_math::asin(x)).prescribed(at_zero);
pub const ATAN: Function<1> = Function::new(|[x]| core_math::atan(x)).prescribed(at_zero);
pub const ACOSPI: Function<1> = Function::new(|[x]| core_math::acospi(x)).prescribed(|[x]| x == 1.0);
pub const ASINPI: Function<1> = Function::new(|[x]| core_math::asinpi(x)).prescribed(at_zero);
pub const ATANPI: Function<1> = Function::new(|[x]| core_math::atanpi(x)).prescribed(at_edges);
pub const ACOSH: Function<1> = Function::new(|[x]| core_math::acosh(x)).prescribed(at_edges_and_one);
pub const ASINH: Function<1> = Function::new(|[x]| core_math::asinh(x)).prescribed(at_edges);
pub const ATANH: Function<1> =
    Function::new(|[x]| core_math::atanh(x)).prescribed(|[x]| x == 0.0 || x.abs() == 1.0);

pub const ATAN2: Function<2> = Function::new(|[y, x]| core_math::atan2(y, x))
    .prescribed(|[y, x]| y == 0.0 && x.is_sign_positive() || y.is_finite() && x == f64::INFINITY);
pub const ATAN2PI: Function<2> =
    Function::new(|[y, x]| core_math::atan2pi(y, x)).prescribed(|[y, x]| is_edge(y) || is_edge(x));

pub const SIN: Function<1> =
    Function::new(|[x]| core_math::sin(x)).shaped(Shape::Wave(1.0)).prescribed(at_zero);
pub const COS: Function<1> =
    Function::new(|[x]| core_math::cos(x)).shaped(Shape::Wave(1.0)).prescribed(at_zero);
pub const TAN: Function<1> = Function::new(|[x]| core_math::tan(x))
    .shaped(Shape::MonotonicIf(|[x]| {
        x.high - x.low < FRAC_PI_2 && core_math::cos(x.low) * core_math::cos(x.high) > 0.0
    }))
    .prescribed(at_zero);
pub const SINPI: Function<1> =
    Function::new(|[x]| core_math::sinpi(x)).shaped(Shape::Wave(PI)).prescribed(|[x]| x == x.floor());
pub const COSPI: Function<1> = Function::new(|[x]| core_math::cospi(x))
    .shaped(Shape::Wave(PI))
    .prescribed(|[x]| x == 0.0 || is_odd(2.0 * x));
pub const TANPI: Function<1> = Function::new(|[x]| core_math::tanpi(x))
    .shaped(Shape::MonotonicIf(|[x]| {
        x.high - x.low < 0.5 && core_math::cospi(x.low) * core_math::cospi(x.high) > 0.0
    }))
    .prescribed(|[x]| 2.0 * x == (2.0 * x).floor());

pub const SINH: Function<1> = Function::new(|[x]| core_math::sinh(x)).prescribed(at_edges);
pub const COSH: Function<1> = Function::new(|[x]| core_math::cosh(x)).prescribed(at_edges);
pub const TANH: Function<1> = Function::new(|[x]| core_math::tanh(x)).prescribed(at_edges);

pub const EXP: Function<1> = Function::new(|[x]| core_math::exp(x)).prescribed(at_edges);
pub const EXP2: Function<1> = Function::new(|[x]| core_math::exp2(x)).prescribed(at_edges);
pub const EXP10: Function<1> = Function::new(|[x]| core_math::exp10(x)).prescribed(|[x]| x.is_infinite());
pub const EXPM1: Function<1> = Function::new(|[x]| core_math::expm1(x)).prescribed(at_edges);
pub const LOG: Function<1> = Function::new(|[x]| core_math::log(x)).prescribed(at_edges_and_one);
pub const LOG2: Function<1> = Function::new(|[x]| core_math::log2(x)).prescribed(at_edges_and_one);
pub const LOG10: Function<1> = Function::new(|[x]| core_math::log10(x)).prescribed(at_edges_and_one);
pub const LOG1P: Function<1> =
    Function::new(|[x]| core_math::log1p(x)).prescribed(|[x]| is_edge(x) || x == -1.0);

pub const SQRT: Function<1> = Function::new(|[x]| x.sqrt()).prescribed(at_edges);
pub const RSQRT: Function<1> = Function::new(|[x]| core_math::rsqrt(x));
pub const RECIPROCAL: Function<1> = Function::new(|[x]| 1.0 / x).prescribed(at_zero);
pub const CBRT: Function<1> = Function::new(|[x]| core_math::cbrt(x)).prescribed(at_edges);
pub const HYPOT: Function<2> =
    Function::new(|[x, y]| core_math::hypot(x, y)).prescribed(|[x, y]| is_edge(x) || is_edge(y));

/// Dividing by zero, and dividing an infinity, give what IEEE 754 says.
pub const QUOTIENT: Function<2> =
    Function::new(|[x, y]| x / y).prescribed(|[x, y]| y == 0.0 || x.is_infinite());

/// A negative base gives another sign at each integer.
const POWER: Shape<2> = Shape::MonotonicIf(|[x, y]: [Interval; 2]| x.low.is_sign_positive() || y.is_flat());
pub const POW: Function<2> = Function::new(|[x, y]| core_math::pow(x, y))
    .shaped(POWER)
    .prescribed(|[x, y]| is_edge(x) || is_edge(y) || x == 1.0);
pub const POWN: Function<2> = POW.prescribed(|[x, n]| x == 0.0 || n == 0.0);
pub const POWR: Function<2> =
    Function::new(|[x, y]| powr(x, y)).prescribed(|[x, y]| x == 0.0 || y == 0.0 || x == 1.0);
pub const ROOTN: Function<2> = Function::within_ulps(|[x, n]| rootn(x, n), 0.9).prescribed(|[x, _]| x == 0.0);

pub const ERF: Function<1> = Function::new(|[x]| core_math::erf(x)).prescribed(at_edges);
pub const ERFC: Function<1> = Function::new(|[x]| core_math::erfc(x)).prescribed(|[x]| x.is_infinite());
/// The least value of gamma for a positive operand lies between 1.46 and 1.47.
pub const TGAMMA: Function<1> = Function::new(|[x]| core_math::tgamma(x))
    .shaped(Shape::MonotonicIf(|[x]| x.low > 0.0 && !x.meets(1.46, 1.47)))
    .prescribed(at_poles_of_gamma);
/// No specification bounds it, so only its prescribed results are ever used.
pub const LGAMMA: Function<1> = Function::within_ulps(|[x]| libm::lgamma(x), f64::INFINITY)
    .shaped(Shape::Erratic)
    .prescribed(|[x]| at_poles_of_gamma([x]) || x == 1.0 || x == 2.0);

pub const DEGREES: Function<1> =
    Function::within_ulps(|[x]| times(x, [57.29577951308232, -1.9878495670576283e-15]), 0.8);
pub const RADIANS: Function<1> =
    Function::within_ulps(|[x]| times(x, [0.017453292519943295, 2.9486522708701687e-19]), 0.8);

/// `x` times a constant that is given as the sum of two doubles.
fn times(x: f64, [high, low]: [f64; 2]) -> f64 {
    // The lesser product must not underflow.
    let scale = if x.abs() < pow2(-900) { pow2(200) } else { 1.0 };
    if is_edge(x) { x } else { libm::fma(x * scale, high, x * scale * low) / scale }
}

fn powr(x: f64, y: f64) -> f64 {
    let undefined =
        x < 0.0 || x.is_nan() || y.is_nan() || is_edge(x) && y == 0.0 || x == 1.0 && y.is_infinite();
    if undefined { f64::NAN } else { core_math::pow(x.abs(), y) }
}

fn rootn(x: f64, n: f64) -> f64 {
    if n == 0.0 || x < 0.0 && !is_odd(n) {
        return f64::NAN;
    }
    // The reciprocal of 1 or 2 is exact.
    let root = if is_edge(x) || n.abs() <= 2.0 { core_math::pow(x.abs(), 1.0 / n) } else { root(x.abs(), n) };
    if is_odd(n) { root.copysign(x) } else { root }
}

/// A first root, corrected by how far its power is from `x`. The error of that power shrinks by `n`.
fn root(x: f64, n: f64) -> f64 {
    let shift = (f64::from(libm::ilogb(x)) / n).trunc();
    let x = libm::ldexp(x, -(shift * n) as i32);
    let first = core_math::pow(x, 1.0 / n);
    let excess = if n.abs() < 1000.0 {
        let power = core_math::pow(first, n);
        (x - power) / power
    } else {
        // The whole power might not be a normal number.
        let half = core_math::pow(first, n / 2.0);
        x / half / half - 1.0
    };
    libm::ldexp(libm::fma(first, core_math::log1p(excess) / n, first), shift as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hard_cases_are_correctly_rounded() {
        // Worked out in 80-digit decimals.
        for (function, operands, exact) in [
            (POW, [0.9999999, 4294967296.0], 2.964361137035081e-187),
            (POW, [1.000000165283302, 3841421737.7279005], 5.5395645014938544e275),
            (ROOTN, [5e-324, 3.0], 1.7031839360032603e-108),
            (ROOTN, [1.7e308, -7.0], 9.269978470915888e-45),
            (ROOTN, [1e300, 5.0], 1e60),
            (ROOTN, [1e-320, 1001.0], 0.47898253206507857),
            (ROOTN, [1e308, 2147483647.0], 1.0000003302452742),
        ] {
            assert_eq!(function.at(operands), exact, "{operands:?}");
        }
        assert_eq!(DEGREES.at([1e-310]), 5.729577951308214e-309);
        assert_eq!(RADIANS.at([180.0]), PI);
    }
}
