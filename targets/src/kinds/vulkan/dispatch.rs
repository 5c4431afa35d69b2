//! Runs a pipeline once over a launch's buffers, and reads them back.

use std::slice;

use ash::{Device, vk};
use warpsmith_gen::case::Arg;

use super::device::Objects;
use super::failure::{Failure, Named};
use super::pipeline::{Pipeline, descriptor_type};
use crate::spirv::{self, Interface, Slot};
use crate::target::Job;

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

pub(super) struct Dispatch<'a> {
    buffers: Vec<(Slot, &'a [u8])>,
    push_constants: Vec<u8>,
    groups: [u32; 3],
}

/// A buffer, with where the host sees it.
struct Mapped {
    buffer: vk::Buffer,
    start: *mut u8,
    len: usize,
}

impl<'a> Dispatch<'a> {
    pub fn of(job: &'a Job) -> Dispatch<'a> {
        let launch = &job.case.launch;
        let contents = launch.args.iter().filter_map(Arg::buffer).map(|buffer| buffer.bytes.as_slice());
        Dispatch {
            buffers: job.slots.iter().copied().zip(contents).collect(),
            push_constants: spirv::push_constant_bytes(&launch.push_constants),
            groups: [0, 1, 2].map(|side| launch.groups.get(side).copied().unwrap_or(1)),
        }
    }

    /// No group runs, but every descriptor must still be valid.
    pub fn of_nothing(interface: &Interface) -> Dispatch<'a> {
        let buffers = interface.slots().map(|slot| (slot, &[0; 16][..])).collect();
        Dispatch { buffers, push_constants: Vec::new(), groups: [0; 3] }
    }

    /// Returns each buffer's contents afterwards.
    pub fn submit(
        mut self,
        objects: &mut Objects,
        pipeline: &Pipeline,
        interface: &Interface,
    ) -> Result<Vec<Vec<u8>>, Failure> {
        let mapped =
            self.buffers.iter().map(|(_, bytes)| upload(objects, bytes)).collect::<Result<Vec<_>, _>>()?;
        let sets = descriptor_sets(objects, pipeline, interface)?;
        for ((slot, _), mapped) in self.buffers.iter().zip(&mapped) {
            let Some(kind) = interface.kind_of(*slot) else { continue };
            let whole = [vk::DescriptorBufferInfo::default().buffer(mapped.buffer).range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[slot.set as usize])
                .dst_binding(slot.binding)
                .dst_array_element(slot.element)
                .descriptor_type(descriptor_type(kind))
                .buffer_info(&whole);
            // SAFETY: the set's layout has this slot, of this type, and the set is not yet in use.
            unsafe { objects.device.raw.update_descriptor_sets(&[write], &[]) };
        }
        self.push_constants.resize(pipeline.push_constant_bytes as usize, 0);
        let commands = [self.record(objects, pipeline, &sets)?];
        let (device, queue) = (&objects.device.raw, objects.device.queue);
        // SAFETY: the commands are recorded. Once the queue is idle, their barrier has made the shader's
        // writes visible in the mappings, which last as long as `objects`.
        unsafe {
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(queue, &[submit], vk::Fence::null()).named("vkQueueSubmit")?;
            device.queue_wait_idle(queue).named("vkQueueWaitIdle")?;
            Ok(mapped.iter().map(|mapped| slice::from_raw_parts(mapped.start, mapped.len).to_vec()).collect())
        }
    }

    fn record(
        &self,
        objects: &mut Objects,
        pipeline: &Pipeline,
        sets: &[vk::DescriptorSet],
    ) -> Result<vk::CommandBuffer, Failure> {
        let device = &objects.device.raw;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(objects.device.queue_family);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (shader, host) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        let [x, y, z] = self.groups;
        // SAFETY: every handle is live and of this device; the sets and the push constants match the
        // pipeline's layout, and the group counts are within the device's limits.
        unsafe {
            let pool = device.create_command_pool(&pool, None).named("vkCreateCommandPool")?;
            let pool = objects.own(pool, Device::destroy_command_pool);
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&one).named("vkAllocateCommandBuffers")?[0];
            device.begin_command_buffer(commands, &Default::default()).named("vkBeginCommandBuffer")?;
            device.cmd_bind_pipeline(commands, COMPUTE, pipeline.raw);
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, COMPUTE, pipeline.layout, 0, sets, &[]);
            }
            if !self.push_constants.is_empty() {
                device.cmd_push_constants(
                    commands,
                    pipeline.layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    &self.push_constants,
                );
            }
            device.cmd_dispatch(commands, x, y, z);
            device.cmd_pipeline_barrier(commands, shader, host, Default::default(), &[to_host], &[], &[]);
            device.end_command_buffer(commands).named("vkEndCommandBuffer")?;
            Ok(commands)
        }
    }
}

fn upload(objects: &mut Objects, bytes: &[u8]) -> Result<Mapped, Failure> {
    let device = &objects.device.raw;
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
    let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
    // SAFETY: `bytes` is not empty. The memory is of a type and size that the buffer accepts, and its
    // mapping is at least as long as `bytes`.
    unsafe {
        let buffer =
            objects.own(device.create_buffer(&info, None).named("vkCreateBuffer")?, Device::destroy_buffer);
        let needs = device.get_buffer_memory_requirements(buffer);
        let ty = host_memory(&objects.device.memory, needs.memory_type_bits);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(ty);
        let memory =
            objects.own(device.allocate_memory(&info, None).named("vkAllocateMemory")?, Device::free_memory);
        device.bind_buffer_memory(buffer, memory, 0).named("vkBindBufferMemory")?;
        let start = device
            .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())
            .named("vkMapMemory")?
            .cast::<u8>();
        start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        Ok(Mapped { buffer, start, len: bytes.len() })
    }
}

/// Vulkan promises every buffer a type that is visible and coherent. A cached one is quicker to read.
fn host_memory(memory: &vk::PhysicalDeviceMemoryProperties, allowed: u32) -> u32 {
    type Flags = vk::MemoryPropertyFlags;
    let find = |flags| {
        let mut types = (0..).zip(memory.memory_types_as_slice());
        types.find(|(at, ty)| allowed >> at & 1 == 1 && ty.property_flags.contains(flags)).map(|(at, _)| at)
    };
    let coherent = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    find(coherent | Flags::HOST_CACHED).or(find(coherent)).unwrap_or(0)
}

fn descriptor_sets(
    objects: &mut Objects,
    pipeline: &Pipeline,
    interface: &Interface,
) -> Result<Vec<vk::DescriptorSet>, Failure> {
    if pipeline.set_layouts.is_empty() {
        return Ok(Vec::new());
    }
    let device = &objects.device.raw;
    let sizes = interface
        .bindings
        .iter()
        .map(|at| vk::DescriptorPoolSize { ty: descriptor_type(at.kind), descriptor_count: at.count });
    let sizes: Vec<_> = sizes.collect();
    let info = vk::DescriptorPoolCreateInfo::default()
        .max_sets(pipeline.set_layouts.len() as u32)
        .pool_sizes(&sizes);
    // SAFETY: the pool has room for just these layouts, which are live.
    unsafe {
        let pool = device.create_descriptor_pool(&info, None).named("vkCreateDescriptorPool")?;
        let pool = objects.own(pool, Device::destroy_descriptor_pool);
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&pipeline.set_layouts);
        device.allocate_descriptor_sets(&info).named("vkAllocateDescriptorSets")
    }
}
