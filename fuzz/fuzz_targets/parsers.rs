//! The lab's own readers of logs, launch files, options, source and SPIR-V.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use warpsmith_fuzz::parsers;

fuzz_target!(|input: parsers::Input<'_>| input.run());

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    parsers::mutate(data, size, max_size, seed)
});
