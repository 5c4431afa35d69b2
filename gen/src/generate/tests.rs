use proptest::prelude::*;
use proptest::test_runner::{Config as Trials, RngSeed};

use super::*;
use crate::emit::buffers::Buffers;
use crate::ir::all_constructs;
use crate::{Capabilities, Language, bytes_of_seed};

const LANGUAGES: [Language; 3] = [Language::OpenCl, Language::Glsl, Language::Cuda];

fn config(language: Language, profile: Option<Profile>) -> Config {
    let mut capabilities = Capabilities::typical(language);
    if language == Language::OpenCl {
        capabilities.features.extend([
            Feature::Half,
            Feature::HalfIeee,
            Feature::OpenclC2,
            Feature::OpenclC3,
            Feature::GenericAddressSpace,
            Feature::SubgroupArithmetic,
            Feature::Images,
            Feature::Printf,
            Feature::GlobalOffset,
            Feature::PartialGroups,
        ]);
    }
    if language == Language::Glsl {
        capabilities.features.extend([Feature::Images, Feature::BufferAddresses, Feature::FloatControls]);
    }
    Config { profile, bodies: 6, ..Config::new(language, capabilities) }
}

#[test]
fn programs_are_defined_by_construction_and_cover_the_language() {
    for language in LANGUAGES {
        let (mut exercised, mut counts) = (BTreeSet::new(), [0, 0]);
        // Cooperation and matrices have the rarest constructs, so they get seeds of their own too.
        for seed in 0..200 {
            let profile = match seed {
                ..100 => None,
                180.. if language.facts().has(Part::Coopmat) => Some(Profile::Coopmat),
                _ => Some(Profile::Barrier),
            };
            // A body may run too long, or need too many guards, but it never races or strays.
            let mut discarded = |why| {
                assert!(matches!(why, Undefined::Runaway | Undefined::Unguarded), "{language} {seed}: {why}")
            };
            let program = generate_noting(&bytes_of_seed(seed), &config(language, profile), &mut discarded);
            assert!(program.is_well_scoped() && program.is_well_typed(), "{language} {seed}");
            let lowered = program.lower();
            counts = [counts[0] + lowered.outputs, counts[1] + lowered.outputs_checked];
            exercised.extend(lowered.exercised);
        }
        let missed: Vec<_> = all_constructs(language)
            .into_iter()
            .filter(|construct| construct.kind() != "op" && !exercised.contains(construct))
            .collect();
        assert_eq!(missed, [], "{language}");
        assert!(counts[1] * 100 >= counts[0] * 95, "{language}: {counts:?}");
    }
}

#[test]
fn no_buffer_that_work_items_share_is_restrict() {
    let config = config(Language::OpenCl, Some(Profile::Barrier));
    let programs = (0..40)
        .map(|seed| generate(&bytes_of_seed(seed), &config))
        .filter(|program| program.options.restrict);
    let mut shared = 0;
    for program in programs {
        let source = program.lower().case.source.to_string();
        for buffer in Buffers::of(&program).list.iter().filter(|buffer| buffer.is_shared(&program)) {
            assert!(
                [',', ')'].iter().any(|end| source.contains(&format!("*{}{end}", buffer.name))),
                "{source}"
            );
            shared += 1;
        }
    }
    assert!(shared > 0);
}

#[test]
fn an_opencl_table_is_made_of_constant_expressions() {
    let config = Config { bodies: 20, ..config(Language::OpenCl, Some(Profile::Memory)) };
    let sources = (0..12).map(|seed| generate(&bytes_of_seed(seed), &config).lower().case.source.to_string());
    let tables: Vec<String> = sources
        .flat_map(|source| {
            source.lines().filter(|line| line.starts_with("constant ")).map(String::from).collect::<Vec<_>>()
        })
        .collect();
    assert!(!tables.is_empty() && !tables.iter().any(|table| table.contains("as_")), "{tables:?}");
}

#[test]
fn a_program_survives_json() {
    for (language, seed) in itertools::iproduct!(LANGUAGES, 0..6) {
        let program = generate(&bytes_of_seed(seed), &config(language, None));
        assert_eq!(
            serde_json::from_str::<Program>(&serde_json::to_string(&program).unwrap()).unwrap(),
            program
        );
    }
}

#[test]
fn a_target_gets_nothing_beyond_its_capabilities() {
    for (language, seed) in itertools::iproduct!(LANGUAGES, 0..30) {
        let mut config = config(language, None);
        // Unions and casts use bytes, which every OpenCL device has.
        config
            .capabilities
            .features
            .retain(|&feature| feature == Feature::Int8 && language == Language::OpenCl);
        config.capabilities.max_group_size = 16;
        let program = generate(&bytes_of_seed(seed), &config);
        assert_eq!(
            config.capabilities.lacks(&program.lower().case.launch.requires),
            None,
            "{language} {seed}"
        );
        assert!(program.grid.group_size() <= 16);
    }
}

#[test]
fn an_avoided_construct_becomes_rare() {
    let holders = |config: &Config| {
        (0..40)
            .filter(|&seed| {
                generate(&bytes_of_seed(seed), config).constructs().contains(&Part::Switch.into())
            })
            .count()
    };
    let mut config = config(Language::OpenCl, Some(Profile::Memory));
    let usual = holders(&config);
    config.avoid.insert(Part::Switch.into());
    assert!(usual >= 8 && holders(&config) <= 3, "{usual}");
}

#[test]
fn one_byte_changes_one_body() {
    let (config, mut bytes) = (config(Language::OpenCl, Some(Profile::Integer)), bytes_of_seed(1));
    let before = generate(&bytes, &config);
    bytes[PLAN_BYTES + 5 * BODY_BYTES + 12] ^= 0x55;
    let after = generate(&bytes, &config);
    assert_ne!(before, after);
    assert_eq!(before.bodies[..5], after.bodies[..5]);
}

proptest! {
    #![proptest_config(Trials { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Trials::default() })]

    #[test]
    fn any_bytes_give_a_defined_program(head in prop::collection::vec(any::<u8>(), 0..300), filler: u8, length in 0..3000usize, language in 0..LANGUAGES.len()) {
        let bytes = [head, vec![filler; length]].concat();
        let program = generate(&bytes, &config(LANGUAGES[language], None));
        prop_assert!(program.try_lower().is_ok_and(|lowered| lowered.bodies > 0));
    }
}
