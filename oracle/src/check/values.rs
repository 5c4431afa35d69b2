//! Says what is wrong with a kernel's outputs.

use itertools::Itertools;
use warpsmith_gen::case::{Arg, Expected, Mismatch};
use warpsmith_gen::{Case, Launch};

use crate::judge::{Difference, agreeing_with, first_difference, judge_one};
use crate::{Attempt, Outcome, Verdict};

/// Targets whose floats are this near each other have computed the same thing.
const NEAR_ULPS: i128 = 16;

pub fn runs(attempts: &[Attempt]) -> impl Iterator<Item = (&Attempt, &Vec<Vec<u8>>)> {
    attempts.iter().filter_map(|attempt| match &attempt.outcome {
        Outcome::Ran(results) => Some((attempt, results)),
        _ => None,
    })
}

/// How many values all the buffers hold.
pub fn scalars(case: &Case) -> usize {
    let buffers = case.launch.args.iter().filter_map(Arg::buffer);
    buffers.map(|buffer| buffer.bytes.len() / buffer.ty.size() * buffer.ty.scalars()).sum()
}

/// How many values were held against an expectation or another target.
pub fn compared(case: &Case, attempts: &[Attempt]) -> usize {
    let expected = || case.launch.args.iter().filter_map(Arg::buffer).flat_map(|buffer| &buffer.expect);
    let waived = expected().filter(|it| **it == Expected::Any).count();
    // A driver runs the same module only once.
    match runs(attempts)
        .unique_by(|(attempt, _)| (&attempt.target, &attempt.spirv, attempt.route.first()))
        .count()
    {
        0 => 0,
        1 => expected().count() - waived,
        _ => scalars(case) - waived,
    }
}

/// The launch, expecting of every buffer what would agree with `results`.
pub fn expecting(case: &Case, results: &[Vec<u8>]) -> Launch {
    let mut launch = case.launch.clone();
    for (arg, bytes) in launch.args.iter_mut().zip(results) {
        if let Arg::Buffer(buffer) | Arg::Image { buffer, .. } | Arg::Address(buffer) = arg {
            buffer.expect = agreeing_with(case.language, buffer, bytes);
        }
    }
    launch
}

pub fn without_expectations(case: &Case) -> Case {
    Case { launch: expecting(case, &vec![Vec::new(); case.launch.args.len()]), ..case.clone() }
}

/// `out[3]`, or `args[1][3]` where the buffer has no name.
fn output(case: &Case, arg: usize, index: usize) -> String {
    let name = case.launch.args[arg].buffer().and_then(|buffer| buffer.name.clone());
    format!("{}[{index}]", name.unwrap_or(format!("args[{arg}]")))
}

/// The first wrong output of a run, and how many more there are.
pub fn wrong(case: &Case, results: &[Vec<u8>]) -> Option<String> {
    let mut mismatches = case.launch.mismatches(results);
    let Mismatch { arg, index, scalar, expected, actual } = mismatches.next()?;
    let first =
        format!("{} is {}, not {}", output(case, arg, index), scalar.show(actual), expected.show(scalar));
    Some(match mismatches.count() {
        0 => first,
        more => format!("{first}; {more} more wrong"),
    })
}

/// An output that nothing is expected of, and on which targets differ.
pub fn difference(case: &Case, attempts: &[Attempt]) -> Option<String> {
    let Difference { arg, index, scalar, sides } = first_difference(case, attempts)?;
    let sides = sides.map(|(route, bits)| format!("{} on {route}", scalar.show(bits)));
    Some(format!("{} is {}", output(case, arg, index), sides.join(", but ")))
}

/// Where several targets ran the kernel and all give one answer that `expect` does not allow.
pub fn doubt_of_expect(case: &Case, attempts: &[Attempt]) -> Option<String> {
    let runs = runs(attempts).collect_vec();
    let all_wrong = runs.iter().all(|(attempt, _)| judge_one(case, attempt) == Verdict::WrongValue);
    if !all_wrong || runs.len() < 2 {
        return None;
    }
    let Mismatch { arg, index, scalar, expected, actual } =
        case.launch.mismatches(runs[0].1).find(|wrong| {
            let field = case.launch.args[wrong.arg].buffer().map(|buffer| buffer.ty.field(wrong.index));
            let offset = field.map_or(0, |field| field.offset);
            runs.iter().all(|(_, results)| is_alike(wrong, wrong.scalar.read(&results[wrong.arg][offset..])))
        })?;
    let hint = if scalar.is_float() { "; `ulps` allows for rounding" } else { "" };
    Some(format!(
        "`expect` may be wrong: every target that ran gives {} for {}, where it has {}{hint}",
        scalar.show(actual),
        output(case, arg, index),
        expected.show(scalar),
    ))
}

fn is_alike(&Mismatch { scalar, expected, actual, .. }: &Mismatch, other: u64) -> bool {
    let is_near = scalar.is_float() && (scalar.rank(actual) - scalar.rank(other)).abs() <= NEAR_ULPS;
    !expected.allows(scalar, other)
        && (actual == other || is_near || (scalar.is_nan(actual) && scalar.is_nan(other)))
}
