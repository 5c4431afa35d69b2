//! The transcendental functions: a reference for each in double, how far that may itself be out,
//! and the results that OpenCL C prescribes.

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

pub const ACOS: Function<1> = Function::new(|[x]| libm::acos(x), 1.0).prescribed(|[x]| x == 1.0);
pub const ASIN: Function<1> = Function::new(|[x]| libm::asin(x), 1.0).prescribed(at_zero);
pub const ATAN: Function<1> = Function::new(|[x]| libm::atan(x), 1.0).prescribed(at_zero);
pub const ACOSPI: Function<1> = Function::new(|[x]| libm::acos(x) / PI, 3.0).prescribed(|[x]| x == 1.0);
pub const ASINPI: Function<1> = Function::new(|[x]| libm::asin(x) / PI, 3.0).prescribed(at_zero);
pub const ATANPI: Function<1> = Function::new(|[x]| libm::atan(x) / PI, 3.0).prescribed(at_edges);
pub const ACOSH: Function<1> =
    Function::new(|[x]| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, 3.0).prescribed(at_edges_and_one);
pub const ASINH: Function<1> = Function::new(|[x]| libm::asinh(x), 3.0).prescribed(at_edges);
pub const ATANH: Function<1> =
    Function::new(|[x]| libm::atanh(x), 3.0).prescribed(|[x]| x == 0.0 || x.abs() == 1.0);

pub const ATAN2: Function<2> = Function::new(|[y, x]| libm::atan2(y, x), 2.0)
    .prescribed(|[y, x]| y == 0.0 && x.is_sign_positive() || y.is_finite() && x == f64::INFINITY);
pub const ATAN2PI: Function<2> =
    Function::new(|[y, x]| libm::atan2(y, x) / PI, 5.0).prescribed(|[y, x]| is_edge(y) || is_edge(x));

pub const SIN: Function<1> =
    Function::new(|[x]| libm::sin(x), 1.0).shaped(Shape::Wave(1.0)).prescribed(at_zero);
pub const COS: Function<1> =
    Function::new(|[x]| libm::cos(x), 1.0).shaped(Shape::Wave(1.0)).prescribed(at_zero);
pub const TAN: Function<1> = Function::new(|[x]| libm::tan(x), 1.0)
    .shaped(Shape::MonotonicIf(|[x]| {
        x.high - x.low < FRAC_PI_2 && libm::cos(x.low) * libm::cos(x.high) > 0.0
    }))
    .prescribed(at_zero);
pub const SINPI: Function<1> =
    Function::new(|[x]| sinpi(x), 3.0).shaped(Shape::Wave(PI)).prescribed(|[x]| x == x.floor());
pub const COSPI: Function<1> =
    Function::new(|[x]| cospi(x), 3.0).shaped(Shape::Wave(PI)).prescribed(|[x]| x == 0.0 || is_odd(2.0 * x));
pub const TANPI: Function<1> = Function::new(|[x]| tanpi(x), 5.0)
    .shaped(Shape::MonotonicIf(|[x]| x.high - x.low < 0.5 && cospi(x.low) * cospi(x.high) > 0.0))
    .prescribed(|[x]| 2.0 * x == (2.0 * x).floor());

pub const SINH: Function<1> = Function::new(|[x]| libm::sinh(x), 3.0).prescribed(at_edges);
pub const COSH: Function<1> = Function::new(|[x]| libm::cosh(x), 3.0).prescribed(at_edges);
pub const TANH: Function<1> = Function::new(|[x]| libm::tanh(x), 3.0).prescribed(at_edges);

pub const EXP: Function<1> = Function::new(|[x]| libm::exp(x), 1.0).prescribed(at_edges);
pub const EXP2: Function<1> = Function::new(|[x]| libm::exp2(x), 1.0).prescribed(at_edges);
pub const EXP10: Function<1> = Function::new(|[x]| libm::pow(10.0, x), 1.0).prescribed(|[x]| x.is_infinite());
pub const EXPM1: Function<1> = Function::new(|[x]| libm::expm1(x), 1.0).prescribed(at_edges);
pub const LOG: Function<1> = Function::new(|[x]| libm::log(x), 1.0).prescribed(at_edges_and_one);
pub const LOG2: Function<1> = Function::new(|[x]| libm::log2(x), 1.0).prescribed(at_edges_and_one);
pub const LOG10: Function<1> = Function::new(|[x]| libm::log10(x), 1.0).prescribed(at_edges_and_one);
pub const LOG1P: Function<1> =
    Function::new(|[x]| libm::log1p(x), 1.0).prescribed(|[x]| is_edge(x) || x == -1.0);

pub const SQRT: Function<1> = Function::new(|[x]| x.sqrt(), 0.5).prescribed(at_edges);
pub const RSQRT: Function<1> = Function::new(|[x]| 1.0 / x.sqrt(), 1.5);
pub const RECIPROCAL: Function<1> = Function::new(|[x]| 1.0 / x, 0.5).prescribed(at_zero);
pub const CBRT: Function<1> = Function::new(|[x]| libm::cbrt(x), 1.0).prescribed(at_edges);
pub const HYPOT: Function<2> =
    Function::new(|[x, y]| hypot(x, y), 1.5).prescribed(|[x, y]| is_edge(x) || is_edge(y));

/// Dividing by zero, and dividing an infinity, give what IEEE 754 says.
pub const QUOTIENT: Function<2> =
    Function::new(|[x, y]| x / y, 0.5).prescribed(|[x, y]| y == 0.0 || x.is_infinite());

/// A negative base gives another sign at each integer.
const POWER: Shape<2> = Shape::MonotonicIf(|[x, y]: [Interval; 2]| x.low.is_sign_positive() || y.is_flat());
pub const POW: Function<2> = Function::new(|[x, y]| pow(x, y), 1.5)
    .shaped(POWER)
    .prescribed(|[x, y]| is_edge(x) || is_edge(y) || x == 1.0);
pub const POWN: Function<2> = POW.prescribed(|[x, n]| x == 0.0 || n == 0.0);
pub const POWR: Function<2> =
    Function::new(|[x, y]| powr(x, y), 1.5).prescribed(|[x, y]| x == 0.0 || y == 0.0 || x == 1.0);
pub const ROOTN: Function<2> = Function::new(|[x, n]| rootn(x, n), 3.0).prescribed(|[x, _]| x == 0.0);

pub const ERF: Function<1> = Function::new(|[x]| libm::erf(x), 2.0).prescribed(at_edges);
pub const ERFC: Function<1> = Function::new(|[x]| libm::erfc(x), 6.0).prescribed(|[x]| x.is_infinite());
/// The least value of gamma for a positive operand lies between 1.46 and 1.47.
pub const TGAMMA: Function<1> = Function::new(|[x]| libm::tgamma(x), 24.0)
    .shaped(Shape::MonotonicIf(|[x]| x.low > 0.0 && !x.meets(1.46, 1.47)))
    .prescribed(at_poles_of_gamma);
/// No specification bounds it, so only its prescribed results are ever used.
pub const LGAMMA: Function<1> = Function::new(|[x]| libm::lgamma(x), f64::INFINITY)
    .shaped(Shape::Erratic)
    .prescribed(|[x]| at_poles_of_gamma([x]) || x == 1.0 || x == 2.0);

pub const DEGREES: Function<1> = Function::new(|[x]| x * (180.0 / PI), 1.0);
pub const RADIANS: Function<1> = Function::new(|[x]| x * (PI / 180.0), 1.0);

/// `x` as the nearest multiple of a half, counted modulo 4, and what is left. Both are exact.
fn quarter_turns(x: f64) -> (u8, f64) {
    let x = libm::fmod(x, 2.0);
    let halves = (2.0 * x).round_ties_even();
    ((halves as i8).rem_euclid(4) as u8, x - halves / 2.0)
}

fn sine_of_turns((quarters, rest): (u8, f64)) -> f64 {
    let size = if quarters & 1 == 0 { libm::sin(PI * rest) } else { libm::cos(PI * rest) };
    if quarters & 2 == 0 { size } else { -size }
}

fn sinpi(x: f64) -> f64 {
    if x == x.floor() { 0.0 * x } else { sine_of_turns(quarter_turns(x)) }
}

fn cospi(x: f64) -> f64 {
    let (quarters, rest) = quarter_turns(x);
    sine_of_turns((quarters + 1, rest)) + 0.0
}

/// The quotient gives the prescribed signs at integers and at poles.
fn tanpi(x: f64) -> f64 {
    match quarter_turns(x) {
        (_, 0.0) => sinpi(x) / cospi(x),
        (0 | 2, rest) => libm::tan(PI * rest),
        (_, rest) => -1.0 / libm::tan(PI * rest),
    }
}

fn hypot(x: f64, y: f64) -> f64 {
    if x.is_infinite() || y.is_infinite() { f64::INFINITY } else { libm::hypot(x, y) }
}

/// libm's is hundreds of ULP out for a huge exponent and a base next to 1, where a series does well.
fn pow(x: f64, y: f64) -> f64 {
    let (rough, t) = (libm::pow(x, y), x.abs() - 1.0);
    if !rough.is_normal() || !y.is_finite() || y.abs() <= pow2(31) || t.abs() > pow2(-19) {
        return rough;
    }
    let lead = y * t;
    let rest = libm::fma(y, t, -lead) + lead * t * (t * (1.0 / 3.0 - t / 4.0) - 0.5);
    let exponent = lead + rest;
    let power = libm::exp(exponent);
    if power.is_finite() { libm::fma(power, rest - (exponent - lead), power).copysign(rough) } else { rough }
}

fn powr(x: f64, y: f64) -> f64 {
    let undefined =
        x < 0.0 || x.is_nan() || y.is_nan() || is_edge(x) && y == 0.0 || x == 1.0 && y.is_infinite();
    if undefined { f64::NAN } else { pow(x.abs(), y) }
}

fn rootn(x: f64, n: f64) -> f64 {
    if n == 0.0 || x < 0.0 && !is_odd(n) {
        return f64::NAN;
    }
    let mut root = libm::pow(x.abs(), 1.0 / n);
    if !is_edge(x) && !is_edge(root) {
        // Makes up for the rounding of the exponent.
        root += root * (libm::fma(-n, 1.0 / n, 1.0) / n * libm::log(x.abs()));
    }
    if is_odd(n) { root.copysign(x) } else { root }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_power_of_a_base_next_to_one_is_within_its_doubt() {
        // Worked out in 60-digit decimals.
        for (x, y, exact) in [
            (0.9999999, 4294967296.0, 2.964361137035081e-187_f64),
            (1.000000165283302, 3841421737.7279005, 5.5395645014938544e275),
        ] {
            assert!(pow(x, y).to_bits().abs_diff(exact.to_bits()) <= 1, "{x} {y}");
        }
        assert_eq!(pow(-1.0, 4294967297.0), -1.0);
    }
}
