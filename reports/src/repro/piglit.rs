//! `piglit.cl`: the kernel as a test for piglit's `cl-program-tester`.
//!
//! That program compares whole buffers, within one tolerance each. Floats are given to it as their
//! bit patterns, since it takes -0 for +0 and anything for an expected NaN.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use warpsmith_gen::case::{Arg, ArgType, Buffer, Expected, Field, Mismatch};
use warpsmith_gen::{Launch, Scalar};

use super::subject::{Subject, results, witness};
use super::values::{bit_range, integer_view};
use crate::host::Goal;
use crate::text::{c_comment, wrap};

/// The tester's parser takes time quadratic in the length of a list.
const LONGEST_LIST: usize = 1 << 14;

static KERNEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:__)?kernel\s+(?:__attribute__\s*\(\(.*?\)\)\s*)*void\s+(\w+)\s*\(")
        .expect("a valid pattern")
});

/// There is none where the format cannot say what the case does.
pub fn test(subject: &Subject) -> Option<Vec<u8>> {
    let (case, goal) = (&subject.case, subject.goal());
    // The tester cannot ask for a warning, or take a refusal as readily as a success.
    let werror = if goal == Goal::Diagnose { " -Werror" } else { "" };
    let options = format!("{}{werror}", case.launch.options);
    if options.contains(['#', '\n', '\r', '\0'])
        || options.trim_end().ends_with('\\')
        || case.source.contains(&0)
    {
        return None;
    }
    let mut lines = vec![format!("# {}", c_comment(&subject.finding.title())), "[config]".into()];
    lines.push(format!("name: warpsmith-{}", subject.finding.id()));
    if options.contains("-cl-std") {
        lines.push(format!("build_options: {}", options.trim()));
    } else {
        lines.push("# The tester adds a -cl-std of its own unless it sees those letters.".into());
        lines.push(format!("build_options: {}", format!("{options} -DNO_ADDED=-cl-std").trim()));
    }
    let first_kernel = || Some(KERNEL.captures(&case.source)?[1].to_str_lossy().into_owned());
    let entry = case.launch.entry.clone().or_else(first_kernel).filter(|name| is_identifier(name));
    match goal {
        Goal::Diagnose | Goal::Refuse => lines.push("expect_build_fail: true".into()),
        Goal::Build if is_refused_elsewhere(subject) => lines.push("expect_build_fail: true".into()),
        Goal::Build => lines.extend(entry.map(|name| format!("kernel_name: {name}"))),
        Goal::Run => lines.extend(run(subject, &entry?)?),
    }
    let config = lines.join("\n");
    // Options that end the comment leave the rest of it for the preprocessor to skip.
    let (open, close) = if config.contains("*/") { ("#if 0\n", "#endif\n") } else { ("", "") };
    // The tester reads up to the last `!*/` in the file, and the compiler undoes a spliced line.
    let source =
        case.source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&case.source).replace("!*/", "!\\\n*/");
    Some([format!("{open}/*!\n{config}\n!*/\n{close}\n").into_bytes(), source].concat())
}

/// What a launch has that the tests written here cannot give.
pub fn lacks(launch: &Launch) -> Option<&'static str> {
    launch.args.iter().find_map(|arg| match arg {
        Arg::Image { .. } => Some("an image"),
        Arg::Printed(_) => Some("printed text to compare"),
        _ => None,
    })
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Whether the culprit died of a kernel that the compilers which are right refuse.
fn is_refused_elsewhere(subject: &Subject) -> bool {
    let outcomes = subject.finding.others.iter().map(|(attempt, _)| attempt.outcome.name());
    let answers = outcomes.filter(|name| ["rejected", "accepted", "ran"].contains(name));
    subject.may_refuse() && answers.dedup().eq(["rejected"])
}

fn run(subject: &Subject, entry: &str) -> Option<Vec<String>> {
    let launch = &subject.case.launch;
    let sizes = |sizes: &[u32]| sizes.iter().copied().pad_using(3, |_| 0).join(" ");
    let mut lines = vec![String::new(), "[test]".into(), "name: run".into(), format!("kernel_name: {entry}")];
    lines.push(format!("dimensions: {}\nglobal_size: {}", launch.global.len(), sizes(&launch.global)));
    lines.push(format!(
        "local_size: {}",
        if launch.local.is_empty() { "NULL".into() } else { sizes(&launch.local) }
    ));
    if !launch.global_offset().is_empty() {
        lines.push(format!("global_offset: {}", sizes(launch.global_offset())));
    }
    for (at, arg) in launch.args.iter().enumerate() {
        let given = match arg {
            Arg::GlobalOffset(_) => continue,
            Arg::Image { .. } | Arg::Address(_) | Arg::Printed(_) => return None,
            Arg::Buffer(buffer) => list(&buffer.ty, &buffer.bytes)?,
            Arg::Value { ty, bytes } => {
                let (name, scalar) = one_value(ty)?;
                format!("{name} {}", numbers(scalar, bytes).join(" "))
            }
            // A null value is how OpenCL asks for local memory of the type's size.
            Arg::Local { ty, len } => format!("{} NULL", of_size((ty.size() * len).next_power_of_two())?.0),
        };
        lines.push(format!("arg_in: {at} {given}"));
    }
    for (at, buffer) in launch.args.iter().enumerate().filter_map(|(at, arg)| Some((at, arg.buffer()?))) {
        let wrong: Vec<&Mismatch> = subject.mismatches.iter().filter(|wrong| wrong.arg == at).collect();
        if !wrong.is_empty() || subject.mismatches.is_empty() && !buffer.expect.is_empty() {
            lines.extend(output(subject, at, buffer, &wrong)?);
        }
    }
    Some(lines)
}

fn output(subject: &Subject, at: usize, buffer: &Buffer, wrong: &[&Mismatch]) -> Option<Vec<String>> {
    let right_run = witness(subject.finding).and_then(results);
    let run = right_run.or(results(&subject.finding.failure)).and_then(|results| results.get(at));
    let reach =
        |wrong: &&Mismatch| bit_range(wrong.scalar, wrong.expected).map_or(0, |(low, high)| (high - low) / 2);
    let is_vector = matches!(buffer.ty, ArgType::Vector { .. });
    let tolerance = wrong.iter().map(reach).min().filter(|_| is_vector).unwrap_or(0);
    let (mut bytes, mut borrowed) = (run.unwrap_or(&buffer.bytes).clone(), 0);
    for index in 0..bytes.len() / buffer.ty.size() * buffer.ty.scalars() {
        let Field { scalar, offset } = buffer.ty.field(index);
        let (seen, expected) =
            (scalar.read(&bytes[offset..]), buffer.expect.get(index).unwrap_or(&Expected::Any));
        let value = match bit_range(scalar, *expected) {
            Some((low, high)) if (high - low) / 2 <= tolerance && (is_vector || low == high) => {
                centre(scalar, low, high, wrong.iter().find(|wrong| wrong.index == index).copied())
            }
            _ if *expected == Expected::Any && seen == scalar.read(&buffer.bytes[offset..]) => continue,
            _ => {
                borrowed += 1;
                if expected.allows(scalar, seen) { seen } else { some_allowed(scalar, *expected) }
            }
        };
        scalar.write(value, &mut bytes[offset..]);
    }
    let note = format!("# The specification allows more than one result for {borrowed} of these values.");
    let uneven = wrong.iter().filter_map(|wrong| bit_range(wrong.scalar, wrong.expected));
    let tolerance =
        tolerance + uneven.map(|(low, high)| (high - low) % 2).min().filter(|_| is_vector).unwrap_or(0);
    let tolerance = if tolerance > 0 { format!(" tolerance {tolerance}") } else { String::new() };
    let line = format!("arg_out: {at} {}{tolerance}", list(&buffer.ty, &bytes)?);
    Some((borrowed > 0).then_some(note).into_iter().chain([line]).collect())
}

/// The middle of a range; of two middles, the one further from a wrong value.
fn centre(scalar: Scalar, low: i128, high: i128, wrong: Option<&Mismatch>) -> u64 {
    let below = wrong.is_some_and(|wrong| scalar.integer(wrong.actual) < low);
    scalar.wrap(low + (high - low + i128::from(below)) / 2)
}

fn some_allowed(scalar: Scalar, expected: Expected) -> u64 {
    match expected {
        Expected::Bits(bits) | Expected::Range { high: bits, .. } => bits,
        Expected::Nan | Expected::Any => scalar.float_bits(f64::NAN),
    }
}

fn numbers(scalar: Scalar, bytes: &[u8]) -> Vec<String> {
    bytes.chunks_exact(scalar.size()).map(|chunk| scalar.integer(scalar.read(chunk)).to_string()).collect()
}

/// Given 3-vectors as such, the tester passes over their padding, which a store may change.
fn list(ty: &ArgType, bytes: &[u8]) -> Option<String> {
    let (scalar, is_padded) = (integer_view(ty), matches!(ty, ArgType::Vector { width: 3, .. }));
    let (width, count) =
        if is_padded { ("3", bytes.len() / ty.size()) } else { ("", bytes.len() / scalar.size()) };
    let values = numbers(scalar, bytes).into_iter().enumerate().filter(|(at, _)| !is_padded || at % 4 < 3);
    let values = values.map(|(_, value)| value).collect_vec();
    let head = format!("buffer {}{width}[{count}]", scalar.opencl_name());
    if values.len() > 4 && values.iter().all_equal() {
        return Some(format!("{head} repeat {}", values[0]));
    }
    (values.len() <= LONGEST_LIST).then(|| format!("{head} {}", wrap(&values, 100).join(" \\\n    ")))
}

/// A type of the same size, which is all that `clSetKernelArg` looks at.
fn one_value(ty: &ArgType) -> Option<(String, Scalar)> {
    match ty {
        ArgType::Vector { width: 1, .. } => Some((integer_view(ty).opencl_name().into(), integer_view(ty))),
        _ => of_size(ty.size()),
    }
}

fn of_size(size: usize) -> Option<(String, Scalar)> {
    let scalars = [Scalar::U32, Scalar::U64, Scalar::U8].into_iter();
    let (scalar, width) =
        scalars.cartesian_product([1, 2, 4, 8, 16]).find(|(one, width)| one.size() * width == size)?;
    let width = if width == 1 { String::new() } else { width.to_string() };
    Some((format!("{}{width}", scalar.opencl_name()), scalar))
}
