//! Damaged PTX gives results or an error, and never a panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use warpsmith_ptx::{Error, Module};

use crate::instructions::EXAMPLES as INSTRUCTIONS;
use crate::kernels::{EXAMPLES as KERNELS, VARIABLES};
use crate::{kernel, run};

const ODD: [&str; 14] =
    ["", "{", "}", ";", "é", "\"", "/*", "-1", "99999999999", "pred", "u8x4", "f16x2", "f64", "s64"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn exchanged_words(which: Index, edits in prop::collection::vec(any::<(Index, Index, bool)>(), 1..4), in_body: bool) {
        let bodies: Vec<&str> = KERNELS.iter().map(|example| example.0).chain(INSTRUCTIONS.iter().map(|example| example.0)).collect();
        let split = |text: &str| -> Vec<String> {
            let is_word = |a: &u8, b: &u8| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric();
            text.as_bytes().chunk_by(is_word).map(|word| String::from_utf8_lossy(word).into()).collect()
        };
        let body = format!("{};", which.get(&bodies));
        let (mut words, others) = (split(&if in_body { body } else { kernel(VARIABLES, &body) }), split(bodies[which.index(bodies.len())]));
        for (at, other, is_odd) in edits {
            *at.get_mut(&mut words) = if is_odd { other.get(&ODD).to_string() } else { other.get(&others).clone() };
        }
        let _ = run(&if in_body { kernel(VARIABLES, &words.concat()) } else { words.concat() }, 32);
    }
}

#[test]
fn every_instruction_survives_every_type() {
    let types = [
        "pred", "b8", "s8", "u16", "s32", "u64", "s64", "u8x4", "s16x2", "s32x2", "f16x2", "bf16", "f32x2",
        "f64",
    ];
    for (code, _) in INSTRUCTIONS {
        for (old, new) in ["b32", "s32", "u32", "f32"]
            .into_iter()
            .filter(|old| code.contains(old))
            .flat_map(|old| types.map(|new| (old, new)))
        {
            let _ = run(&kernel("", &format!("{};", code.replace(old, new))), 1);
        }
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let huge = [
        kernel("", &"{".repeat(100_000)),
        kernel("", ".reg .b32 %many<4000000000>;"),
        kernel("", ".local .b8 cell[4000000000][4000000000];"),
        ".global .b8 all[99999999999];".into(),
        format!(".global .u32 deep = {}1;", "(".repeat(100_000)),
        "int main() {}".into(),
    ];
    for text in huge {
        assert!(matches!(Module::parse(&text), Err(Error::Unsupported { .. })), "{text:.200}");
    }
}

#[test]
fn the_fuzzers_first_inputs_run() {
    let files = std::fs::read_dir("../corpora/ptx").unwrap();
    for file in files.map(|file| file.unwrap().path()) {
        let module = Module::parse(&std::fs::read_to_string(&file).unwrap()).unwrap();
        let launch = warpsmith_ptx::Launch::new(
            [2, 1, 1],
            [40, 1, 1],
            vec![warpsmith_ptx::Argument::Buffer(&[1; 2048])],
        );
        assert_eq!(module.run("k", &launch).err(), None, "{}", file.display());
    }
}
