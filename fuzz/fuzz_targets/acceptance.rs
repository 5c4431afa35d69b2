//! Mutants of the seed kernels on every compiler, judged by their labels.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target};
use warpsmith_fuzz::{Harness, mutators, on_workers};

fuzz_target!(|input: on_workers::Input<'_, { Harness::Acceptance as usize }>| -> Corpus { input.run() });

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::recipe(data, size, max_size, seed)
});

fuzz_crossover!(|one: &[u8], other: &[u8], child: &mut [u8], seed: u32| {
    mutators::cross_recipes(one, other, child, seed)
});
