//! What a device needs for each SPIR-V capability, after the Vulkan specification's appendix "Vulkan
//! Environment for SPIR-V". The lab's driver and the programs that it writes both read this table.

use ash::vk::{self, SubgroupFeatureFlags as Subgroup};
use rspirv::spirv::Capability::{self, *};

use super::Interface;
use super::atomics::Memory;

pub enum Need {
    Nothing,
    Subgroup(Subgroup),
    Feature(Feature),
    /// Only if the module has such atomics on this memory.
    Atomics(Memory, Feature),
}

/// A member of one of Vulkan's features structures.
pub struct Feature {
    /// Its place in the C host's `struct features`.
    pub member: &'static str,
    /// What Amber's `DEVICE_FEATURE` calls it, and the extension that Amber then needs.
    pub amber: Option<(&'static str, &'static str)>,
    read: fn(&Structures) -> vk::Bool32,
}

/// The features that a device has.
pub(crate) struct Structures<'a> {
    pub core: &'a vk::PhysicalDeviceFeatures,
    pub v11: &'a vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: &'a vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: &'a vk::PhysicalDeviceVulkan13Features<'static>,
    pub matrix: &'a vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    pub atomic: &'a vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
}

impl Feature {
    pub(crate) fn is_in(&self, device: &Structures) -> bool {
        (self.read)(device) == vk::TRUE
    }
}

/// All that a capability needs. One that has no row is never given to a driver.
pub(crate) fn needs(capability: Capability) -> impl Iterator<Item = &'static Need> {
    ROWS.iter().filter(move |(those, _)| those.contains(&capability)).map(|(_, need)| need)
}

/// The features to enable for a module.
pub fn features(module: &Interface) -> impl Iterator<Item = &'static Feature> {
    ROWS.iter().filter_map(move |(those, need)| {
        let mut numbers = those.iter().map(|&capability| capability as u32);
        match need {
            Need::Feature(feature) => numbers.any(|it| module.capabilities.contains(&it)).then_some(feature),
            Need::Atomics(memory, feature) => {
                numbers.any(|it| module.atomics.contains(&(it, *memory))).then_some(feature)
            }
            Need::Nothing | Need::Subgroup(_) => None,
        }
    })
}

macro_rules! feature {
    ($memory:ident: $structure:ident.$field:ident, $member:literal) => {
        Need::Atomics(Memory::$memory, Feature { member: $member, amber: None, read: |device| device.$structure.$field })
    };
    ($structure:ident.$field:ident, $member:literal) => {
        feature!(@ $structure.$field, $member, None)
    };
    ($structure:ident.$field:ident, $member:literal, $amber:literal, $extension:expr) => {
        feature!(@ $structure.$field, $member, Some(($amber, $extension)))
    };
    (@ $structure:ident.$field:ident, $member:literal, $amber:expr) => {
        Need::Feature(Feature { member: $member, amber: $amber, read: |device| device.$structure.$field })
    };
}

const FLOAT16_INT8: &str = "VK_KHR_shader_float16_int8";
const STORAGE_8: &str = "VK_KHR_8bit_storage";
const STORAGE_16: &str = "VK_KHR_16bit_storage";
const MEMORY_MODEL: &str = "VK_KHR_vulkan_memory_model";
const POINTERS: &str = "VK_KHR_variable_pointers";

#[rustfmt::skip]
static ROWS: &[(&[Capability], Need)] = &[
    (&[Matrix, Shader, Sampled1D, Image1D, SampledBuffer, ImageBuffer, ImageQuery], Need::Nothing),
    // The driver's `support` holds each of these against the width that the module gives it.
    (&[DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE, RoundingModeRTZ], Need::Nothing),
    (&[Float64], feature!(core.shader_float64, "core.features.shaderFloat64", "shaderFloat64", "")),
    (&[Int64], feature!(core.shader_int64, "core.features.shaderInt64", "shaderInt64", "")),
    (&[Int16], feature!(core.shader_int16, "core.features.shaderInt16", "shaderInt16", "")),
    (&[Int64Atomics], feature!(Buffer: v12.shader_buffer_int64_atomics, "v12.shaderBufferInt64Atomics")),
    (&[Int64Atomics], feature!(Shared: v12.shader_shared_int64_atomics, "v12.shaderSharedInt64Atomics")),
    (&[StorageBufferArrayDynamicIndexing], feature!(core.shader_storage_buffer_array_dynamic_indexing, "core.features.shaderStorageBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing", "")),
    (&[Float16], feature!(v12.shader_float16, "v12.shaderFloat16", "Float16Int8Features.shaderFloat16", FLOAT16_INT8)),
    (&[Int8], feature!(v12.shader_int8, "v12.shaderInt8", "Float16Int8Features.shaderInt8", FLOAT16_INT8)),
    (&[StorageBuffer8BitAccess], feature!(v12.storage_buffer8_bit_access, "v12.storageBuffer8BitAccess", "Storage8BitFeatures.storageBuffer8BitAccess", STORAGE_8)),
    (&[UniformAndStorageBuffer8BitAccess], feature!(v12.uniform_and_storage_buffer8_bit_access, "v12.uniformAndStorageBuffer8BitAccess", "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess", STORAGE_8)),
    (&[StoragePushConstant8], feature!(v12.storage_push_constant8, "v12.storagePushConstant8", "Storage8BitFeatures.storagePushConstant8", STORAGE_8)),
    (&[StorageBuffer16BitAccess], feature!(v11.storage_buffer16_bit_access, "v11.storageBuffer16BitAccess", "Storage16BitFeatures.storageBuffer16BitAccess", STORAGE_16)),
    (&[UniformAndStorageBuffer16BitAccess], feature!(v11.uniform_and_storage_buffer16_bit_access, "v11.uniformAndStorageBuffer16BitAccess", "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess", STORAGE_16)),
    (&[StoragePushConstant16], feature!(v11.storage_push_constant16, "v11.storagePushConstant16", "Storage16BitFeatures.storagePushConstant16", STORAGE_16)),
    (&[VariablePointers], feature!(v11.variable_pointers, "v11.variablePointers", "VariablePointerFeatures.variablePointers", POINTERS)),
    (&[VariablePointersStorageBuffer], feature!(v11.variable_pointers_storage_buffer, "v11.variablePointersStorageBuffer", "VariablePointerFeatures.variablePointersStorageBuffer", POINTERS)),
    (&[VulkanMemoryModel], feature!(v12.vulkan_memory_model, "v12.vulkanMemoryModel", "VulkanMemoryModelFeatures.vulkanMemoryModel", MEMORY_MODEL)),
    (&[VulkanMemoryModelDeviceScope], feature!(v12.vulkan_memory_model_device_scope, "v12.vulkanMemoryModelDeviceScope", "VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope", MEMORY_MODEL)),
    (&[PhysicalStorageBufferAddresses], feature!(v12.buffer_device_address, "v12.bufferDeviceAddress", "BufferDeviceAddressFeatures.bufferDeviceAddress", "VK_KHR_buffer_device_address")),
    (&[DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked], feature!(v13.shader_integer_dot_product, "v13.shaderIntegerDotProduct")),
    (&[AtomicFloat32AddEXT], feature!(Buffer: atomic.shader_buffer_float32_atomic_add, "atomic.shaderBufferFloat32AtomicAdd")),
    (&[AtomicFloat32AddEXT], feature!(Shared: atomic.shader_shared_float32_atomic_add, "atomic.shaderSharedFloat32AtomicAdd")),
    (&[CooperativeMatrixKHR], feature!(matrix.cooperative_matrix, "matrix.cooperativeMatrix", "CooperativeMatrixFeaturesKHR.cooperativeMatrix", "VK_KHR_cooperative_matrix")),
    (&[StorageImageExtendedFormats], feature!(core.shader_storage_image_extended_formats, "core.features.shaderStorageImageExtendedFormats", "shaderStorageImageExtendedFormats", "")),
    (&[StorageImageReadWithoutFormat], feature!(core.shader_storage_image_read_without_format, "core.features.shaderStorageImageReadWithoutFormat", "shaderStorageImageReadWithoutFormat", "")),
    (&[StorageImageWriteWithoutFormat], feature!(core.shader_storage_image_write_without_format, "core.features.shaderStorageImageWriteWithoutFormat", "shaderStorageImageWriteWithoutFormat", "")),
    (&[UniformBufferArrayDynamicIndexing], feature!(core.shader_uniform_buffer_array_dynamic_indexing, "core.features.shaderUniformBufferArrayDynamicIndexing", "shaderUniformBufferArrayDynamicIndexing", "")),
    (&[GroupNonUniform], Need::Subgroup(Subgroup::BASIC)),
    (&[GroupNonUniformVote], Need::Subgroup(Subgroup::VOTE)),
    (&[GroupNonUniformArithmetic], Need::Subgroup(Subgroup::ARITHMETIC)),
    (&[GroupNonUniformBallot], Need::Subgroup(Subgroup::BALLOT)),
    (&[GroupNonUniformShuffle], Need::Subgroup(Subgroup::SHUFFLE)),
    (&[GroupNonUniformShuffleRelative], Need::Subgroup(Subgroup::SHUFFLE_RELATIVE)),
    (&[GroupNonUniformClustered], Need::Subgroup(Subgroup::CLUSTERED)),
    (&[GroupNonUniformQuad], Need::Subgroup(Subgroup::QUAD)),
];
