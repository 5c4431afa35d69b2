//! OpenCL C's table of accuracies with unsafe math optimizations. Most functions may be derived by
//! a formula, or else be within 8,192 ULP.

use std::f64::consts::{FRAC_1_PI, LOG2_10, PI};

use super::approximations::{self as loose, ONE, constant};
use crate::float::library;
use crate::float::{Bound, Function, Interval, Rules, pow2};

/// What relaxed math allows of a function.
#[derive(Clone, Copy)]
pub enum Relaxed<const N: usize> {
    /// No more than otherwise.
    Same,
    Only(fn(Rules, [Interval; N]) -> Interval),
    /// This formula, or an error of 8,192 ULP.
    Derived(fn(Rules, [Interval; N]) -> Interval),
}

use Relaxed::{Derived, Only};

impl<const N: usize> Relaxed<N> {
    pub fn allows(self, function: Function<N>, rules: Rules, arguments: [Interval; N]) -> Option<Interval> {
        match self {
            Relaxed::Same => None,
            Only(meaning) => Some(meaning(rules, arguments)),
            Derived(formula) => {
                let derived = formula(rules, arguments.map(|x| rules.argument(x))).stored();
                Some(
                    derived.hull(function.within(rules, arguments, Bound::ulps(8192.0))).with_own_bound(true),
                )
            }
        }
    }
}

fn inverse(function: Function<1>, rules: Rules, x: [Interval; 1]) -> Interval {
    function.within(rules, x, Bound::ulps(4096.0))
}

fn over_pi(rules: Rules, angle: Interval) -> Interval {
    rules.multiply(angle, constant(rules, FRAC_1_PI))
}

fn only_within(limit: f64, x: Interval, result: Interval) -> Interval {
    if x.lies_in(-limit, limit) { result } else { Interval::ANY }
}

/// Near zero, some odd functions may give their operand.
fn or_operand(x: Interval, result: Interval) -> Interval {
    if x.meets(-pow2(-10), pow2(-10)) { result.hull(x) } else { result }
}

fn tan(rules: Rules, [x]: [Interval; 1]) -> Interval {
    rules.multiply(loose::sin(rules, x), rules.divide(ONE, loose::cos(rules, x)))
}

fn tanh(rules: Rules, [x]: [Interval; 1]) -> Interval {
    let (up, down) = (loose::exp(rules, x), loose::exp(rules, x.negated()));
    or_operand(x, rules.divide(rules.subtract(up, down), rules.add(up, down)))
}

fn atan2(rules: Rules, [y, x]: [Interval; 2]) -> Interval {
    let angle = inverse(library::ATAN, rules, [rules.divide(y, x)]);
    match x.low > 0.0 {
        true => angle,
        false if y.meets(0.0, 0.0) => Interval::ANY,
        false => rules.add(angle, constant(rules, PI.copysign(y.low))),
    }
}

/// `magnitude(|x|)`, with the sign that an integer power or root of `x` has.
fn signed(x: Interval, power: Interval, magnitude: impl Fn(Interval) -> Interval) -> Interval {
    match power.point().filter(|power| power.abs() <= pow2(24)).map(|power| libm::fmod(power, 2.0).abs()) {
        _ if x.low > 0.0 => magnitude(x),
        Some(0.0) => magnitude(x.abs()),
        Some(1.0) if x.high < 0.0 => magnitude(x.abs()).negated(),
        _ => Interval::ANY,
    }
}

fn pow(rules: Rules, [x, y]: [Interval; 2]) -> Interval {
    signed(x, y, |x| loose::pow(rules, x, y))
}

fn rootn(rules: Rules, [x, n]: [Interval; 2]) -> Interval {
    let divisor = rules.rounded([n], |[n]| n.into());
    signed(x, n, |x| loose::exp2(rules, rules.divide(loose::log2(rules, x), divisor)))
}

fn fully<const N: usize>(
    relaxed: Relaxed<N>,
    function: Function<N>,
    rules: Rules,
    x: [Interval; N],
) -> Interval {
    relaxed.allows(function, rules, x).unwrap_or(Interval::ANY)
}

pub const ACOS: Relaxed<1> = Only(|rules, x| inverse(library::ACOS, rules, x));
pub const ASIN: Relaxed<1> = Only(|rules, x| inverse(library::ASIN, rules, x));
pub const ATAN: Relaxed<1> = Only(|rules, x| inverse(library::ATAN, rules, x));
pub const ACOSPI: Relaxed<1> = Derived(|rules, x| over_pi(rules, inverse(library::ACOS, rules, x)));
pub const ASINPI: Relaxed<1> = Derived(|rules, x| over_pi(rules, inverse(library::ASIN, rules, x)));
pub const ATANPI: Relaxed<1> = Derived(|rules, x| over_pi(rules, inverse(library::ATAN, rules, x)));
pub const ATAN2: Relaxed<2> = Derived(atan2);
pub const ATAN2PI: Relaxed<2> =
    Derived(|rules, pair| over_pi(rules, fully(ATAN2, library::ATAN2, rules, pair)));
pub const ACOSH: Relaxed<1> = Derived(|rules, [x]| loose::acosh(rules, x));
pub const ASINH: Relaxed<1> = Derived(|rules, [x]| loose::asinh(rules, x));
pub const ATANH: Relaxed<1> = Derived(|rules, [x]| or_operand(x, loose::atanh(rules, x)));
pub const SIN: Relaxed<1> = Only(|rules, [x]| loose::sin(rules, x));
pub const COS: Relaxed<1> = Only(|rules, [x]| loose::cos(rules, x));
pub const TAN: Relaxed<1> = Derived(tan);
pub const SINPI: Relaxed<1> = Only(|rules, [x]| loose::wave(library::SINPI, 1.0, rules, x));
pub const COSPI: Relaxed<1> = Only(|rules, [x]| loose::wave(library::COSPI, 1.0, rules, x));
pub const TANPI: Relaxed<1> =
    Derived(|rules, [x]| fully(TAN, library::TAN, rules, [rules.multiply(x, constant(rules, PI))]));
pub const SINH: Relaxed<1> = Derived(|rules, [x]| only_within(88.0, x, or_operand(x, loose::sinh(rules, x))));
pub const COSH: Relaxed<1> = Derived(|rules, [x]| only_within(88.0, x, loose::cosh(rules, x)));
pub const TANH: Relaxed<1> = Derived(tanh);
pub const EXP: Relaxed<1> = Only(|rules, [x]| loose::exp(rules, x));
pub const EXP2: Relaxed<1> = Only(|rules, [x]| loose::exp2(rules, x));
pub const EXP10: Relaxed<1> =
    Derived(|rules, [x]| loose::exp2(rules, rules.multiply(x, constant(rules, LOG2_10))));
pub const EXPM1: Relaxed<1> = Derived(|rules, [x]| rules.subtract(loose::exp(rules, x), ONE));
pub const LOG: Relaxed<1> = Only(|rules, [x]| loose::log(rules, x));
pub const LOG2: Relaxed<1> = Only(|rules, [x]| loose::log2(rules, x));
pub const LOG10: Relaxed<1> = Only(|rules, [x]| loose::logarithm(library::LOG10, rules, x));
pub const LOG1P: Relaxed<1> = Derived(|rules, [x]| loose::log(rules, rules.add(x, ONE)));
pub const POW: Relaxed<2> = Derived(pow);
pub const ROOTN: Relaxed<2> = Derived(rootn);
pub const CBRT: Relaxed<1> =
    Derived(|rules, [x]| fully(ROOTN, library::ROOTN, rules, [x, Interval::of(3.0)]));
