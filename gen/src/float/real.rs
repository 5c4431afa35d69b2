//! The infinitely precise result of one basic operation, kept closely enough to be rounded to any
//! format in any direction.

use std::cmp::Ordering;

use libm::{fma, frexp, ldexp};

/// A real number, an infinity or a NaN.
#[derive(Clone, Copy, Debug)]
pub struct Real {
    /// The nearest double.
    pub near: f64,
    /// How the number compares with `near`.
    pub side: Ordering,
}

impl From<f64> for Real {
    fn from(near: f64) -> Real {
        Real { near, side: Ordering::Equal }
    }
}

impl Real {
    /// `residual` has the sign of the number less `near`.
    fn beside(near: f64, residual: f64) -> Real {
        Real { near, side: residual.partial_cmp(&0.0).unwrap_or(Ordering::Equal) }
    }

    pub fn integer(value: i128) -> Real {
        let near = value as f64;
        Real { near, side: value.cmp(&(near as i128)) }
    }

    pub fn sum(a: f64, b: f64) -> Real {
        let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
        let near = a + b;
        Real::beside(near, small - (near - large))
    }

    /// Residuals are taken between significands here and below, where they cannot underflow.
    pub fn product(a: f64, b: f64) -> Real {
        let near = a * b;
        let ((a, a_scale), (b, b_scale)) = (frexp(a), frexp(b));
        Real::beside(near, fma(a, b, -ldexp(near, -a_scale - b_scale)))
    }

    pub fn quotient(a: f64, b: f64) -> Real {
        let near = a / b;
        let ((a, a_scale), (b, b_scale)) = (frexp(a), frexp(b));
        Real::beside(near, fma(-ldexp(near, b_scale - a_scale), b, a) * b.signum())
    }

    pub fn root(a: f64) -> Real {
        let near = a.sqrt();
        let (root, scale) = frexp(near);
        Real::beside(near, fma(-root, root, ldexp(a, -2 * scale)))
    }

    /// `a` times 2 to the `power`.
    pub fn scaled(a: f64, power: i32) -> Real {
        let power = power.clamp(-4096, 4096);
        let near = ldexp(a, power);
        Real::beside(near, a - ldexp(near, -power))
    }

    /// The neighbouring double whose last bit is set, unless the number is a double. Rounding it
    /// to a narrower format is the same as rounding the number.
    pub fn to_odd(self) -> f64 {
        match self.side {
            Ordering::Less if self.near.to_bits() & 1 == 0 => self.near.next_down(),
            Ordering::Greater if self.near.to_bits() & 1 == 0 => self.near.next_up(),
            _ => self.near,
        }
    }

    /// How the number compares with a double. A NaN counts as equal.
    pub fn compare(self, other: f64) -> Ordering {
        self.near.partial_cmp(&other).map_or(Ordering::Equal, |order| order.then(self.side))
    }
}

#[cfg(test)]
mod tests {
    use Ordering::*;

    use super::*;

    const TINY: f64 = 5e-324;

    #[test]
    fn the_side_survives_overflow_and_underflow() {
        let cases = [
            (Real::sum(1.0, 1e-30), 1.0, Greater),
            (Real::sum(f64::MAX, f64::MAX), f64::INFINITY, Less),
            (Real::sum(f64::INFINITY, 1.0), f64::INFINITY, Equal),
            (Real::product(TINY, -0.25), -0.0, Less),
            (Real::product(3.0 * TINY, 0.5), 2.0 * TINY, Less),
            (Real::product(-1e200, 1e200), f64::NEG_INFINITY, Greater),
            (Real::product(f64::INFINITY, 2.0), f64::INFINITY, Equal),
            (Real::quotient(1.0, -3.0), -1.0 / 3.0, Less),
            (Real::quotient(1.0, 0.0), f64::INFINITY, Equal),
            (Real::quotient(1.0, f64::INFINITY), 0.0, Equal),
            (Real::quotient(TINY, 4.0), 0.0, Greater),
            (Real::root(2.0), std::f64::consts::SQRT_2, Less),
            (Real::root(4.0 * TINY), ldexp(1.0, -536), Equal),
            (Real::scaled(3.0, -1075), 2.0 * TINY, Less),
            (Real::scaled(1.0, i32::MAX), f64::INFINITY, Less),
            (Real::integer(u64::MAX.into()), 18446744073709551616.0, Less),
        ];
        for (at, (real, near, side)) in cases.into_iter().enumerate() {
            assert_eq!((real.near.to_bits(), real.side), (near.to_bits(), side), "case {at}");
        }
    }
}
