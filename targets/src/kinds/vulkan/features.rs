//! The device features that compute shaders use.

use ash::vk;
use rspirv::spirv::Capability;

use crate::spirv::capabilities::{self, Feature, Need, Structures};

/// A device's features. Those of a version or extension that it lacks stay off.
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    pub matrix: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    pub atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
}

/// Which of the structures in [`Features`] a device knows.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub version: u32,
    pub matrix: bool,
    pub atomic_float: bool,
}

/// A copy of a features structure in which all but the named fields are off.
macro_rules! only {
    ($from:expr, $ty:ident: $($field:ident)*) => {
        vk::$ty { $($field: $from.$field,)* ..Default::default() }
    };
}

impl Features {
    /// The structures that the device knows, chained for a query or for `vkCreateDevice`.
    pub fn chain(&mut self, known: Known) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
        if known.version >= vk::API_VERSION_1_2 {
            chain = chain.push_next(&mut self.v11).push_next(&mut self.v12);
        }
        if known.version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(&mut self.v13);
        }
        if known.matrix {
            chain = chain.push_next(&mut self.matrix);
        }
        if known.atomic_float {
            chain = chain.push_next(&mut self.atomic_float);
        }
        chain
    }

    /// Leaves out all that a compute shader has no use for.
    pub fn used(&self) -> Features {
        Features {
            core: only!(self.core, PhysicalDeviceFeatures: shader_int16 shader_int64 shader_float64
                shader_storage_image_extended_formats shader_storage_image_read_without_format
                shader_storage_image_write_without_format shader_uniform_buffer_array_dynamic_indexing
                shader_storage_buffer_array_dynamic_indexing),
            v11: only!(self.v11, PhysicalDeviceVulkan11Features: storage_buffer16_bit_access
                uniform_and_storage_buffer16_bit_access storage_push_constant16
                variable_pointers_storage_buffer variable_pointers),
            v12: only!(self.v12, PhysicalDeviceVulkan12Features: storage_buffer8_bit_access
                uniform_and_storage_buffer8_bit_access storage_push_constant8 shader_int8 shader_float16
                shader_buffer_int64_atomics shader_shared_int64_atomics scalar_block_layout
                uniform_buffer_standard_layout shader_subgroup_extended_types subgroup_broadcast_dynamic_id
                vulkan_memory_model vulkan_memory_model_device_scope buffer_device_address),
            v13: only!(self.v13, PhysicalDeviceVulkan13Features: subgroup_size_control compute_full_subgroups
                maintenance4 shader_zero_initialize_workgroup_memory shader_integer_dot_product),
            matrix: only!(self.matrix, PhysicalDeviceCooperativeMatrixFeaturesKHR: cooperative_matrix
                cooperative_matrix_robust_buffer_access),
            atomic_float: only!(self.atomic_float, PhysicalDeviceShaderAtomicFloatFeaturesEXT:
                shader_buffer_float32_atomics shader_buffer_float32_atomic_add
                shader_shared_float32_atomics shader_shared_float32_atomic_add),
        }
    }

    /// `robustBufferAccess`, which every device has, does not cover the loads and stores of matrices.
    pub fn with_robust_access(mut self, is_on: bool) -> Features {
        self.core.robust_buffer_access = is_on.into();
        self.matrix.cooperative_matrix_robust_buffer_access &= vk::Bool32::from(is_on);
        self
    }

    pub fn has(&self, feature: &Feature) -> bool {
        let Features { core, v11, v12, v13, matrix, atomic_float: atomic } = self;
        feature.is_in(&Structures { core, v11, v12, v13, matrix, atomic })
    }

    /// `subgroups` holds the operations that compute shaders have.
    pub fn allow(&self, capability: Capability, subgroups: vk::SubgroupFeatureFlags) -> bool {
        let mut needs = capabilities::needs(capability).peekable();
        needs.peek().is_some()
            && needs.all(|need| match need {
                // Which of the atomics is needed depends on the module.
                Need::Nothing | Need::Atomics(..) => true,
                Need::Subgroup(operations) => subgroups.contains(*operations),
                Need::Feature(feature) => self.has(feature),
            })
    }
}

impl Known {
    /// Whether the device takes a SPIR-V extension, as part of its version or of an extension.
    pub fn takes(self, extension: &str) -> bool {
        match extension.strip_prefix("SPV_").unwrap_or(extension) {
            "KHR_storage_buffer_storage_class" | "KHR_16bit_storage" | "KHR_variable_pointers" => true,
            "KHR_8bit_storage"
            | "KHR_float_controls"
            | "KHR_vulkan_memory_model"
            | "KHR_no_integer_wrap_decoration"
            | "KHR_physical_storage_buffer" => self.version >= vk::API_VERSION_1_2,
            "KHR_non_semantic_info" | "KHR_integer_dot_product" => self.version >= vk::API_VERSION_1_3,
            "KHR_cooperative_matrix" => self.matrix,
            "EXT_shader_atomic_float_add" => self.atomic_float,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn robust_access_covers_matrices_where_the_device_can() {
        let mut able = Features::default();
        able.matrix.cooperative_matrix_robust_buffer_access = vk::TRUE;
        let enabled = |device: Features, is_on| {
            let Features { core, matrix, .. } = device.used().with_robust_access(is_on);
            [core.robust_buffer_access, matrix.cooperative_matrix_robust_buffer_access]
        };
        assert_eq!([enabled(able, true), enabled(able, false)], [[1, 1], [0, 0]]);
        assert_eq!(enabled(Features::default(), true), [1, 0]);
    }
}
