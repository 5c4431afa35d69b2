//! The frame of a GLSL compute shader.

use std::collections::BTreeMap;

use super::emit::Glsl;
use crate::case::Constant;
use crate::emit::buffers::{Buffer, is_arrayed};
use crate::emit::{Dialect, Writer};
use crate::ir::{Packing, Sizes, Storage};
use crate::{Launch, Scalar};

pub fn write(writer: &mut Writer, launch: &mut Launch) -> String {
    let definitions = writer.aside(|writer| {
        writer.records(|name, _, members| format!("struct {name} {{ {members}}};"));
        writer.tables();
        for (binding, buffer) in writer.buffers.list.iter().enumerate() {
            block_declaration(writer, buffer, binding);
        }
        writer.shared_variables();
        writer.functions();
        writer.define("void main()", Writer::bodies);
    });
    let head = writer.aside(|writer| {
        preamble(writer);
        launch.spec_constants = specialization(writer);
    });
    let grid = writer.program.grid;
    launch.groups = grid.groups[..grid.dimensions()].into();
    launch.spirv = writer.program.options.spirv;
    head + &definitions
}

fn preamble(writer: &mut Writer) {
    if writer.buffers.scalars.iter().any(|scalar| scalar.bits() != 32 && *scalar != Scalar::F64) {
        writer.extensions.insert("GL_EXT_shader_explicit_arithmetic_types");
    }
    writer.line("#version 450");
    if writer.extensions.contains("GL_KHR_cooperative_matrix") {
        writer.line("#pragma use_vulkan_memory_model");
    }
    for extension in std::mem::take(&mut writer.extensions) {
        writer.line(format!("#extension {extension} : require"));
    }
    let sizes = writer
        .program
        .grid
        .local
        .into_iter()
        .zip(["x", "y", "z"])
        .filter(|&(size, axis)| size > 1 || axis == "x");
    let sizes: Vec<_> = sizes.map(|(size, axis)| format!("local_size_{axis} = {size}")).collect();
    writer.line(format!("layout({}) in;", sizes.join(", ")));
}

/// Declares the specialization constants, and returns those that must be set.
fn specialization(writer: &mut Writer) -> BTreeMap<u32, Constant> {
    let (mut constants, mut derived) = (Vec::new(), Vec::new());
    for (&id, variable) in &writer.program.variables {
        if let (Storage::Specialization { default, set }, Some(ty)) =
            (&variable.storage, variable.ty.numeric())
        {
            constants.push((writer.names.variable(id).to_owned(), ty.scalar, *default, *set));
        }
    }
    for &size in &writer.sizes {
        if writer.program.options.sizes == Sizes::Defaulted {
            constants.push((format!("SIZE{size}"), Scalar::U32, size.into(), None));
        } else {
            // The default is large enough for every constant index to be in bounds.
            constants.push((
                format!("LAST{size}"),
                Scalar::U32,
                u64::from(2 * size - 1),
                Some(u64::from(size - 1)),
            ));
            derived.push(format!("const uint SIZE{size} = LAST{size} + 1u;"));
        }
    }
    let mut to_set = BTreeMap::new();
    for ((name, scalar, default, set), id) in constants.into_iter().zip(0..) {
        let default = Glsl.literal(scalar, default);
        writer.line(format!("layout(constant_id = {id}) const {} {name} = {default};", scalar.glsl_name()));
        to_set.extend(set.map(|bits| (id, Constant { scalar, bits })));
    }
    derived.into_iter().for_each(|line| writer.line(line));
    to_set
}

fn block_declaration(writer: &mut Writer, buffer: &Buffer, binding: usize) {
    let program = writer.program;
    let packing = match program.options.packing {
        Packing::Std140 => "std140",
        Packing::Scalar => {
            writer.extensions.insert("GL_EXT_scalar_block_layout");
            "scalar"
        }
        Packing::Std430 | Packing::OpenCl | Packing::Cuda => "std430",
    };
    let members = buffer.members.iter().map(|member| {
        let variable = &program[member.variable];
        let copies = if is_arrayed(program, variable.storage.scope()) {
            format!("[{}]", member.copies)
        } else {
            String::new()
        };
        format!(
            "{};",
            writer.declare(&variable.ty, "", &format!("{}{copies}", writer.names.variable(member.variable)))
        )
    });
    let members: Vec<_> = members.collect();

    let memory = match (buffer.writable, buffer.is_shared(program) && program.shapes.is_empty()) {
        (false, _) => "readonly ",
        (true, true) => "coherent ",
        (true, false) => "",
    };
    writer.line(format!(
        "layout({packing}, binding = {binding}) {memory}buffer B{binding} {{ {} }};",
        members.join(" ")
    ));
}
