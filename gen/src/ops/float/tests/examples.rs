//! Reads the tables of examples beside this file.
//!
//! `[name]` chooses a [`Setting`]. An example is `row operand... -> result`, where each value is
//! `type:component,...` and the type `float` may be left out. A component of a result is:
//!
//! | Written | Means |
//! |---|---|
//! | `1.5`, `-0`, `inf`, `nan` | Exactly that |
//! | `1..2` | Exactly that range |
//! | `1.5±3u`, `1.5±1e-3` | A bound in ULP or absolute: the last value inside passes, and the first outside is caught |
//! | `1.5±1e-3/2e-3` | The same, where a formula of many steps is enclosed more loosely than its first figure |
//! | `any` | Not checked |
//! | `outside` | Outside the domain |

use std::collections::BTreeSet;

use super::Setting;
use crate::case::Expected;
use crate::float::Cell;
use crate::float::Rounding;
use crate::ir::Numeric;
use crate::ir::operation::entry;
use crate::ops::Domain;
use crate::{Language, Scalar};

const TABLES: [&str; 4] = [
    include_str!("cuda.txt"),
    include_str!("opencl.txt"),
    include_str!("glsl.txt"),
    include_str!("bounds.txt"),
];

/// Each example, with the name of its setting.
fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut setting = "";
    let lines =
        TABLES.into_iter().flat_map(str::lines).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.filter_map(move |line| match line.strip_prefix('[') {
        Some(name) => {
            setting = name.trim_end_matches(']');
            None
        }
        None => Some((setting, line)),
    })
}

fn typed(value: &str) -> (&str, &str) {
    value.split_once(':').unwrap_or(("float", value))
}

fn bits(scalar: Scalar, text: &str) -> u64 {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
        None if scalar.is_float() => scalar.float_bits(text.parse().unwrap()),
        None => scalar.wrap(text.parse().unwrap()),
    }
}

/// By how many ULP the reference's own error widens a bound on a double.
fn doubt(row: &str) -> f64 {
    match row {
        "length" | "distance" | "normalize" | "dot" | "cross" => 9.0,
        _ => 0.0,
    }
}

fn keeps_bound(
    setting: &Setting,
    row: &str,
    scalar: Scalar,
    expected: Expected,
    (middle, error): (&str, &str),
) -> bool {
    let (rules, middle) = (setting.mode.rules(scalar), middle.parse::<f64>().unwrap());
    let (inside, outside) = match error.strip_suffix('u').map(|ulps| ulps.parse::<f64>().unwrap()) {
        Some(ulps) => (ulps * rules.precision.ulp(middle), ulps * rules.precision.ulp(middle)),
        // Absolute errors are written to three digits.
        None => {
            let (inside, outside) = error.split_once('/').unwrap_or((error, error));
            (inside.parse().unwrap(), outside.parse::<f64>().unwrap() * 1.01)
        }
    };
    let (rounding, doubt) = match scalar {
        Scalar::F64 => (rules.format.ulp(middle), doubt(row) * rules.format.ulp(middle)),
        _ => (0.0, 0.0),
    };
    [1.0, -1.0].into_iter().all(|side| {
        let last = |error: f64| rules.format.round((side * middle + error).into(), Rounding::Down);
        let allows = |x: f64| expected.allows(scalar, scalar.float_bits(side * x));
        allows(last(inside - rounding)) && !allows(rules.format.next_up(last(outside + doubt)))
    })
}

fn matches(setting: &Setting, row: &str, scalar: Scalar, cell: Cell, text: &str) -> bool {
    let expected = cell.expected(scalar, &setting.mode);
    if let Some(bound) = text.split_once('±') {
        return keeps_bound(setting, row, scalar, expected, bound);
    }
    expected
        == match (text, text.split_once("..")) {
            ("any", _) => Expected::Any,
            ("nan", _) => Expected::Nan,
            (_, Some((low, high))) => {
                Expected::Range { low: bits(scalar, low), high: bits(scalar, high), nan: false }
            }
            _ => Expected::Bits(bits(scalar, text)),
        }
}

/// Says what the row gave, if that is not what the example says.
fn check(setting: &Setting, example: &str) -> Result<(), String> {
    let (application, result) = example.split_once(" -> ").ok_or("no result")?;
    let mut words = application.split_whitespace();
    let (row, operands, result) =
        (words.next().ok_or("no row")?, words.map(typed).collect::<Vec<_>>(), typed(result));
    let types: Vec<&str> = operands.iter().chain([&result]).map(|(ty, _)| *ty).collect();
    // Some of CUDA's names are several words.
    let name = |ty: Numeric| {
        ty.name(if setting.language == Language::Cuda { Language::OpenCl } else { setting.language })
    };
    let operation = entry(setting.language, row)
        .and_then(|entry| {
            entry
                .operations()
                .find(|at| at.parameters().chain([at.result()]).map(name).eq(types.iter().copied()))
        })
        .ok_or("no such operation")?;
    let cells = |(ty, (_, text)): (Numeric, (&str, &str))| {
        text.split(',').map(|text| Cell::of_bits(ty.scalar, bits(ty.scalar, text))).collect()
    };
    let (domain, cells) =
        setting.compute(operation, &operation.parameters().zip(operands).map(cells).collect::<Vec<_>>());
    let (scalar, texts) = (operation.result().scalar, result.1.split(',').collect::<Vec<_>>());
    let right = match domain {
        Domain::Inside if texts != ["outside"] => {
            cells.len() == texts.len()
                && cells.iter().zip(texts).all(|(&cell, text)| matches(setting, row, scalar, cell, text))
        }
        _ => domain == Domain::Outside && texts == ["outside"],
    };
    let shown =
        || cells.iter().map(|cell| cell.expected(scalar, &setting.mode).show(scalar)).collect::<Vec<_>>();
    if right { Ok(()) } else { Err(format!("{domain:?} {:?}", shown())) }
}

#[test]
fn rows_give_the_values_and_keep_the_bounds_of_their_specifications() {
    let failure = |(setting, example)| {
        check(&Setting::named(setting), example).err().map(|gave| format!("[{setting}] {example}: {gave}"))
    };
    let failures: Vec<_> = examples().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_row_has_an_example() {
    for name in ["full", "vulkan", "cuda"] {
        let rows =
            examples().filter(|(setting, _)| *setting == name).filter_map(|(_, line)| line.split(' ').next());
        let rows: BTreeSet<_> = rows.collect();
        let all = Setting::named(name).float_entries().into_iter().map(|entry| entry.row.name.as_str());
        assert_eq!(all.filter(|row| !rows.contains(row)).collect::<Vec<_>>(), [""; 0], "in [{name}]");
    }
}
