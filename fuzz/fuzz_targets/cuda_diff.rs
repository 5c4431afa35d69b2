//! Generated CUDA kernels through NVRTC to the PTX interpreter, ptxas and any GPU, judged by the reference.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use warpsmith_fuzz::{Harness, mutators, on_workers};

fuzz_target!(|input: on_workers::Input<'_, { Harness::CudaDiff as usize }>| -> Corpus { input.run() });

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::program(data, size, max_size, seed)
});
