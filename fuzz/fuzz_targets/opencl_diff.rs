//! Generated kernels on every OpenCL driver, judged by the reference.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use warpsmith_fuzz::{Harness, mutators, on_workers};

fuzz_target!(|input: on_workers::Input<'_, { Harness::OpenclDiff as usize }>| -> Corpus { input.run() });

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::program(data, size, max_size, seed)
});
