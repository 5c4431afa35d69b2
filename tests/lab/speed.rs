//! A slice of the speed benchmark. It checks what is counted, and never how long it takes.

#[allow(dead_code)]
#[path = "../../examples/speed/cost.rs"]
mod cost;
#[path = "../../examples/speed/warm.rs"]
mod warm;

use crate::support::{lab, options};

#[test]
fn the_same_bodies_are_tried_both_ways_and_only_one_way_starts_processes() {
    let warm::Packing { target, packed, alone } = warm::packing(&options(&[]), "rusticl", 1).unwrap();
    assert_eq!((target.family(), packed.count), ("rusticl", alone.count));
    assert!(packed.starting.is_zero() && !alone.starting.is_zero(), "{packed:?} {alone:?}");
}

#[test]
fn glslc_gets_a_sample_of_the_mutants() {
    assert_eq!(warm::mutants(lab(), 10).unwrap().map(|cost| cost.count), [10, 2]);
}
