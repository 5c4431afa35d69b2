//! Holds a module and its launch against a device. Vulkan leaves it undefined what a driver does with
//! anything beyond what it reports, so a crash on such a module would be the lab's fault.

use ash::vk;
use rspirv::spirv::{Capability, ExecutionMode, Scope};
use warpsmith_gen::case::Arg;
use warpsmith_gen::{Launch, MatrixShape, Scalar};

use super::physical::Physical;
use crate::spirv::{self, BindingKind, BlockLayout, Interface, Matrix, MatrixUse};
use crate::target::Job;

/// How a pipeline asks for full subgroups.
#[derive(Clone, Copy)]
pub(super) enum Subgroups {
    Unasked,
    /// The device has only one size.
    Full,
    FullOf(u32),
}

pub(super) fn full_subgroups(device: &Physical, module: &Interface, launch: &Launch) -> Subgroups {
    match device.subgroup_size().filter(|_| needs_full_subgroups(module, launch)) {
        None => Subgroups::Unasked,
        Some(size) if device.can_require_subgroup_size() => Subgroups::FullOf(size),
        Some(_) => Subgroups::Full,
    }
}

fn needs_full_subgroups(module: &Interface, launch: &Launch) -> bool {
    launch.requires.subgroup_size.is_some() || !module.matrices.is_empty()
}

/// The error says what the device lacks.
pub(super) fn check(device: &Physical, module: &Interface, job: &Job) -> Result<(), String> {
    language(device, module, &job.module())?;
    let has_addresses = job.run && job.case.launch.args.iter().any(|arg| matches!(arg, Arg::Address(_)));
    need(!has_addresses || device.allows(Capability::PhysicalStorageBufferAddresses), || {
        "bufferDeviceAddress".into()
    })?;
    if let Some(unknown) = module.unknown {
        return Err(format!("{unknown} cannot be checked against the device"));
    }
    matrices(device, module)?;
    limits(&device.properties.core.limits, module)?;
    if needs_full_subgroups(module, &job.case.launch) {
        subgroups(device, module)?;
    }
    // A switch may have changed the size since the case was made.
    let wanted = job.case.launch.requires.subgroup_size.filter(|_| job.run);
    wanted.map_or(Ok(()), |size| {
        need(device.subgroup_size() == Some(size), || format!("subgroups of {size}"))
    })?;
    if job.run { launch(&device.properties.core.limits, module, job) } else { Ok(()) }
}

fn need(present: bool, what: impl FnOnce() -> String) -> Result<(), String> {
    if present { Ok(()) } else { Err(format!("lacks {}", what())) }
}

fn at_most(what: &str, wanted: u64, limit: u32) -> Result<(), String> {
    if wanted <= limit.into() { Ok(()) } else { Err(format!("allows {limit} {what}, not {wanted}")) }
}

fn language(device: &Physical, module: &Interface, words: &[u32]) -> Result<(), String> {
    let version = spirv::version(words);
    need(version <= device.spirv(), || format!("SPIR-V 1.{}", spirv::minors(version).0))?;
    for &number in &module.capabilities {
        let capability = Capability::from_u32(number).ok_or(format!("lacks capability {number}"))?;
        need(device.allows(capability), || format!("capability {capability:?}"))?;
    }
    for feature in spirv::capabilities::features(module) {
        need(device.features.has(feature), || feature.member.rsplit('.').next().unwrap_or_default().into())?;
    }
    for extension in &module.extensions {
        need(device.known.takes(extension), || extension.clone())?;
    }
    for &(mode, width) in &module.modes {
        let Some(mode) = ExecutionMode::from_u32(mode) else { continue };
        need(has_mode(device, mode, width), || format!("{mode:?} for {width} bits"))?;
    }
    let v12 = &device.features.v12;
    let subgroup_types = !module.extended_subgroup_types || v12.shader_subgroup_extended_types == vk::TRUE;
    need(subgroup_types, || "shaderSubgroupExtendedTypes".into())?;
    let layout = v12.scalar_block_layout == vk::TRUE || spirv::validate(words, BlockLayout::Standard).is_ok();
    need(layout, || "scalarBlockLayout".into())
}

fn has_mode(device: &Physical, mode: ExecutionMode, width: u32) -> bool {
    let has = &device.properties.v12;
    let by_width = match mode {
        ExecutionMode::DenormPreserve => [
            has.shader_denorm_preserve_float16,
            has.shader_denorm_preserve_float32,
            has.shader_denorm_preserve_float64,
        ],
        ExecutionMode::DenormFlushToZero => [
            has.shader_denorm_flush_to_zero_float16,
            has.shader_denorm_flush_to_zero_float32,
            has.shader_denorm_flush_to_zero_float64,
        ],
        ExecutionMode::SignedZeroInfNanPreserve => [
            has.shader_signed_zero_inf_nan_preserve_float16,
            has.shader_signed_zero_inf_nan_preserve_float32,
            has.shader_signed_zero_inf_nan_preserve_float64,
        ],
        ExecutionMode::RoundingModeRTE => [
            has.shader_rounding_mode_rte_float16,
            has.shader_rounding_mode_rte_float32,
            has.shader_rounding_mode_rte_float64,
        ],
        ExecutionMode::RoundingModeRTZ => [
            has.shader_rounding_mode_rtz_float16,
            has.shader_rounding_mode_rtz_float32,
            has.shader_rounding_mode_rtz_float64,
        ],
        _ => return true,
    };
    by_width.get(width as usize / 32) == Some(&vk::TRUE)
}

fn matrices(device: &Physical, module: &Interface) -> Result<(), String> {
    for matrix in &module.matrices {
        let Matrix { component, rows, columns, usage, scope } = *matrix;
        need(scope == Scope::Subgroup as u32, || "cooperative matrices beyond a subgroup".into())?;
        need(device.matrix_shapes.iter().any(|shape| is_part_of(matrix, shape)), || {
            format!("{rows}x{columns} cooperative matrices of {} for use {usage:?}", component.glsl_name())
        })?;
    }
    let mut products = module.products.iter();
    products.try_for_each(|shape| {
        need(device.matrix_shapes.contains(shape), || format!("the matrix product {shape}"))
    })
}

/// An integer matrix gets its signedness from each product's operands, not from its type.
fn is_part_of(matrix: &Matrix, shape: &MatrixShape) -> bool {
    let kind = |scalar: Scalar| (scalar.is_float(), scalar.bits());
    let is = |rows, columns, scalar| {
        (matrix.rows, matrix.columns, kind(matrix.component)) == (rows, columns, kind(scalar))
    };
    match matrix.usage {
        MatrixUse::A => is(shape.m, shape.k, shape.a),
        MatrixUse::B => is(shape.k, shape.n, shape.b),
        MatrixUse::Accumulator => is(shape.m, shape.n, shape.c) || is(shape.m, shape.n, shape.result),
    }
}

fn invocations(module: &Interface) -> u64 {
    module.local_size.iter().fold(1, |product, &size| product.saturating_mul(size.into()))
}

fn limits(limits: &vk::PhysicalDeviceLimits, module: &Interface) -> Result<(), String> {
    use BindingKind::*;
    need(invocations(module) > 0, || "groups of no invocations".into())?;
    at_most("invocations in a group", invocations(module), limits.max_compute_work_group_invocations)?;
    for (size, limit) in module.local_size.into_iter().zip(limits.max_compute_work_group_size) {
        at_most("invocations along one side of a group", size.into(), limit)?;
    }
    at_most("bytes of shared memory", module.shared_bytes, limits.max_compute_shared_memory_size)?;
    at_most("bytes of push constants", module.push_constant_bytes, limits.max_push_constants_size)?;
    let sets = module.bindings.last().map_or(0, |last| u64::from(last.set) + 1);
    at_most("descriptor sets", sets, limits.max_bound_descriptor_sets)?;
    let descriptors: [(&str, &[BindingKind], u32); 5] = [
        ("storage buffers", &[StorageBuffer], limits.max_per_stage_descriptor_storage_buffers),
        ("uniform buffers", &[UniformBuffer], limits.max_per_stage_descriptor_uniform_buffers),
        (
            "storage images",
            &[StorageImage, StorageTexelBuffer],
            limits.max_per_stage_descriptor_storage_images,
        ),
        ("samplers", &[Sampler, CombinedImageSampler], limits.max_per_stage_descriptor_samplers),
        (
            "sampled images",
            &[SampledImage, CombinedImageSampler, UniformTexelBuffer],
            limits.max_per_stage_descriptor_sampled_images,
        ),
    ];
    descriptors.into_iter().try_for_each(|(what, kinds, limit)| {
        let of_kind = module.bindings.iter().filter(|binding| kinds.contains(&binding.kind));
        at_most(what, of_kind.map(|binding| u64::from(binding.count)).sum(), limit)
    })
}

fn subgroups(device: &Physical, module: &Interface) -> Result<(), String> {
    let size = device.subgroup_size().ok_or("cannot promise full subgroups")?;
    let [width, ..] = module.local_size;
    if !width.is_multiple_of(size) {
        return Err(format!("has subgroups of {size}, which local_size_x = {width} does not fill"));
    }
    let limit = device.properties.v13.max_compute_workgroup_subgroups;
    at_most("subgroups in a group", invocations(module) / u64::from(size), limit)
}

fn launch(limits: &vk::PhysicalDeviceLimits, module: &Interface, job: &Job) -> Result<(), String> {
    let addresses = module.capabilities.contains(&(Capability::PhysicalStorageBufferAddresses as u32));
    let args = &job.case.launch.args;
    if addresses && !args.iter().any(|arg| matches!(arg, Arg::Address(_))) {
        return Err("the shader uses addresses, and the launch gives none".into());
    }
    let is_given =
        |at: &spirv::Binding| job.slots.iter().any(|slot| (slot.set, slot.binding) == (at.set, at.binding));
    if !module.bindings.iter().all(|binding| binding.kind.is_buffer() || is_given(binding)) {
        return Err("the shader has images or samplers that the launch does not give".into());
    }
    for side in args.iter().filter_map(Arg::image).flat_map(|(_, sides)| sides) {
        at_most("texels along one side of an image", side.into(), limits.max_image_dimension2_d)?;
    }
    for (&count, limit) in job.case.launch.groups.iter().zip(limits.max_compute_work_group_count) {
        at_most("groups along one side", count.into(), limit)?;
    }
    for (slot, arg) in job.slots.iter().zip(&job.case.launch.args) {
        let limit = match module.kind_of(*slot) {
            Some(BindingKind::UniformBuffer) => limits.max_uniform_buffer_range,
            _ => limits.max_storage_buffer_range,
        };
        at_most("bytes in a buffer", arg.buffer().map_or(0, |buffer| buffer.bytes.len() as u64), limit)?;
    }
    Ok(())
}
