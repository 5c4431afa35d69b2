//! The edge values of each type, and how the inputs of an item run through their cross product.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use crate::Scalar;
use crate::float::{Format, pow2};
use crate::generate::{Use, sample};

/// A prime, so that each two of any number of inputs can meet in every pair of edges.
pub const EDGES: usize = 17;

/// The first few edges, which any three inputs meet in every combination.
pub const CORE: usize = 5;

pub const ZERO: usize = 0;
pub const MINUS_ONE: usize = 2;

/// How many combinations of inputs an item is run on: room for both products, in whole groups of 32.
pub const COMBINATIONS: usize = (EDGES * EDGES + CORE * CORE * CORE).next_multiple_of(32);

/// With `finite`, ordinary numbers stand in for infinities and NaN.
pub fn edges(scalar: Scalar, finite: bool) -> [u64; EDGES] {
    match scalar {
        Scalar::Bool => std::array::from_fn(|at| at as u64 & 1),
        _ if scalar.is_float() => floats(Format::of(scalar), finite).map(|value| scalar.float_bits(value)),
        _ => integers(scalar.bits()).map(|value| scalar.wrap(value)),
    }
}

#[rustfmt::skip]
fn integers(bits: u32) -> [i128; EDGES] {
    let (top, half) = (1 << (bits - 1), 1 << (bits / 2));
    [
        0, 1, -1, top, top - 1,
        2, -2, 3, top + 1,
        // The ends of a shift count, and of the type of half the size.
        (bits - 1).into(), bits.into(), half - 1, half, half / 2, -half / 2 - 1,
        // Mixed bits of either sign.
        0x5a3c_96e1_7b2d_c487 >> (64 - bits), -0x3713_6c5e_29d4_b1fb >> (64 - bits),
    ]
}

#[rustfmt::skip]
fn floats(format: Format, finite: bool) -> [f64; EDGES] {
    let [nan, above, below] = if finite { [0.1, 3.0, -100.25] } else { [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] };
    let word = pow2(if format == Format::HALF { 15 } else { 31 });
    [
        0.0, 1.0, -1.0, -0.0, nan,
        above, below, format.largest(), format.ulp(0.0), -format.least_normal(),
        // Ties, the number before one, an odd number that has no fraction bit, and an integer type's limit.
        0.5, -2.5, 1.0 - format.epsilon() / 2.0, 1.0 / format.epsilon() + 1.0, word,
        2.0, -0.3,
    ]
}

/// The values that an input takes, one for each combination. `number` tells it from the item's other
/// inputs, of which there are `inputs` in all. Combinations that the edges leave free get samples.
pub fn column(scalar: Scalar, number: usize, inputs: usize, purpose: Use, seed: u64) -> Vec<u64> {
    let edges = edges(scalar, purpose.finite);
    let mut stream = ChaCha8Rng::seed_from_u64(seed << 8 | number as u64);
    let square = |at: usize| match number {
        0 => at % EDGES,
        1 => at / EDGES,
        _ => (at + (number - 1) * (at / EDGES)) % EDGES,
    };
    let cube = |at: usize| match number {
        0..3 => at / CORE.pow(number as u32) % CORE,
        _ => (at + at / CORE + (number - 2) * (at / CORE / CORE)) % CORE,
    };
    let squared = (0..if inputs == 1 { EDGES } else { EDGES * EDGES }).map(square);
    let cubed = (0..if inputs < 3 { 0 } else { CORE.pow(3) }).map(cube);
    let mut values: Vec<u64> = squared.chain(cubed).map(|at| edges[at]).collect();
    values.resize_with(COMBINATIONS, || sample(scalar, purpose, &mut stream));
    values
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use itertools::{Itertools, iproduct};

    use super::*;

    #[test]
    fn the_edges_of_a_type_differ() {
        for (scalar, finite) in iproduct!(&Scalar::ALL[1..], [false, true]) {
            // A byte's size is also half of the limit of four bits.
            let least = if scalar.bits() == 8 { EDGES - 1 } else { EDGES };
            assert!(edges(*scalar, finite).iter().unique().count() >= least, "{scalar:?}");
        }
    }

    #[test]
    fn any_two_inputs_meet_in_all_edges_and_three_in_the_core() {
        let all = edges(Scalar::I64, false);
        let columns: Vec<_> =
            (0..5).map(|number| column(Scalar::I64, number, 5, Use::default(), 0)).collect();
        for (a, b) in columns.iter().tuple_combinations() {
            let met: BTreeSet<_> = a.iter().zip(b).collect();
            assert!(iproduct!(&all, &all).all(|pair| met.contains(&pair)));
        }
        let (met, core): (BTreeSet<_>, _) =
            (itertools::izip!(&columns[0], &columns[1], &columns[2]).collect(), &all[..CORE]);
        assert!(iproduct!(core, core, core).all(|triple| met.contains(&triple)));
    }
}
