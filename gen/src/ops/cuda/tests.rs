//! Each integer row of CUDA C against `examples.txt`, whose head gives the notation.

use std::collections::BTreeSet;

use crate::Language::Cuda;
use crate::float::{Cell, Mode};
use crate::ir::Options;
use crate::ir::operation::entry;
use crate::ops::{Context, Domain, Operation, entries};

fn examples() -> impl Iterator<Item = &'static str> {
    include_str!("examples.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn number(text: &str) -> i128 {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)).unwrap()
}

/// Says what the row gave, if that is not what the example says.
fn check(example: &str) -> Result<(), String> {
    let (application, expected) = example.split_once(" -> ").ok_or("no result")?;
    let words: Vec<_> = application.split_whitespace().collect();
    let (t, u) = words[1].split_once(',').unwrap_or((words[1], words[1]));
    let is_it = |at: &Operation| {
        (at.instance.t.opencl_name(), at.instance.u.opencl_name(), at.instance.n) == (t, u, 1)
    };
    let operation =
        entry(Cuda, words[0]).and_then(|entry| entry.operations().find(is_it)).ok_or("no such operation")?;

    let (parameters, result) = (operation.parameters().collect::<Vec<_>>(), operation.result());
    let cells: Vec<_> = parameters
        .iter()
        .zip(&words[2..])
        .map(|(ty, text)| [Cell::Bits(ty.scalar.wrap(number(text)))])
        .collect();
    let mode = Mode::new(Cuda, &BTreeSet::new(), &Options::default());
    let context = Context {
        language: Cuda,
        instance: operation.instance,
        parameters: &parameters,
        result,
        mode: &mode,
    };
    let mut given = [Cell::Unset];
    let domain =
        operation.compute(&context, &cells.iter().map(|cell| &cell[..]).collect::<Vec<_>>(), &mut given);
    let is_right = match expected {
        "outside" => domain == Domain::Outside,
        _ => (domain, given) == (Domain::Inside, [Cell::Bits(result.scalar.wrap(number(expected)))]),
    };
    if is_right { Ok(()) } else { Err(format!("{domain:?} {given:x?}")) }
}

#[test]
fn rows_give_the_values_of_their_specifications() {
    let failures: Vec<_> =
        examples().filter_map(|line| Some(format!("{line}: {}", check(line).err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_integer_row_has_an_example() {
    let shown: BTreeSet<_> = examples().filter_map(|line| line.split(' ').next()).collect();
    let is_integer = |at: Operation| at.types().all(|ty| ty.scalar.is_integer());
    let rows = entries(Cuda).iter().filter(|entry| entry.operations().all(is_integer));
    let names = rows.map(|entry| entry.row.name.as_str());
    assert_eq!(names.filter(|name| !shown.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
