//! Chooses who makes a program: the sweep or the random generator.

use crate::sweep::Sweep;
use crate::{Config, Profile, Program};

/// Makes a program from bytes. Every byte string gives one that is valid, defined and finite.
///
/// In the `sweep` profile the first eight bytes are the kernel's index, little-endian and modulo
/// the number of kernels.
pub fn generate(bytes: &[u8], config: &Config) -> Program {
    if config.profile != Some(Profile::Sweep) {
        return crate::generate::generate(bytes, config);
    }
    let index = bytes.iter().take(8).rfold(0, |index, &byte| index << 8 | u64::from(byte));
    let sweep = Sweep::new(config.language, &config.capabilities);
    sweep.kernel_avoiding(index % sweep.kernels(), &config.avoid)
}
