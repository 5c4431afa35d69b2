//! Launch files as users write them, and a round trip of everything that a launch can hold.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Scalar::{self, *};
use crate::capabilities::SpirvVersion;
use crate::case::{Buffer, Case, Demand, Expected, Field, Label, Optimisation, Origin};
use crate::{Capabilities, Requirements};

fn launch(json: &str) -> Result<Launch, LaunchError> {
    Launch::from_json(json.as_bytes(), |name| match name {
        "two.bin" => Ok([1f32, 0.0].into_iter().flat_map(f32::to_le_bytes).collect()),
        _ => Err(io::ErrorKind::NotFound.into()),
    })
}

fn buffer(arg: &str) -> Buffer {
    launch(&format!(r#"{{"args": [{arg}]}}"#)).unwrap().args[0].buffer().unwrap().clone()
}

#[test]
fn a_launch_is_written_as_a_person_would() {
    let text = r#"{
  "version": 1,
  "options": "-Werror -D GAIN=12.5",
  "global": [16],
  "label": {"rule": "missing-type", "demands": "must-diagnose", "line": 2},
  "args": [
    {"type": "uint", "len": 4096, "fill": "index"},
    {"type": "float", "values": [0.1, "-0", "inf", "nan", "0xffc00001"]},
    {"type": "ulong", "len": 64, "values": [18446744073709551615], "fill": 7},
    {"type": "half", "len": 9, "fill": 0.0, "expect": [null, "nan", "+0", 0.0, "-1.5..2.0 or nan"]},
    {"type": "int2", "value": [3, -4]},
    {"kind": "local", "type": {"fields": ["char", {"type": "int", "len": 2}], "size": 12}, "len": 8}
  ]
}
"#;
    assert_eq!(launch(text).unwrap().to_json(), text);
}

#[test]
fn contents_follow_the_type() {
    assert_eq!(buffer(r#"{"type": "uchar3", "len": 2, "fill": "index"}"#).bytes, [0, 1, 2, 0, 3, 4, 5, 0]);
    assert_eq!(buffer(r#"{"type": "i8vec2", "values": [[1, -1], [2, "0x80"]]}"#).bytes, [1, 255, 2, 128]);
    assert_eq!(buffer(r#"{"type": "float", "file": "two.bin"}"#).bytes, [0, 0, 128, 63, 0, 0, 0, 0]);
    let nested = r#"{"type": {"fields": ["char", {"fields": ["short2", "char"]}]}, "len": 1, "fill": 1}"#;
    assert_eq!(buffer(nested).bytes, [1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0]);
}

#[test]
fn ulps_widen_both_ways_and_count_zero_once() {
    let arg = r#"{"type": "float", "len": 4, "expect": [1, 0, "0x00000001", "inf"], "ulps": 2}"#;
    let range = |low, high| Expected::Range { low, high, nan: false };
    let wanted = [range(0x3f7f_fffe, 0x3f80_0002), range(0x8000_0002, 2), range(0x8000_0001, 3)];
    assert_eq!(buffer(arg).expect, [&wanted[..], &[Expected::Bits(0x7f80_0000)]].concat());
    let golden = buffer(r#"{"type": "float", "len": 4, "expect_file": "two.bin"}"#);
    assert_eq!(golden.expect, [Expected::Bits(0x3f80_0000), range(0x8000_0000, 0)]);
}

#[test]
fn a_refusal_names_the_key() {
    let files = [
        (r#"{"globl": [1]}"#, "globl"),
        (r#"{"version": 2}"#, "version"),
        (r#"{"global": [4, 0]}"#, "global[1]"),
        (r#"{"global": 4}"#, "global"),
        (r#"{"global": [4], "local": [2, 2]}"#, "local"),
        (r#"{"options": "-D \"X"}"#, "options"),
        (r#"{"label": {"rule": "r", "demands": "please"}}"#, "label.demands"),
        (r#"{"spec_constants": [{"id": 1, "type": "bool", "value": 2}]}"#, "spec_constants[0].value"),
        (r#"{"push_constants": [{"type": "vec2", "value": 2}]}"#, "push_constants[0].type"),
        ("[]", ""),
        ("{} x", ""),
    ];
    for (json, key) in files {
        assert_eq!(launch(json).unwrap_err().key, key, "{json}");
    }
    let args = [
        (r#""type": "uint", "size": 4"#, "size"),
        (r#""type": "uint5", "len": 4"#, "type"),
        (r#""type": "uint""#, "len"),
        (r#""type": "uint", "len": -1"#, "len"),
        (r#""type": "uint", "len": 268435457"#, "len"),
        (r#""type": "uint", "len": 18446744073709551615"#, "len"),
        (r#""type": "uint", "len": 1, "values": [1, 2]"#, "len"),
        (r#""type": "uchar", "values": [1, 256]"#, "values[1]"),
        (r#""type": "ulong", "values": [18446744073709551616]"#, "values[0]"),
        (r#""type": "half", "values": [1e9]"#, "values[0]"),
        (r#""type": "int2", "values": [1, 2, 3]"#, "values"),
        (r#""type": "int", "value": 1.5"#, "value"),
        (r#""type": "int", "value": 1, "expect": [1]"#, "expect"),
        (r#""type": "int", "len": 1, "fill": "noise""#, "fill"),
        (r#""type": "int", "len": 1, "expect": [1, 2]"#, "expect"),
        (r#""type": "int", "len": 1, "expect": ["2..1"]"#, "expect[0]"),
        (r#""type": "int", "len": 1, "expect": [1], "ulps": 1"#, "ulps"),
        (r#""type": "int", "file": "absent""#, "file"),
        (r#""type": "int4", "file": "two.bin""#, "file"),
        (r#""type": {"fields": [{"type": "int", "len": 99999999999}]}, "len": 1"#, "type.fields[0]"),
        (r#""type": {"fields": ["int"], "size": 2}, "len": 1"#, "type.size"),
    ];
    for (arg, key) in args {
        let error = launch(&format!(r#"{{"args": [{{{arg}}}]}}"#)).unwrap_err();
        assert_eq!(error.key, format!("args[0].{key}"), "{arg}: {error}");
    }
}

#[test]
fn too_much_in_all_is_refused_before_any_of_it_is_made() {
    let args = [r#"{"type": "uchar", "len": 1073741824, "fill": "not read"}"#; 5].join(",");
    assert_eq!(launch(&format!(r#"{{"args": [{args}]}}"#)).unwrap_err().key, "args[4]");
}

#[test]
fn keys_of_the_other_language_are_refused() {
    let shader = launch(r#"{"groups": [1]}"#).unwrap();
    assert_eq!(shader.fits(Language::Glsl), Ok(()));
    assert_eq!(shader.fits(Language::OpenCl).unwrap_err().key, "groups");
}

#[test]
fn every_half_and_a_float_that_rounds_twice_survive() {
    for (scalar, bits) in (0..=0xffff).map(|bits| (F16, bits)).chain([(F32, 0x15ae_43fd)]) {
        assert_eq!(literal::read(scalar, &literal::write(scalar, bits)), Ok(bits));
    }
}

fn scalars() -> impl Strategy<Value = Scalar> {
    select(&Scalar::ALL[..])
}

/// Random bits, and those of zeros, infinities and NaNs.
fn bits(scalar: Scalar, raw: u64) -> u64 {
    let edges = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    edges.get(raw as usize % 11).map_or(raw >> 3, |&edge| scalar.float_bits(edge)) & scalar.mask()
}

fn expected(scalar: Scalar, (choice, a, b): (u8, u64, u64)) -> Expected {
    let mut ends = [bits(scalar, a), bits(scalar, b)];
    ends.sort_by_key(|&bits| scalar.rank(bits));
    match choice % 5 {
        0 => Expected::Any,
        1 if scalar.is_float() => Expected::Nan,
        2 | 3 if !ends.iter().any(|&bits| scalar.is_nan(bits)) => {
            Expected::Range { low: ends[0], high: ends[1], nan: choice % 5 == 3 }
        }
        _ => Expected::Bits(bits(scalar, a)),
    }
}

fn types() -> impl Strategy<Value = ArgType> {
    let field = (scalars(), 0..24usize).prop_map(|(scalar, offset)| Field { scalar, offset });
    prop_oneof![
        (scalars(), select(&[1, 2, 3, 4, 8, 16][..]))
            .prop_map(|(scalar, width)| ArgType::Vector { scalar, width }),
        vec(field, 1..5).prop_map(|fields| ArgType::Struct { fields, size: 32 }),
    ]
}

fn args() -> impl Strategy<Value = Arg> {
    let parts = (
        types(),
        0..4,
        1..20usize,
        vec(any::<u64>(), 1..40),
        any::<bool>(),
        vec(any::<(u8, u64, u64)>(), 0..8),
    );
    parts.prop_map(|(ty, kind, len, raw, dirty, expect)| {
        let mut bytes = vec![if dirty { 0xa5 } else { 0 }; len * ty.size()];
        for index in 0..len * ty.scalars() {
            let Field { scalar, offset } = ty.field(index);
            scalar.write(bits(scalar, raw[index.min(raw.len() - 1)]), &mut bytes[offset..]);
        }
        let expect = expect.into_iter().take(len * ty.scalars()).enumerate();
        let expect = expect.map(|(index, raw)| expected(ty.field(index).scalar, raw)).collect();
        match kind {
            0 => Arg::Local { ty, len },
            1 => Arg::Value { bytes: bytes[..ty.size()].into(), ty },
            _ => Arg::Buffer(Buffer { name: dirty.then(|| "a \"b\"".into()), ty, bytes, expect }),
        }
    })
}

fn launches() -> impl Strategy<Value = Launch> {
    let constants =
        || (scalars(), any::<u64>()).prop_map(|(scalar, raw)| Constant { scalar, bits: bits(scalar, raw) });
    let parts = (vec(args(), 0..5), btree_map(any::<u32>(), constants(), 0..3), vec(constants(), 0..3));
    (parts, vec(1..u32::MAX, 0..4), ".{0,9}").prop_map(
        |((args, spec_constants, push_constants), sizes, text)| {
            let Capabilities { features, subgroup_size, matrix_shapes, .. } =
                Capabilities::typical(Language::Glsl);
            let demands = Demand::MustReject;
            Launch {
                options: "-D X='a b'".into(),
                entry: Some(text.clone()),
                global: sizes.clone(),
                local: sizes.clone(),
                groups: sizes,
                args,
                spec_constants,
                push_constants,
                front_end: Some("naga".into()),
                optimisation: Some(Optimisation::Size),
                spirv: Some(SpirvVersion::V1_5),
                requires: Requirements {
                    features,
                    subgroup_size,
                    matrix_shapes: matrix_shapes.into_iter().collect(),
                },
                label: Some(Label { rule: text, demands, line: Some(3), mutator: None, clause: None }),
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back_the_same(written in launches(), source in vec(any::<u8>(), 0..4)) {
        prop_assert_eq!(&launch(&written.to_json())?, &written);
        let case = Case { language: Language::Glsl, source: source.into(), launch: written, origin: Origin::User };
        prop_assert_eq!(serde_json::from_str::<Case>(&serde_json::to_string(&case)?)?, case);
    }
}

#[test]
fn images_addresses_offsets_and_text_survive_and_their_mistakes_are_named() {
    let text = r#"{"global": [4], "offset": [7], "printed": "é\n", "args": [
        {"kind": "image", "type": "short4", "width": 2, "len": 6}, {"kind": "address", "type": "int", "len": 1}]}"#;
    let all = launch(text).unwrap();
    assert_eq!((all.parameters().len(), all.global_offset()), (2, &[7][..]));
    assert_eq!(
        all.args[0].image().map(|(format, sides)| (format.qualifier(), sides)),
        Some(("rgba16i".into(), [2, 3]))
    );
    assert_eq!(launch(&all.to_json()), Ok(all.clone()));
    assert_eq!(all.fits(Language::OpenCl).unwrap_err().key, "args[1]");
    for (right, wrong, key) in [
        ("short4", "short2", "args[0].type"),
        (r#""width": 2"#, r#""width": 4"#, "args[0].width"),
        (r#""width": 2"#, r#""width": 0"#, "args[0].width"),
        (r#""image""#, r#""buffer""#, "args[0].width"),
        ("[7]", "[7, 7]", "offset"),
        ("1}]", r#"1}, {"type": "int", "len": 1}]"#, "args[1].kind"),
    ] {
        assert_eq!(launch(&text.replace(right, wrong)).unwrap_err().key, key, "{wrong}");
    }
}
