//! A launch's arguments and expectations as C: `args`, `fill_inputs` and `checks`.

use itertools::Itertools;
use warpsmith_gen::Scalar;
use warpsmith_gen::case::{Arg, ArgType, Buffer, Expected, Field, ImageFormat};

use super::place::Place;
use crate::text::{c_string, wrap};

/// Fewer values than this are clearer listed than filled in by a loop.
const SHORTEST_LOOP: usize = 33;

/// What messages call an arg.
pub fn arg_name(arg: &Arg, at: usize) -> String {
    arg.buffer().and_then(|buffer| buffer.name.clone()).unwrap_or_else(|| format!("arg{at}"))
}

/// `places` are a shader's descriptors, which its layout needs even where there are no args to bind.
pub fn arguments(args: &[Arg], places: &[Place]) -> String {
    let (mut arrays, mut loops, mut rows) = (String::new(), String::new(), String::new());
    for at in 0..args.len().max(places.len()) {
        let (name, mut fields) = match args.get(at) {
            Some(Arg::GlobalOffset(_)) => continue,
            Some(arg) => (arg_name(arg, at), storage(arg, &format!("arg{at}"), &mut arrays, &mut loops)),
            None => (format!("arg{at}"), Vec::new()),
        };
        fields.extend(places.get(at).into_iter().flat_map(Place::fields));
        fields.extend(args.get(at).and_then(Arg::image).map(|image| image_fields(image, at < places.len())));
        fields.insert(0, format!(".name = {}", c_string(name)));
        rows += &format!("    {{{}}},\n", fields.join(", ").replace(" \n", "\n"));
    }
    let buffers = args.iter().enumerate().filter_map(|(at, arg)| Some((at, arg.buffer()?)));
    let checks: String = buffers.flat_map(|(at, buffer)| checks(at, buffer)).collect();
    format!(
        "{arrays}\nstatic void fill_inputs(void) {{\n{loops}}}\n\n\
         static const struct arg args[] = {{\n{rows}    {{0}}}};\n\n\
         static const struct check checks[] = {{\n{checks}    {{0}}}};\n"
    )
}

fn image_fields((format, [width, height]): (ImageFormat, [u32; 2]), is_descriptor: bool) -> String {
    let bits = format.scalar.bits();
    let name = if is_descriptor {
        let channels =
            "RGBA".chars().take(format.channels.into()).map(|channel| format!("{channel}{bits}")).join("");
        format!("VK_FORMAT_{channels}_{}", format.by_kind(["UINT", "SINT", "SFLOAT"]))
    } else {
        format
            .by_kind([&format!("CL_UNSIGNED_INT{bits}"), &format!("CL_SIGNED_INT{bits}"), "CL_FLOAT"])
            .into()
    };
    format!("\n     .width = {width}, .height = {height}, .format = {name}")
}

/// Declares and fills an arg's array, and returns the fields that describe it.
fn storage(arg: &Arg, array: &str, arrays: &mut String, loops: &mut String) -> Vec<String> {
    let (kind, ty, bytes) = match arg {
        Arg::Buffer(buffer) => (None, &buffer.ty, &buffer.bytes),
        Arg::Image { buffer, .. } => (Some(".kind = IMAGE".to_owned()), &buffer.ty, &buffer.bytes),
        Arg::Address(buffer) => (Some(".kind = ADDRESS".to_owned()), &buffer.ty, &buffer.bytes),
        Arg::Printed(buffer) => (Some(".kind = PRINTED".to_owned()), &buffer.ty, &buffer.bytes),
        Arg::GlobalOffset(_) => return Vec::new(),
        Arg::Value { ty, bytes } => (Some(".kind = BY_VALUE".to_owned()), ty, bytes),
        Arg::Local { ty, len } => {
            return vec![".kind = LOCAL_MEMORY".into(), format!(".size = {}", ty.size() * len)];
        }
    };
    let scalar = match ty {
        ArgType::Vector { scalar, .. } => *scalar,
        ArgType::Struct { .. } => Scalar::U8,
    };
    let values: Vec<u64> = bytes.chunks_exact(scalar.size()).map(|chunk| scalar.read(chunk)).collect();
    let (listed, filling) = split_off_pattern(scalar, &values);
    let initialiser = if listed.is_empty() { String::new() } else { format!(" = {}", list(scalar, listed)) };
    *arrays += &format!("static {} {array}[{}]{initialiser};\n", c_type(scalar), values.len().max(1));
    if let Some(value) = filling {
        *loops += &format!(
            "    for (size_t i = {}; i < {}; i++) {array}[i] = {value};\n",
            listed.len(),
            values.len()
        );
    }
    let fields = format!(".type = {}, .data = {array}, .size = {}", type_name(scalar), bytes.len());
    kind.into_iter().chain([fields, format!(".scalars = {}", ty.scalars())]).collect()
}

/// The values to list, and an expression in `i` for the rest unless they are zeros.
fn split_off_pattern(scalar: Scalar, values: &[u64]) -> (&[u64], Option<String>) {
    let before =
        |fits: &dyn Fn(usize) -> bool| (0..values.len()).rposition(|i| !fits(i)).map_or(0, |at| at + 1);
    let last = values.last().copied().unwrap_or(0);
    let repeating = before(&|i| values[i] == last);
    let counting = before(&|i| values[i] == i as u64 & scalar.mask());
    match last {
        _ if counting < repeating && values.len() - counting >= SHORTEST_LOOP => {
            (&values[..counting], Some(format!("({})i", c_type(scalar))))
        }
        0 => (&values[..repeating], None),
        _ if values.len() - repeating >= SHORTEST_LOOP => (&values[..repeating], Some(literal(scalar, last))),
        _ => (values, None),
    }
}

/// One row for each run of scalars that adjoin and are checked in the same way.
fn checks(arg: usize, buffer: &Buffer) -> Vec<String> {
    let runs = buffer.expect.iter().copied().enumerate().chunk_by(|&(index, expected)| {
        let Field { scalar, offset } = buffer.ty.field(index);
        let nan = matches!(expected, Expected::Nan | Expected::Range { nan: true, .. });
        (scalar, offset.wrapping_sub(index * scalar.size()), std::mem::discriminant(&expected), nan)
    });
    let row = |scalar, nan, run: Vec<(usize, Expected)>| {
        let (index, count) = (run.first().filter(|(_, expected)| *expected != Expected::Any)?.0, run.len());
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for (_, expected) in run {
            match expected {
                Expected::Bits(bits) => lows.push(bits),
                Expected::Range { low, high, .. } => (lows.push(low), highs.push(high)).0,
                Expected::Any | Expected::Nan => {}
            }
        }
        let (offset, ty) = (buffer.ty.field(index).offset, type_name(scalar));
        let mut row = format!(
            "    {{.arg = {arg}, .index = {index}, .offset = {offset}, .count = {count}, .type = {ty}"
        );
        for (field, values) in
            [("low", lows), ("high", highs)].iter().filter(|(_, values)| !values.is_empty())
        {
            row += &format!(",\n     .{field} = (const {}[]){}", c_type(scalar), list(scalar, values));
        }
        Some(row + if nan { ", .nan = 1},\n" } else { "},\n" })
    };
    runs.into_iter().filter_map(|((scalar, _, _, nan), run)| row(scalar, nan, run.collect())).collect()
}

pub fn list(scalar: Scalar, values: &[u64]) -> String {
    let lines = wrap(values.iter().map(|&bits| literal(scalar, bits) + ","), 100);
    let opening = if lines.len() > 1 { "\n        " } else { "" };
    format!("{{{opening}{}}}", lines.join("\n        ").trim_end_matches(','))
}

fn literal(scalar: Scalar, bits: u64) -> String {
    match scalar.integer(bits) {
        _ if scalar.is_float() => format!("0x{bits:0digits$x}", digits = 2 * scalar.size()),
        // C has no negative literals, and no signed type holds the magnitude of this one.
        value if value == i64::MIN.into() => "INT64_MIN".into(),
        value if value > i64::MAX.into() => format!("{value}u"),
        value => value.to_string(),
    }
}

fn c_type(scalar: Scalar) -> String {
    format!("{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.bits())
}

fn type_name(scalar: Scalar) -> String {
    let letter = match scalar {
        _ if scalar.is_float() => 'F',
        _ if scalar.is_signed() => 'I',
        _ => 'U',
    };
    format!("{letter}{}", scalar.bits())
}
