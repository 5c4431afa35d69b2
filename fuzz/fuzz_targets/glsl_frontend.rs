//! Generated and mutated shaders through an instrumented glslang, optimiser and validator.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use warpsmith_fuzz::in_process;

fuzz_target!(|input: in_process::Input<'_>| input.run());

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    in_process::mutate(data, size, max_size, seed)
});
