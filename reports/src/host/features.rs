//! The Vulkan feature behind each SPIR-V capability (Vulkan, appendix "SPIR-V Environment").

use rspirv::spirv::Capability::{self, *};

pub struct Feature {
    pub capability: Capability,
    /// Its place in the C host's `struct features`.
    pub member: &'static str,
    /// What Amber's `DEVICE_FEATURE` calls it, and the extension that Amber then needs.
    pub amber: Option<(&'static str, &'static str)>,
}

const FLOAT16_INT8: &str = "VK_KHR_shader_float16_int8";
const STORAGE_8: &str = "VK_KHR_8bit_storage";
const STORAGE_16: &str = "VK_KHR_16bit_storage";
const MEMORY_MODEL: &str = "VK_KHR_vulkan_memory_model";
const POINTERS: &str = "VK_KHR_variable_pointers";

const fn row(
    capability: Capability,
    member: &'static str,
    amber: &'static str,
    extension: &'static str,
) -> Feature {
    Feature { capability, member, amber: if amber.is_empty() { None } else { Some((amber, extension)) } }
}

#[rustfmt::skip]
pub const FEATURES: [Feature; 21] = [
    row(Float64, "core.features.shaderFloat64", "shaderFloat64", ""),
    row(Int64, "core.features.shaderInt64", "shaderInt64", ""),
    row(Int16, "core.features.shaderInt16", "shaderInt16", ""),
    row(Int64Atomics, "v12.shaderBufferInt64Atomics", "", ""),
    row(StorageBufferArrayDynamicIndexing, "core.features.shaderStorageBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing", ""),
    row(Float16, "v12.shaderFloat16", "Float16Int8Features.shaderFloat16", FLOAT16_INT8),
    row(Int8, "v12.shaderInt8", "Float16Int8Features.shaderInt8", FLOAT16_INT8),
    row(StorageBuffer8BitAccess, "v12.storageBuffer8BitAccess", "Storage8BitFeatures.storageBuffer8BitAccess", STORAGE_8),
    row(UniformAndStorageBuffer8BitAccess, "v12.uniformAndStorageBuffer8BitAccess", "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess", STORAGE_8),
    row(StoragePushConstant8, "v12.storagePushConstant8", "Storage8BitFeatures.storagePushConstant8", STORAGE_8),
    row(StorageBuffer16BitAccess, "v11.storageBuffer16BitAccess", "Storage16BitFeatures.storageBuffer16BitAccess", STORAGE_16),
    row(UniformAndStorageBuffer16BitAccess, "v11.uniformAndStorageBuffer16BitAccess", "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess", STORAGE_16),
    row(StoragePushConstant16, "v11.storagePushConstant16", "Storage16BitFeatures.storagePushConstant16", STORAGE_16),
    row(VariablePointers, "v11.variablePointers", "VariablePointerFeatures.variablePointers", POINTERS),
    row(VariablePointersStorageBuffer, "v11.variablePointersStorageBuffer", "VariablePointerFeatures.variablePointersStorageBuffer", POINTERS),
    row(VulkanMemoryModel, "v12.vulkanMemoryModel", "VulkanMemoryModelFeatures.vulkanMemoryModel", MEMORY_MODEL),
    row(VulkanMemoryModelDeviceScope, "v12.vulkanMemoryModelDeviceScope", "VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope", MEMORY_MODEL),
    row(PhysicalStorageBufferAddresses, "v12.bufferDeviceAddress", "BufferDeviceAddressFeatures.bufferDeviceAddress", "VK_KHR_buffer_device_address"),
    row(DotProduct, "v13.shaderIntegerDotProduct", "", ""),
    row(AtomicFloat32AddEXT, "atomic.shaderBufferFloat32AtomicAdd", "", ""),
    row(CooperativeMatrixKHR, "matrix.cooperativeMatrix", "CooperativeMatrixFeaturesKHR.cooperativeMatrix", "VK_KHR_cooperative_matrix"),
];
