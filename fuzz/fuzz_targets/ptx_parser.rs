//! The parser of the PTX interpreter, and the interpreter on whatever it reads.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use warpsmith_fuzz::ptx;

fuzz_target!(|input: ptx::Input<'_>| input.run());

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    ptx::mutate(data, size, max_size, seed)
});
