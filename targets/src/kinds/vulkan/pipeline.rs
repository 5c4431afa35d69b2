//! From a module to a compute pipeline: where most drivers compile.

use std::collections::BTreeMap;
use std::ffi::CString;

use ash::{Device, vk};
use warpsmith_gen::case::Constant;

use super::device::Objects;
use super::failure::{Failure, Named};
use super::support::Subgroups;
use crate::spirv::{BindingKind, Interface};
use crate::target::Job;

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub(super) struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    /// One for each set up to the highest.
    pub set_layouts: Vec<vk::DescriptorSetLayout>,
    pub push_constant_bytes: u32,
}

impl Pipeline {
    /// The device must support the module.
    pub fn new(
        objects: &mut Objects,
        job: &Job,
        interface: &Interface,
        subgroups: Subgroups,
    ) -> Result<Pipeline, Failure> {
        let sets = interface.bindings.last().map_or(0, |last| last.set + 1);
        let set_layouts =
            (0..sets).map(|set| set_layout(objects, interface, set)).collect::<Result<Vec<_>, _>>()?;
        let push_constant_bytes = interface.push_constant_bytes.next_multiple_of(4) as u32;
        let range = (push_constant_bytes > 0)
            .then(|| vk::PushConstantRange::default().stage_flags(COMPUTE).size(push_constant_bytes));
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(range.as_slice());
        // SAFETY: the set layouts are live, and within the device's limits like the range.
        let layout = unsafe { objects.device.raw.create_pipeline_layout(&info, None) };
        let layout = objects.own(layout.named("vkCreatePipelineLayout")?, Device::destroy_pipeline_layout);
        let raw = compile(objects, job, interface, subgroups, layout)?;
        Ok(Pipeline { raw, layout, set_layouts, push_constant_bytes })
    }
}

fn set_layout(
    objects: &mut Objects,
    interface: &Interface,
    set: u32,
) -> Result<vk::DescriptorSetLayout, Failure> {
    let bindings = interface.bindings.iter().filter(|binding| binding.set == set).map(|binding| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding.binding)
            .descriptor_type(descriptor_type(binding.kind))
            .descriptor_count(binding.count)
            .stage_flags(COMPUTE)
    });
    let bindings: Vec<_> = bindings.collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings are distinct, and outlive the call.
    let layout = unsafe { objects.device.raw.create_descriptor_set_layout(&info, None) };
    Ok(objects.own(layout.named("vkCreateDescriptorSetLayout")?, Device::destroy_descriptor_set_layout))
}

fn compile(
    objects: &mut Objects,
    job: &Job,
    interface: &Interface,
    subgroups: Subgroups,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline, Failure> {
    let device = &objects.device.raw;
    // SAFETY: the module passed validation, and the device supports it.
    let module = unsafe {
        device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&job.module()), None)
    };
    let module = objects.own(module.named("vkCreateShaderModule")?, Device::destroy_shader_module);
    let (entries, data) = specialization(&job.case.launch.spec_constants);
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
    let entry = CString::new(interface.entry.as_str()).unwrap_or_default();
    let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
    let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(module).name(&entry);
    if !entries.is_empty() {
        stage = stage.specialization_info(&constants);
    }
    if let Subgroups::Full | Subgroups::FullOf(_) = subgroups {
        stage = stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
    }
    if let Subgroups::FullOf(lanes) = subgroups {
        size.required_subgroup_size = lanes;
        stage = stage.push_next(&mut size);
    }
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
    // SAFETY: the layout was made from this module, and all that `info` points to outlives the call.
    let made = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    let made = made.map_err(|(_, result)| result).named("vkCreateComputePipelines")?;
    Ok(objects.own(made[0], Device::destroy_pipeline))
}

/// Each value has eight bytes to itself, so that all are aligned.
fn specialization(constants: &BTreeMap<u32, Constant>) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
    let entries = constants.iter().zip((0..).step_by(8)).map(|((&constant_id, value), offset)| {
        vk::SpecializationMapEntry { constant_id, offset, size: value.scalar.size() }
    });
    (entries.collect(), constants.values().flat_map(|value| value.bits.to_le_bytes()).collect())
}

pub(super) fn descriptor_type(kind: BindingKind) -> vk::DescriptorType {
    match kind {
        BindingKind::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        BindingKind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        BindingKind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::CombinedImageSampler => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        BindingKind::Sampler => vk::DescriptorType::SAMPLER,
        BindingKind::StorageTexelBuffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        BindingKind::UniformTexelBuffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
    }
}
