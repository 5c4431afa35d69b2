//! How the kernel was built and started, and its wrong outputs beside their inputs.

use itertools::Itertools;
use warpsmith_gen::case::{Arg, ArgType, Constant, Expected, Field, Mismatch};
use warpsmith_gen::{Launch, Scalar};
use warpsmith_oracle::Verdict;

use crate::host::{Goal, Module, arg_name};
use crate::repro::subject::{Subject, results, source_name, witness};
use crate::repro::{amber, piglit};
use crate::text::{code_block, code_span, markdown, printable};

const MOST_ARGS: usize = 12;
const MOST_SCALARS: usize = 16;
const MOST_ROWS: usize = 8;
const MOST_INPUT_COLUMNS: usize = 4;

/// A list of the options, the sizes, the constants and the args.
pub fn settings(subject: &Subject) -> String {
    let launch = &subject.case.launch;
    let shown = |value: &Constant| value.scalar.show(value.bits);
    let mut items = Vec::new();
    if !launch.options.trim().is_empty() {
        items.push(format!("Build options: {}", code_span(&launch.options)));
    }
    if !launch.spec_constants.is_empty() {
        let constants = launch.spec_constants.iter().map(|(id, value)| format!("id {id} = {}", shown(value)));
        items.push(format!("Specialization constants: {}", constants.format(", ")));
    }
    if subject.goal() == Goal::Run {
        items.push(sizes(launch));
        if !launch.push_constants.is_empty() {
            items.push(format!("Push constants: {}", launch.push_constants.iter().map(shown).format(", ")));
        }
        items.extend(launch.args.iter().enumerate().take(MOST_ARGS).map(|(at, arg)| argument(arg, at)));
        if launch.args.len() > MOST_ARGS {
            items.push(format!("The other arguments are in `{}.json`.", source_name(subject.case.language)));
        }
    }
    items.iter().map(|item| format!("- {item}")).join("\n")
}

fn sizes(launch: &Launch) -> String {
    let by = |sizes: &[u32]| sizes.iter().join(" × ");
    let entry =
        launch.entry.as_ref().map(|entry| format!("kernel {}, ", code_span(entry))).unwrap_or_default();
    let subgroups = launch.requires.subgroup_size.map(|size| format!(", in full subgroups of {size}"));
    match (&launch.groups[..], &launch.local[..]) {
        ([], []) => {
            format!("Launch: {entry}global size {}, local size left to the driver", by(&launch.global))
        }
        ([], local) => format!("Launch: {entry}global size {}, local size {}", by(&launch.global), by(local)),
        (groups, _) => format!("Work-groups: {}{}", by(groups), subgroups.unwrap_or_default()),
    }
}

fn argument(arg: &Arg, at: usize) -> String {
    let name = code_span(&arg_name(arg, at));
    match arg {
        Arg::Value { ty, bytes } => format!("{name}: {} {}", type_name(ty), element(ty, bytes, 0)),
        Arg::Local { ty, len } => format!("{name}: local memory for {len} × {}", type_name(ty)),
        Arg::GlobalOffset(offset) => format!("Global offset: {}", offset.iter().join(", ")),
        Arg::Printed(_) => "What the kernel prints is compared".into(),
        Arg::Buffer(buffer) | Arg::Image { buffer, .. } | Arg::Address(buffer) => {
            let name = match (arg, arg.image()) {
                (_, Some((format, [width, height]))) => {
                    format!("{name}, an {} image of {width} × {height}", format.qualifier())
                }
                (Arg::Address(_), _) => format!("{name}, whose address follows the push constants"),
                _ => name,
            };
            let (ty, bytes) = (&buffer.ty, &buffer.bytes);
            let count = bytes.len() / ty.size();
            let contents = if count > 1 && bytes.chunks(ty.size()).all_equal() {
                format!("{} in each", element(ty, bytes, 0))
            } else {
                let fitting = (MOST_SCALARS / ty.scalars()).max(1);
                let shown = if count <= fitting { count } else { fitting.div_ceil(2) };
                (0..shown)
                    .map(|index| element(ty, bytes, index))
                    .chain((shown < count).then(|| "…".into()))
                    .join(", ")
            };
            format!("{name}: {count} × {}, holding {contents}", type_name(ty))
        }
    }
}

fn type_name(ty: &ArgType) -> String {
    match ty {
        ArgType::Vector { scalar, width: 1 } => scalar.opencl_name().into(),
        ArgType::Vector { scalar, width } => format!("{}{width}", scalar.opencl_name()),
        ArgType::Struct { size, .. } => format!("struct of {size} bytes"),
    }
}

fn scalar_at(ty: &ArgType, bytes: &[u8], index: usize) -> String {
    let Field { scalar, offset } = ty.field(index);
    bytes.get(offset..offset + scalar.size()).map(|bytes| scalar.show(scalar.read(bytes))).unwrap_or_default()
}

fn element(ty: &ArgType, bytes: &[u8], index: usize) -> String {
    let scalars =
        (0..ty.scalars().min(MOST_SCALARS)).map(|within| scalar_at(ty, bytes, index * ty.scalars() + within));
    let text = scalars.chain((ty.scalars() > MOST_SCALARS).then(|| "…".into())).join(", ");
    if ty.scalars() == 1 { text } else { format!("({text})") }
}

/// A table of the first wrong outputs.
pub fn wrong_values(subject: &Subject) -> String {
    let (launch, mismatches) = (&subject.case.launch, &subject.mismatches);
    if mismatches.is_empty() {
        return String::new();
    }
    if let Some(texts) = wrong_text(subject, mismatches[0].arg) {
        return texts;
    }
    let shown = &mismatches[..mismatches.len().min(MOST_ROWS)];
    let inputs = inputs_by_item(subject, shown);
    let cell = |text: &str| code_span(text).replace('|', "\\|");
    let compared = witness(subject.finding).filter(|_| subject.finding.verdict() == Verdict::Portability);
    let (expected, actual) = match compared {
        Some(other) => (markdown(&other.route.to_string()), markdown(&subject.finding.route().to_string())),
        None => ("Expected".into(), "Actual".into()),
    };
    let names = inputs.iter().map(|&at| cell(&format!("{}[i]", arg_name(&launch.args[at], at))));
    let header: Vec<String> = ["Output".into()].into_iter().chain(names).chain([expected, actual]).collect();
    let mut rows = vec![header.join(" | "), vec!["---"; header.len()].join(" | ")];
    for wrong in shown {
        let width = launch.args[wrong.arg].buffer().map_or(1, |buffer| buffer.ty.scalars());
        let (item, within) = (wrong.index / width, wrong.index % width);
        let part = if width > 1 { format!(".s{within}") } else { String::new() };
        let output = cell(&format!("{}[{item}]{part}", arg_name(&launch.args[wrong.arg], wrong.arg)));
        let inputs = inputs.iter().filter_map(|&at| launch.args[at].buffer());
        let inputs = inputs.map(|buffer| element(&buffer.ty, &buffer.bytes, item));
        let values =
            [wrong.expected, Expected::Bits(wrong.actual)].map(|value| with_bits(wrong.scalar, value));
        rows.push([output].into_iter().chain(inputs).chain(values).join(" | "));
    }
    let expectations = launch.args.iter().filter_map(Arg::buffer).flat_map(|buffer| &buffer.expect);
    let checked = expectations.filter(|expected| **expected != Expected::Any).count();
    let count = (checked > shown.len())
        .then(|| format!("\n\nWrong: {} of {checked} checked values.", mismatches.len()));
    rows.iter().map(|row| format!("| {row} |")).join("\n") + &count.unwrap_or_default()
}

fn wrong_text(subject: &Subject, arg: usize) -> Option<String> {
    let expected = subject.case.launch.args[arg].expected_text()?;
    let actual = results(&subject.finding.failure)?.get(arg)?;
    let end = actual.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let [expected, actual] =
        [expected.as_bytes(), &actual[..end]].map(|text| code_block("text", &printable(text)));
    Some(format!("It should print:\n\n{expected}\n\nIt prints:\n\n{actual}"))
}

/// Says why the test is not also given for piglit or Amber.
pub fn missing_format(subject: &Subject) -> Option<String> {
    let launch = Some(&subject.case.launch).filter(|_| subject.goal() == Goal::Run)?;
    let (format, lacked) = if launch.groups.is_empty() {
        ("piglit", piglit::lacks(launch)?)
    } else {
        ("Amber", amber::lacks(launch)?)
    };
    Some(format!("There is no {format} form of this test, since it has {lacked}."))
}

/// What went wrong with a large integer is easier to see in hex.
fn with_bits(scalar: Scalar, value: Expected) -> String {
    match value {
        Expected::Bits(bits) if scalar.is_integer() && scalar.integer(bits).abs() > 0xffff => {
            format!("{} ({bits:#x})", scalar.show(bits))
        }
        _ => value.show(scalar),
    }
}

/// Where each work-item writes one element, the input buffers that have an element for each.
fn inputs_by_item(subject: &Subject, shown: &[Mismatch]) -> Vec<usize> {
    let launch = &subject.case.launch;
    let group = Module::of(&subject.finding.failure, launch).map(|module| module.interface.local_size);
    let sizes = launch.global.iter().chain(&launch.groups).chain(group.iter().flatten());
    let items = sizes.fold(1usize, |items, &size| items.saturating_mul(size as usize));
    let buffer = |at: usize| launch.args[at].buffer();
    let one_each = |wrong: &Mismatch| {
        buffer(wrong.arg).is_some_and(|out| out.expect.len().div_ceil(out.ty.scalars()) == items)
    };
    let is_input = |&at: &usize| {
        buffer(at)
            .is_some_and(|input| input.expect.is_empty() && input.bytes.len() / input.ty.size() >= items)
    };
    let inputs = (0..launch.args.len()).filter(is_input).take(MOST_INPUT_COLUMNS);
    inputs.filter(|_| shown.iter().all(one_each)).collect()
}
