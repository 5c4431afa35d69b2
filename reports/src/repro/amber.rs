//! `repro.amber`: the failing module as an AmberScript test.

use itertools::Itertools;
use warpsmith_gen::case::{Arg, Buffer, Expected, Field, Mismatch, Origin};
use warpsmith_gen::{Launch, Scalar};
use warpsmith_oracle::Api;
use warpsmith_oracle::target::spirv::{self, BindingKind};

use super::subject::{Culprit, Subject};
use super::values::{bit_range, integer_view};
use crate::host::{Goal, Module};
use crate::text::{excerpt, one_line, printable, wrap};

/// There is none where Amber cannot set up what the shader needs.
pub fn script(subject: &Subject) -> Option<Vec<u8>> {
    let launch = &subject.case.launch;
    let module = Module::of(&subject.finding.failure, launch)?;
    // Amber makes a pipeline only to run it.
    if !launch.can_run() || module.places.len() != launch.args.len() || lacks(launch).is_some() {
        return None;
    }
    let buffers: Vec<&Buffer> = launch.args.iter().filter_map(|arg| arg.buffer()).collect();
    if !subject.mismatches.iter().all(|wrong| buffers.get(wrong.arg).is_none_or(|it| can_see(it, wrong))) {
        return None;
    }
    let mut lines = vec!["#!amber".into(), format!("# {}\n", one_line(&subject.finding.title()))];
    lines.extend(requirements(&module)?);
    // Drivers compile differently under it, and the lab has it on for these.
    let is_gpu = subject
        .info(subject.finding.route().last())
        .is_some_and(|info| info.hardware || info.api == Api::Vulkan && !info.runs);
    if is_gpu || subject.case.origin == Origin::User {
        lines.push("DEVICE_FEATURE robustBufferAccess".into());
    }
    lines.extend(
        unnamed(&module).map(|feature| format!("# This also needs {feature}, which Amber cannot ask for.")),
    );
    lines.push(shader(subject, &module)?);
    lines.extend(
        buffers
            .iter()
            .enumerate()
            .map(|(at, buffer)| data(&format!("arg{at}"), integer_view(&buffer.ty), &buffer.bytes)),
    );
    if !launch.push_constants.is_empty() {
        lines.push(data("pushed", Scalar::U32, &spirv::push_constant_bytes(&launch.push_constants)));
    }
    lines.push(pipeline(subject, &module)?);
    lines.push(format!("RUN pipeline {}\n", launch.groups.iter().copied().pad_using(3, |_| 1).format(" ")));
    if subject.goal() == Goal::Run {
        lines.extend(
            buffers.iter().enumerate().flat_map(|(at, buffer)| expectations(at, buffer, &subject.mismatches)),
        );
    }
    Some((lines.join("\n") + "\n").into_bytes())
}

/// What a launch has that the scripts written here cannot give.
pub fn lacks(launch: &Launch) -> Option<&'static str> {
    launch.args.iter().find_map(|arg| match arg {
        Arg::Image { .. } => Some("an image"),
        Arg::Address(_) => Some("the address of a buffer"),
        _ => None,
    })
}

fn requirements(module: &Module) -> Option<Vec<String>> {
    let mut named: Vec<(&str, &str)> =
        module.features().map(|feature| feature.amber).collect::<Option<_>>()?;
    if module.needs_full_subgroups() {
        let features =
            ["SubgroupSizeControl.subgroupSizeControl", "SubgroupSizeControl.computeFullSubgroups"];
        named.extend(features.map(|feature| (feature, "VK_EXT_subgroup_size_control")));
    }
    if module.interface.extended_subgroup_types {
        let feature = "ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes";
        named.push((feature, "VK_KHR_shader_subgroup_extended_types"));
    }
    let extensions = named.iter().map(|(_, extension)| extension).filter(|name| !name.is_empty()).unique();
    let extensions = extensions.map(|name| format!("DEVICE_EXTENSION {name}"));
    Some(extensions.chain(named.iter().map(|(feature, _)| format!("DEVICE_FEATURE {feature}"))).collect())
}

/// Features that only permit what the module does, so that a driver mostly runs it without them.
fn unnamed(module: &Module) -> impl Iterator<Item = &'static str> {
    let needs = [
        ("scalarBlockLayout", spirv::validate(module.words, spirv::BlockLayout::Standard).is_err()),
        ("maintenance4", module.interface.has_local_size_ids()),
    ];
    needs.into_iter().filter_map(|(feature, is_needed)| is_needed.then_some(feature))
}

/// Whether a script would fail on this wrong value. It can compare a field in parts only for equality.
fn can_see(buffer: &Buffer, wrong: &Mismatch) -> bool {
    matches!(buffer.expect.get(wrong.index), Some(Expected::Bits(_)))
        || buffer.ty.field(wrong.index).scalar.size() == integer_view(&buffer.ty).size()
}

fn shader(subject: &Subject, module: &Module) -> Option<String> {
    let minor = module.words.get(1)? >> 8 & 0xff;
    if subject.kind() == Culprit::FrontEnd {
        let remark = "# To try a front end, compile shader.comp to shader.spv with it.";
        return Some(format!(
            "{remark}\nSHADER compute shader SPIRV-BIN TARGET_ENV spv1.{minor} FILE shader.spv\n"
        ));
    }
    let source = excerpt(&printable(&subject.case.source), 200);
    let source = source.lines().map(|line| format!("# {line}").trim_end().to_owned()).format("\n");
    // Amber ends a shader at the first END, even within a name.
    let assembly = printable(spirv::disassemble(module.words)?.replace("END", "E_ND").as_bytes());
    Some(format!("{source}\nSHADER compute shader SPIRV-ASM TARGET_ENV spv1.{minor}\n{assembly}END\n"))
}

fn type_name(view: Scalar) -> String {
    format!("{}int{}", if view.is_signed() { "" } else { "u" }, view.bits())
}

fn numbers(view: Scalar, bytes: &[u8]) -> Vec<i128> {
    bytes.chunks_exact(view.size()).map(|chunk| view.integer(view.read(chunk))).collect()
}

fn data(name: &str, view: Scalar, bytes: &[u8]) -> String {
    let values = numbers(view, bytes);
    let contents = match values[..] {
        [first, _, _, ..] if values.iter().all_equal() => format!("SIZE {} FILL {first}", values.len()),
        [_, _, _, ..] if values.iter().zip(0..).all(|(&value, index)| value == index) => {
            format!("SIZE {} SERIES_FROM 0 INC_BY 1", values.len())
        }
        _ => format!("DATA\n  {}\nEND", wrap(values.iter().map(i128::to_string), 100).join("\n  ")),
    };
    format!("BUFFER {name} DATA_TYPE {} {contents}", type_name(view))
}

fn pipeline(subject: &Subject, module: &Module) -> Option<String> {
    let launch = &subject.case.launch;
    let mut lines = vec!["\nPIPELINE compute pipeline".to_owned(), "  ATTACH shader".into()];
    for (id, value) in &launch.spec_constants {
        // Amber specializes nothing but 32-bit values.
        let bits = (value.scalar.bits() == 32).then_some(value.bits)?;
        lines[1] += &format!(" SPECIALIZE {id} AS uint32 {bits}");
    }
    if module.needs_full_subgroups() {
        let size = launch
            .requires
            .subgroup_size
            .map(|size| format!("    REQUIRED_SIZE {size}\n"))
            .unwrap_or_default();
        lines.push(format!("  SUBGROUP shader\n    FULLY_POPULATED on\n{size}  END"));
    }
    for group in &module
        .places
        .iter()
        .enumerate()
        .chunk_by(|(_, place)| (place.slot.set, place.slot.binding, place.kind))
    {
        let ((set, binding, kind), names) =
            (group.0, group.1.map(|(at, _)| format!("arg{at}")).collect_vec());
        let keyword = if names.len() > 1 { "BUFFER_ARRAY" } else { "BUFFER" };
        let kind = if kind == BindingKind::UniformBuffer { "uniform" } else { "storage" };
        lines.push(format!(
            "  BIND {keyword} {} AS {kind} DESCRIPTOR_SET {set} BINDING {binding}",
            names.join(" ")
        ));
    }
    lines.extend((!launch.push_constants.is_empty()).then(|| "  BIND BUFFER pushed AS push_constant".into()));
    Some(lines.join("\n") + "\nEND\n")
}

/// What Amber cannot express, such as any NaN, is checked only against the wrong value that was seen.
fn expectations(at: usize, buffer: &Buffer, mismatches: &[Mismatch]) -> Vec<String> {
    let view = integer_view(&buffer.ty);
    let mut wrong = mismatches.iter().filter(|wrong| wrong.arg == at).peekable();
    let mut checks: Vec<(usize, &str, Vec<i128>)> = Vec::new();
    for (index, &expected) in buffer.expect.iter().enumerate() {
        let Field { scalar, offset } = buffer.ty.field(index);
        let parts = |bits: u64| numbers(view, &bits.to_le_bytes()[..scalar.size()]);
        let actual = wrong.next_if(|wrong| wrong.index == index).map(|wrong| wrong.actual);
        let whole = scalar.size() == view.size();
        match (expected, bit_range(scalar, expected), checks.last_mut()) {
            (Expected::Bits(bits), _, Some((start, "EQ", values)))
                if values.len() < 8 && *start + values.len() * view.size() == offset =>
            {
                values.extend(parts(bits));
            }
            (Expected::Bits(bits), ..) => checks.push((offset, "EQ", parts(bits))),
            (_, Some((low, high)), _) if whole && scalar.is_signed() == view.is_signed() => {
                checks.extend([(offset, "GE", vec![low]), (offset, "LE", vec![high])]);
            }
            _ => checks.extend(actual.filter(|_| whole).map(|bits| (offset, "NE", parts(bits)))),
        }
    }
    let line = |(offset, comparator, values): (_, _, Vec<i128>)| {
        format!("EXPECT arg{at} IDX {offset} {comparator} {}", values.iter().format(" "))
    };
    checks.into_iter().map(line).collect()
}
