//! `ptx_parser`: any text gives a module or an error, and any module gives results or an error.

use std::sync::LazyLock;
use std::{fmt, fs};

use walkdir::WalkDir;
use warpsmith_ptx::{Argument, Launch, Module};

use crate::{mutators, settings, whole_input};

static EXAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let files =
        WalkDir::new(settings::checkout().join("corpora/ptx")).sort_by_file_name().into_iter().flatten();
    files.filter_map(|file| fs::read(file.path()).ok()).collect()
});

pub struct Input<'a>(&'a [u8]);

whole_input!(Input<'a>);

impl Input<'_> {
    pub fn run(self) {
        let Ok(module) = Module::parse(&String::from_utf8_lossy(self.0)) else { return };
        // A warp and a part of another, on one buffer, as the examples take.
        let mut launch = Launch::new([2, 1, 1], [40, 1, 1], vec![Argument::Buffer(&[1; 2048])]);
        (launch.thread_steps, launch.total_steps, launch.dynamic_shared) = (2_000, 50_000, 64);
        for kernel in module.kernels().take(2) {
            _ = module.trace(kernel, &launch, 0, 0..4);
        }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.0))
    }
}

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    mutators::bytes_or_example(&EXAMPLES, data, size, max_size, seed)
}
