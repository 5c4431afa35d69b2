//! The seeded fills. Launch files rely on a seed's giving the same values for ever.

use serde_json::Value;

use super::error::{LaunchError, Within, refuse};
use super::literal;
use crate::Scalar;
use crate::case::ArgType;

pub const RANDOM: &str = "random";
pub const EDGES: &str = "edges";

/// The scalars of one buffer, each a function of the seed and its index alone.
pub struct Random {
    seed: u64,
    edges: bool,
    /// The bits of the least and the greatest value, for each scalar of an element.
    bounds: Vec<[u64; 2]>,
    is_bounded: bool,
}

impl Random {
    pub fn new(
        ty: &ArgType,
        edges: bool,
        seed: u64,
        range: Option<&[Value; 2]>,
    ) -> Result<Random, LaunchError> {
        let bounds = (0..ty.scalars()).map(|index| bounds(ty.field(index).scalar, range).key("range"));
        Ok(Random { seed, edges, bounds: bounds.collect::<Result<_, _>>()?, is_bounded: range.is_some() })
    }

    pub fn bits(&self, index: usize, scalar: Scalar) -> u64 {
        let [low, high] = self.bounds[index % self.bounds.len()];
        let draw = mix(mix(self.seed) ^ index as u64);
        // With `edges`, every second value on average is one.
        if self.edges && draw & 1 == 0 {
            let within = |bits: &u64| (scalar.rank(low)..=scalar.rank(high)).contains(&scalar.rank(*bits));
            let edges = edges(scalar).into_iter().filter(|bits| !self.is_bounded || within(bits));
            let edges: Vec<u64> = edges.chain([low, high]).collect();
            return edges[(draw >> 1) as usize % edges.len()];
        }
        let draw = mix(draw);
        if scalar.is_float() {
            let share = (draw >> 11) as f64 / (1_u64 << 53) as f64;
            return scalar.float_bits(scalar.float(low) * (1.0 - share) + scalar.float(high) * share);
        }
        let (low, high) = (scalar.integer(low), scalar.integer(high));
        scalar.wrap(low + i128::from(draw) % (high - low + 1))
    }
}

fn bounds(scalar: Scalar, range: Option<&[Value; 2]>) -> Result<[u64; 2], LaunchError> {
    let bounds = match range {
        Some([low, high]) => [literal::read(scalar, low).index(0)?, literal::read(scalar, high).index(1)?],
        None if scalar.is_float() => [-1.0, 1.0].map(|value| scalar.float_bits(value)),
        None if scalar == Scalar::Bool => [0, 1],
        None => [scalar.least(), scalar.greatest()].map(|value| scalar.wrap(value)),
    };
    let is_finite = !scalar.is_float() || bounds.iter().all(|&bits| scalar.float(bits).is_finite());
    if !is_finite || scalar.rank(bounds[0]) > scalar.rank(bounds[1]) {
        return refuse("give a finite low value and then a high one");
    }
    Ok(bounds)
}

fn edges(scalar: Scalar) -> Vec<u64> {
    if scalar == Scalar::Bool {
        return Vec::new();
    }
    if !scalar.is_float() {
        let middle = 1 << (scalar.bits() / 2);
        let values = [
            0,
            1,
            2,
            -1,
            middle - 1,
            middle,
            scalar.least() + 1,
            scalar.greatest() - 1,
            scalar.greatest() / 2 + 1,
        ];
        return values.map(|value| scalar.wrap(value)).into();
    }
    let infinity = scalar.float_bits(f64::INFINITY);
    let least_normal = 1 << infinity.trailing_zeros();
    let magnitudes = [0, 1, least_normal, scalar.float_bits(0.5), scalar.one(), infinity - 1, infinity];
    let signed = magnitudes.into_iter().flat_map(|bits| [bits, bits | scalar.float_bits(-0.0)]);
    signed.chain([infinity | least_normal >> 1]).collect()
}

/// The SplitMix64 step.
fn mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use crate::Launch;

    fn values(arg: &str) -> Result<Vec<String>, String> {
        let launch = Launch::from_json(format!(r#"{{"args": [{arg}]}}"#).as_bytes(), |_| unreachable!());
        let launch = launch.map_err(|error| error.to_string())?;
        let buffer = launch.args[0].buffer().unwrap();
        let scalar = buffer.ty.field(0).scalar;
        Ok(buffer.bytes.chunks(scalar.size()).map(|bytes| scalar.show(scalar.read(bytes))).collect())
    }

    #[test]
    fn a_seed_always_gives_the_same_values_whatever_the_length() {
        let drawn = |len| {
            values(&format!(r#"{{"type": "uchar", "len": {len}, "fill": "random", "seed": 7}}"#)).unwrap()
        };
        assert_eq!(drawn(4), ["120", "236", "221", "17"]);
        assert_eq!(drawn(100)[..4], drawn(4));
    }

    #[test]
    fn values_keep_to_their_range_and_edges_reach_the_ends() {
        let distinct = |arg| values(arg).unwrap().into_iter().sorted().dedup().collect_vec();
        assert_eq!(
            distinct(r#"{"type": "int", "len": 99, "fill": "edges", "range": [-1, 2]}"#),
            ["-1", "0", "1", "2"]
        );
        let floats = distinct(r#"{"type": "float", "len": 999, "fill": "edges"}"#).join(" ").to_lowercase();
        assert!(["-inf", "nan", "-0"].iter().all(|edge| floats.contains(edge)), "{floats}");
        for (keys, key) in
            [(r#""fill": "random", "range": [2, 1]"#, "range"), (r#""fill": 0, "seed": 1"#, "seed")]
        {
            let complaint = values(&format!(r#"{{"type": "int", "len": 1, {keys}}}"#)).unwrap_err();
            assert!(complaint.starts_with(&format!("args[0].{key}: ")), "{complaint}");
        }
    }
}
