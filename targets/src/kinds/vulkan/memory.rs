//! Buffers that the host fills and reads.

use ash::{Device, vk};

use super::device::Objects;
use super::failure::{Failure, Named};

/// A buffer, with where the host sees it.
pub(super) struct Mapped {
    pub buffer: vk::Buffer,
    pub start: *mut u8,
    pub len: usize,
}

pub(super) fn upload(
    objects: &mut Objects,
    bytes: &[u8],
    usage: vk::BufferUsageFlags,
) -> Result<Mapped, Failure> {
    let device = &objects.device.raw;

    let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
    // SAFETY: `bytes` is not empty. The memory is of a type and size that the buffer accepts, and its
    // mapping is at least as long as `bytes`.
    unsafe {
        let buffer =
            objects.own(device.create_buffer(&info, None).named("vkCreateBuffer")?, Device::destroy_buffer);
        let needs = device.get_buffer_memory_requirements(buffer);
        let ty = host_memory(&objects.device.memory, needs.memory_type_bits);
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(ty);
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) {
            info = info.push_next(&mut addressed);
        }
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
