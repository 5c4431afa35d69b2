//! SPIR-V modules: checking them, printing them, and reading what they ask of a driver.

mod atomics;
pub mod capabilities;
mod definitions;
mod evidence;
mod fit;
mod interface;
mod tools;

use rspirv::spirv::Op;
use warpsmith_gen::capabilities::SpirvVersion;

pub use evidence::{has_folded, has_overlapping_members, has_subgroup_barrier};
pub(crate) use fit::slots;
pub use fit::{Slot, push_constant_bytes, pushed_bytes};
pub use interface::{Binding, BindingKind, Interface};
pub(crate) use interface::{Matrix, MatrixUse};
pub use tools::{BlockLayout, disassemble, validate, validate_kernel};

const HEADER_WORDS: usize = 5;

/// One instruction of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    /// The position of its first word in the module.
    pub at: usize,
    pub opcode: u16,
    /// The words after the first, the result's type and id among them.
    pub operands: &'a [u32],
}

impl Instruction<'_> {
    pub fn op(&self) -> Option<Op> {
        Op::from_u32(self.opcode.into())
    }

    /// The string that starts at operand `from`.
    fn text(&self, from: usize) -> String {
        let bytes = self.operands.iter().skip(from).flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<u8>>()).into_owned()
    }
}

/// A module's instructions, up to the first whose length is impossible.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    let mut next = HEADER_WORDS;
    std::iter::from_fn(move || {
        let (at, first) = (next, *module.get(next)?);
        let end = at + (first >> 16) as usize;
        let operands = module.get(at + 1..end)?;
        next = end;
        Some(Instruction { at, opcode: first as u16, operands })
    })
}

/// The module with each `OpString` that `rewrite` shortens. With debug information, those name its source files.
pub fn with_strings(module: &[u32], rewrite: impl Fn(&str) -> String) -> Vec<u32> {
    let mut rewritten = module.to_vec();
    let strings: Vec<_> = instructions(module).filter(|it| it.op() == Some(Op::String)).collect();
    for string in strings.into_iter().rev() {
        let (before, Some(&id)) = (string.text(1), string.operands.first()) else { continue };
        let after = rewrite(&before);
        if after.len() < before.len() {
            let text = words(&[after.as_bytes(), &[0; 4]].concat());
            let first = (text.len() as u32 + 2) << 16 | Op::String as u32;
            rewritten
                .splice(string.at..=string.at + string.operands.len(), [first, id].into_iter().chain(text));
        }
    }
    rewritten
}

/// The oldest version, of those that Vulkan's releases name, that covers the module.
pub fn version(module: &[u32]) -> SpirvVersion {
    match module.get(1).map_or(0, |word| word >> 8 & 0xff) {
        0 => SpirvVersion::V1_0,
        1..=3 => SpirvVersion::V1_3,
        4..=5 => SpirvVersion::V1_5,
        _ => SpirvVersion::V1_6,
    }
}

/// The minor numbers of a SPIR-V version and of the first Vulkan that takes it.
pub const fn minors(version: SpirvVersion) -> (u8, u8) {
    match version {
        SpirvVersion::V1_0 => (0, 0),
        SpirvVersion::V1_3 => (3, 1),
        SpirvVersion::V1_5 => (5, 2),
        SpirvVersion::V1_6 => (6, 3),
    }
}

/// The words of a module's file.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        /// A front end's module is read before it is validated.
        #[test]
        fn any_words_can_be_read(
            body in prop::collection::vec((0u32..80, prop::collection::vec(0u32..12, 0..5)), 0..60),
        ) {
            let mut module = vec![0; HEADER_WORDS];
            for (opcode, operands) in &body {
                module.push((operands.len() as u32 + 1) << 16 | opcode);
                module.extend(operands);
            }
            prop_assert_eq!(instructions(&module).count(), body.len());
            Interface::of(&module, &Default::default());
        }
    }

    #[test]
    fn a_shortened_string_leaves_the_rest_readable() {
        let module =
            [&[0; HEADER_WORDS][..], &[5 << 16 | 7, 9], &words(b"/a/b/four\0\0\0"), &[1 << 16]].concat();
        let shortened = with_strings(&module, |text| text.replace("/a/b/", ""));
        assert_eq!(instructions(&shortened).map(|it| it.text(1)).collect::<Vec<_>>(), ["four", ""]);
    }

    #[test]
    fn reading_stops_at_an_impossible_length() {
        assert_eq!(instructions(&[0, 0, 0, 0, 0, 1 << 16, 0, 1 << 16]).count(), 1);
        assert_eq!(instructions(&[0, 0, 0, 0, 0, 3 << 16, 0]).count(), 0);
    }
}
