//! Each integer row against values worked out from the specifications.

use std::collections::BTreeSet;

use super::*;
use crate::Language;
use crate::Language::{Glsl, OpenCl};
use crate::Scalar::{self, *};
use crate::float::{Cell, Mode};
use crate::ir::{Numeric, Options};

const MIN: i128 = i32::MIN as i128;
const MAX: i128 = i32::MAX as i128;
const LONG_MIN: i128 = i64::MIN as i128;
const LONG_MAX: i128 = i64::MAX as i128;
const ULONG_MAX: i128 = u64::MAX as i128;

/// A row, its operands and its result. An empty result means outside the domain.
type Example = (&'static str, &'static [(Scalar, &'static [i128])], Scalar, &'static [i128]);

#[rustfmt::skip]
const BOTH: &[Example] = &[
    ("add", &[(U8, &[200, 1]), (U8, &[100, 2])], U8, &[44, 3]),
    ("subtract", &[(U32, &[0]), (U32, &[1])], U32, &[0xffff_ffff]),
    ("multiply", &[(U64, &[ULONG_MAX]), (U64, &[ULONG_MAX])], U64, &[1]),
    ("negate", &[(U16, &[1])], U16, &[0xffff]),
    ("plus", &[(I8, &[-3])], I8, &[-3]),
    ("divide", &[(I32, &[-7]), (I32, &[2])], I32, &[-3]),
    ("divide", &[(I32, &[MIN]), (I32, &[-1])], I32, &[]),
    ("divide", &[(U8, &[1]), (U8, &[0])], U8, &[]),
    ("remainder", &[(I64, &[7]), (I64, &[5])], I64, &[2]),
    ("and", &[(I8, &[-2]), (I8, &[7])], I8, &[6]),
    ("or", &[(I8, &[-128]), (I8, &[1])], I8, &[-127]),
    ("xor", &[(U8, &[0xf0]), (U8, &[0x3c])], U8, &[0xcc]),
    ("complement", &[(U16, &[1])], U16, &[0xfffe]),
    ("shift-left", &[(I32, &[3]), (I32, &[31])], I32, &[MIN]),
    ("shift-right", &[(I16, &[-5]), (I16, &[1])], I16, &[-3]),
    ("min", &[(U32, &[0x8000_0000]), (U32, &[1])], U32, &[1]),
    ("max", &[(I32, &[MIN]), (I32, &[1])], I32, &[1]),
    ("clamp", &[(I8, &[-9, 9]), (I8, &[-2, -2]), (I8, &[3, 3])], I8, &[-2, 3]),
    ("clamp", &[(I8, &[0]), (I8, &[3]), (I8, &[2])], I8, &[]),
    ("convert", &[(I8, &[-1])], U64, &[ULONG_MAX]),
    ("convert", &[(U32, &[0x1ff80])], I8, &[-128]),
];

#[rustfmt::skip]
const OPENCL: &[Example] = &[
    ("add", &[(I32, &[MAX]), (I32, &[1])], I32, &[]),
    ("add", &[(I8, &[127]), (I8, &[1])], I8, &[-128]),
    ("add", &[(I8, &[127, 0]), (I8, &[1, 0])], I8, &[]),
    ("multiply", &[(U16, &[0xffff]), (U16, &[0xffff])], U16, &[]),
    ("multiply", &[(U16, &[0xffff, 0]), (U16, &[0xffff, 0])], U16, &[1, 0]),
    ("negate", &[(I64, &[LONG_MIN])], I64, &[]),
    ("divide", &[(I8, &[-128]), (I8, &[-1])], I8, &[-128]),
    ("remainder", &[(I32, &[-7]), (I32, &[5])], I32, &[-2]),
    ("remainder", &[(I32, &[MIN]), (I32, &[-1])], I32, &[]),
    ("shift-left", &[(U8, &[1]), (U8, &[9])], U8, &[0]),
    ("shift-left", &[(U8, &[1, 1]), (U8, &[9, 8])], U8, &[2, 1]),
    ("shift-right", &[(U32, &[8]), (U32, &[33])], U32, &[4]),
    ("abs", &[(I32, &[MIN])], U32, &[0x8000_0000]),
    ("abs_diff", &[(I8, &[-128]), (I8, &[127])], U8, &[255]),
    ("add_sat", &[(U8, &[200]), (U8, &[100])], U8, &[255]),
    ("sub_sat", &[(I16, &[-32768]), (I16, &[1])], I16, &[-32768]),
    ("mad_sat", &[(I64, &[LONG_MAX, LONG_MIN]), (I64, &[2, 2]), (I64, &[LONG_MIN, LONG_MAX])], I64, &[LONG_MAX - 1, LONG_MIN]),
    ("mad_sat", &[(U64, &[ULONG_MAX]), (U64, &[ULONG_MAX]), (U64, &[1])], U64, &[ULONG_MAX]),
    ("hadd", &[(I32, &[MAX, -1]), (I32, &[MAX, 0])], I32, &[MAX, -1]),
    ("rhadd", &[(I32, &[MIN, -1]), (I32, &[MIN, 0])], I32, &[MIN, 0]),
    ("clz", &[(I8, &[0, -1, 5])], I8, &[8, 0, 5]),
    ("ctz", &[(I16, &[0, -32768])], I16, &[16, 15]),
    ("popcount", &[(I16, &[-2])], I16, &[15]),
    ("mul_hi", &[(U64, &[ULONG_MAX]), (U64, &[ULONG_MAX])], U64, &[ULONG_MAX - 1]),
    ("mul_hi", &[(I8, &[-1]), (I8, &[1])], I8, &[-1]),
    ("mad_hi", &[(U8, &[255]), (U8, &[255]), (U8, &[3])], U8, &[1]),
    ("mad_hi", &[(I32, &[MAX]), (I32, &[MAX]), (I32, &[MAX])], I32, &[]),
    ("rotate", &[(I8, &[-127, 1, 5]), (I8, &[1, -1, 8])], I8, &[3, -128, 5]),
    ("rotate", &[(U64, &[ULONG_MAX - 1]), (U64, &[63])], U64, &[LONG_MAX]),
    ("upsample", &[(I8, &[-1]), (U8, &[2])], I16, &[-254]),
    ("mul24", &[(U32, &[0xff_ffff]), (U32, &[0x200])], U32, &[0xffff_fe00]),
    ("mul24", &[(I32, &[0x80_0000]), (I32, &[1])], I32, &[]),
    ("mad24", &[(I32, &[-0x80_0000]), (I32, &[2]), (I32, &[1])], I32, &[-0xff_ffff]),
    ("less", &[(I8, &[-1]), (I8, &[0])], I32, &[1]),
    ("less", &[(U8, &[1, 255]), (U8, &[2, 0])], I8, &[-1, 0]),
    ("less-or-equal", &[(U64, &[1, 2]), (U64, &[1, 1])], I64, &[-1, 0]),
    ("greater", &[(U64, &[ULONG_MAX]), (U64, &[0])], I32, &[1]),
    ("greater-or-equal", &[(I32, &[-1]), (I32, &[0])], I32, &[0]),
    ("equal", &[(I16, &[1, 2]), (I16, &[1, 3])], I16, &[-1, 0]),
    ("not-equal", &[(I16, &[1]), (I16, &[2])], I32, &[1]),
    ("not", &[(U16, &[0, 4])], I16, &[-1, 0]),
    ("vector-and", &[(U8, &[1, 1]), (U8, &[2, 0])], I8, &[-1, 0]),
    ("vector-or", &[(U8, &[0, 0]), (U8, &[2, 0])], I8, &[-1, 0]),
    ("any", &[(I8, &[1, 127])], I32, &[0]),
    ("all", &[(I64, &[-1, LONG_MIN])], I32, &[1]),
    ("select", &[(I32, &[5]), (I32, &[6]), (U32, &[1])], I32, &[6]),
    ("select", &[(I8, &[5, 5]), (I8, &[6, 6]), (U8, &[1, 128])], I8, &[5, 6]),
    ("vector-ternary", &[(U8, &[5, 5]), (U8, &[6, 6]), (I8, &[1, -1])], U8, &[5, 6]),
    ("bitselect", &[(U8, &[0xaa]), (U8, &[0x55]), (U8, &[0x0f])], U8, &[0xa5]),
    ("shuffle", &[(I32, &[7, 8]), (U32, &[1, 2, 3, 0])], I32, &[8, 7, 8, 7]),
    ("shuffle2", &[(I8, &[1, 2]), (I8, &[3, 4]), (U8, &[6, 5])], I8, &[3, 2]),
    ("cast", &[(I64, &[-1])], U16, &[0xffff]),
    ("convert_sat", &[(I32, &[-1, 300])], U8, &[0, 255]),
    ("convert_sat", &[(U64, &[ULONG_MAX])], I64, &[LONG_MAX]),
    ("as", &[(I8, &[-1])], U8, &[255]),
];

#[rustfmt::skip]
const GLSL: &[Example] = &[
    ("add", &[(I32, &[MAX]), (I32, &[1])], I32, &[MIN]),
    ("divide", &[(I8, &[-128]), (I8, &[-1])], I8, &[]),
    ("remainder", &[(I32, &[-7]), (I32, &[5])], I32, &[]),
    ("shift-left", &[(U8, &[1]), (U8, &[8])], U8, &[]),
    ("shift-right", &[(I32, &[1]), (I32, &[-1])], I32, &[]),
    ("abs", &[(I32, &[-4, MIN])], I32, &[4, MIN]),
    ("sign", &[(I16, &[-9, 0, 9])], I16, &[-1, 0, 1]),
    ("bitfieldExtract", &[(I32, &[0xb0, 0x70]), (I32, &[4]), (I32, &[4])], I32, &[-5, 7]),
    ("bitfieldExtract", &[(U32, &[0xffff_ffff]), (I32, &[32]), (I32, &[0])], U32, &[0]),
    ("bitfieldExtract", &[(U32, &[1]), (I32, &[30]), (I32, &[3])], U32, &[]),
    ("bitfieldInsert", &[(U32, &[0xffff]), (U32, &[0x1a]), (I32, &[4]), (I32, &[4])], U32, &[0xffaf]),
    ("bitfieldReverse", &[(I32, &[1])], I32, &[MIN]),
    ("bitCount", &[(I32, &[-1])], I32, &[32]),
    ("findLSB", &[(U32, &[0, 12])], I32, &[-1, 2]),
    ("findMSB", &[(I32, &[0, -1, -2, MIN])], I32, &[-1, -1, 0, 30]),
    ("findMSB", &[(U32, &[0xffff_ffff])], I32, &[31]),
    ("uaddCarry", &[(U32, &[0xffff_ffff]), (U32, &[2])], U32, &[1]),
    ("uaddCarry.carry", &[(U32, &[0xffff_ffff, 1]), (U32, &[1, 1])], U32, &[1, 0]),
    ("usubBorrow", &[(U32, &[1]), (U32, &[2])], U32, &[0xffff_ffff]),
    ("usubBorrow.borrow", &[(U32, &[1, 2]), (U32, &[2, 2])], U32, &[1, 0]),
    ("umulExtended.high", &[(U32, &[0xffff_ffff]), (U32, &[3])], U32, &[2]),
    ("umulExtended.low", &[(U32, &[0xffff_ffff]), (U32, &[3])], U32, &[0xffff_fffd]),
    ("imulExtended.high", &[(I32, &[-1]), (I32, &[3])], I32, &[-1]),
    ("imulExtended.low", &[(I32, &[MIN]), (I32, &[3])], I32, &[MIN]),
    ("pack16", &[(U8, &[1, 2])], U16, &[0x0201]),
    ("pack32", &[(I16, &[-3, 5])], I32, &[393_213]),
    ("pack64", &[(U16, &[1, 2, 3, 4])], U64, &[0x0004_0003_0002_0001]),
    ("unpack8", &[(I32, &[0x7f80_01ff])], I8, &[-1, 1, -128, 127]),
    ("unpack16", &[(U32, &[0x0001_0002])], U16, &[2, 1]),
    ("unpack32", &[(I64, &[-2])], I32, &[-2, -1]),
    ("less", &[(I8, &[-1, 0]), (I8, &[0, 0])], Bool, &[1, 0]),
    ("less-or-equal", &[(U8, &[255]), (U8, &[0])], Bool, &[0]),
    ("greater", &[(U8, &[255]), (U8, &[0])], Bool, &[1]),
    ("greater-or-equal", &[(I64, &[3]), (I64, &[3])], Bool, &[1]),
    ("equal", &[(I32, &[1, 2]), (I32, &[1, 3])], Bool, &[1, 0]),
    ("not-equal", &[(I32, &[1]), (I32, &[1])], Bool, &[0]),
    ("vectors-equal", &[(I32, &[1, 2]), (I32, &[1, 3])], Bool, &[0]),
    ("vectors-differ", &[(I32, &[1, 2]), (I32, &[1, 3])], Bool, &[1]),
    ("not", &[(Bool, &[0, 1])], Bool, &[1, 0]),
    ("either", &[(Bool, &[1, 1]), (Bool, &[1, 0])], Bool, &[0, 1]),
    ("any", &[(Bool, &[0, 1])], Bool, &[1]),
    ("all", &[(Bool, &[0, 1])], Bool, &[0]),
    ("select", &[(I32, &[5, 5]), (I32, &[6, 6]), (Bool, &[0, 1])], I32, &[5, 6]),
    ("from-bool", &[(Bool, &[1, 0])], I8, &[1, 0]),
    ("to-bool", &[(U64, &[1 << 32])], Bool, &[1]),
];

fn check(language: Language, &(name, operands, scalar, expected): &Example) {
    let cells = |scalar: Scalar, values: &[i128]| {
        values.iter().map(|&value| Cell::Bits(scalar.wrap(value))).collect::<Vec<_>>()
    };
    let parameters: Vec<_> =
        operands.iter().map(|(scalar, values)| Numeric::vector(*scalar, values.len() as u8)).collect();
    let wanted = (!expected.is_empty()).then(|| Numeric::vector(scalar, expected.len() as u8));
    let operation = find(language, name, &parameters, wanted)
        .unwrap_or_else(|| panic!("{language} lacks {name} {parameters:?}"));
    let mode = Mode::new(language, &BTreeSet::new(), &Options::default());
    let context = Context {
        language,
        instance: operation.instance,
        parameters: &parameters,
        result: operation.result(),
        mode: &mode,
    };
    let values: Vec<_> = operands.iter().map(|(scalar, values)| cells(*scalar, values)).collect();
    let mut result = vec![Cell::Unset; operation.result().components()];
    let domain =
        operation.compute(&context, &values.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut result);
    match expected {
        [] => assert_eq!(domain, Domain::Outside, "{language} {name} {operands:?}"),
        _ => assert_eq!(
            (domain, result),
            (Domain::Inside, cells(scalar, expected)),
            "{language} {name} {operands:?}"
        ),
    }
}

#[test]
fn every_integer_row_gives_the_values_of_its_specification() {
    let floats: BTreeSet<_> = float::rows().into_iter().map(|row| row.name).collect();
    for (language, own) in [(OpenCl, OPENCL), (Glsl, GLSL)] {
        BOTH.iter().chain(own).for_each(|example| check(language, example));
        for name in
            entries(language).iter().map(|entry| &entry.row.name).filter(|name| !floats.contains(*name))
        {
            assert!(
                BOTH.iter().chain(own).any(|example| example.0 == name),
                "{language} {name} has no example"
            );
        }
    }
}
