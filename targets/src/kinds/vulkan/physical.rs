//! What a physical device says that it has.

use std::ffi::CStr;

use ash::{Entry, Instance, ext, khr, vk};
use rspirv::spirv::Capability;
use warpsmith_gen::capabilities::SpirvVersion;
use warpsmith_gen::{Capabilities, Feature, MatrixShape, Scalar};

use super::failure::{Failure, Named};
use super::features::{Features, Known};

pub(super) struct Physical {
    /// Keeps the loader loaded. The instance lasts as long as the worker.
    _entry: Entry,
    pub instance: Instance,
    pub handle: vk::PhysicalDevice,
    pub queue_family: u32,
    pub known: Known,
    /// Those that the lab enables.
    pub features: Features,
    pub properties: Properties,
    pub matrix_shapes: Vec<MatrixShape>,
}

/// Those of a version that the device lacks stay zero.
#[derive(Default)]
pub(super) struct Properties {
    pub core: vk::PhysicalDeviceProperties,
    pub id: vk::PhysicalDeviceIDProperties<'static>,
    pub subgroup: vk::PhysicalDeviceSubgroupProperties<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Properties<'static>,
}

impl Physical {
    /// The devices of Vulkan 1.1 or later that have a compute queue.
    pub fn all(entry: &Entry) -> Result<Vec<Physical>, Failure> {
        let application =
            vk::ApplicationInfo::default().application_name(c"warpsmith").api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` is complete and outlives the call.
        let instance = unsafe { entry.create_instance(&info, None) }.named("vkCreateInstance")?;
        // SAFETY: the instance is never destroyed.
        let handles = unsafe { instance.enumerate_physical_devices() }.named("vkEnumeratePhysicalDevices")?;
        handles
            .into_iter()
            .filter_map(|handle| Physical::query(entry, &instance, handle).transpose())
            .collect()
    }

    fn query(
        entry: &Entry,
        instance: &Instance,
        handle: vk::PhysicalDevice,
    ) -> Result<Option<Physical>, Failure> {
        // SAFETY: the instance gave this handle.
        let (core, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.get_physical_device_queue_family_properties(handle),
                instance
                    .enumerate_device_extension_properties(handle)
                    .named("vkEnumerateDeviceExtensionProperties")?,
            )
        };
        let compute = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let Some(queue_family) = compute.filter(|_| core.api_version >= vk::API_VERSION_1_1) else {
            return Ok(None);
        };
        let has = |name: &CStr| extensions.iter().any(|found| found.extension_name_as_c_str() == Ok(name));
        let known = Known {
            version: core.api_version,
            matrix: has(khr::cooperative_matrix::NAME),
            atomic_float: has(ext::shader_atomic_float::NAME),
        };
        let mut physical = Physical {
            _entry: entry.clone(),
            instance: instance.clone(),
            handle,
            queue_family: queue_family as u32,
            known,
            features: Features::default(),
            properties: Properties { core, ..Properties::default() },
            matrix_shapes: Vec::new(),
        };
        physical.query_features();
        physical.query_properties();
        if physical.allows(Capability::CooperativeMatrixKHR) {
            physical.query_matrix_shapes(entry)?;
        }
        Ok(Some(physical))
    }

    fn query_features(&mut self) {
        let mut all = Features::default();
        let mut chain = all.chain(self.known);
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { self.instance.get_physical_device_features2(self.handle, &mut chain) };
        all.core = chain.features;
        self.features = all.used();
    }

    fn query_properties(&mut self) {
        let Properties { id, subgroup, v12, v13, .. } = &mut self.properties;
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(id).push_next(subgroup);
        if self.known.version >= vk::API_VERSION_1_2 {
            chain = chain.push_next(v12);
        }
        if self.known.version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(v13);
        }
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { self.instance.get_physical_device_properties2(self.handle, &mut chain) };
    }

    fn query_matrix_shapes(&mut self, entry: &Entry) -> Result<(), Failure> {
        let functions = khr::cooperative_matrix::Instance::new(entry, &self.instance);
        // SAFETY: the device has the extension.
        let reported = unsafe { functions.get_physical_device_cooperative_matrix_properties(self.handle) };
        let reported = reported.named("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR")?;
        self.matrix_shapes = reported.iter().filter_map(shape).collect();
        Ok(())
    }

    pub fn is_cpu(&self) -> bool {
        self.properties.core.device_type == vk::PhysicalDeviceType::CPU
    }

    pub fn allows(&self, capability: Capability) -> bool {
        let subgroup = &self.properties.subgroup;
        let in_compute = subgroup.supported_stages.contains(vk::ShaderStageFlags::COMPUTE);
        self.features
            .allow(capability, if in_compute { subgroup.supported_operations } else { Default::default() })
    }

    /// Whether a pipeline can ask for a subgroup size.
    pub fn can_require_subgroup_size(&self) -> bool {
        self.features.v13.subgroup_size_control == vk::TRUE
            && self.properties.v13.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE)
    }

    /// The size at which the device promises full subgroups.
    pub fn subgroup_size(&self) -> Option<u32> {
        let v13 = &self.properties.v13;
        let fixed = self.can_require_subgroup_size() || v13.min_subgroup_size == v13.max_subgroup_size;
        (fixed && self.features.v13.compute_full_subgroups == vk::TRUE)
            .then_some(self.properties.subgroup.subgroup_size)
    }

    pub fn spirv(&self) -> SpirvVersion {
        match vk::api_version_minor(self.known.version) {
            ..=1 => SpirvVersion::V1_3,
            2 => SpirvVersion::V1_5,
            _ => SpirvVersion::V1_6,
        }
    }

    pub fn capabilities(&self) -> Capabilities {
        use Capability::*;
        let needs: [(Feature, &[Capability]); 13] = [
            (Feature::Int8, &[Int8, StorageBuffer8BitAccess]),
            (Feature::Int16, &[Int16, StorageBuffer16BitAccess]),
            (Feature::Int64, &[Int64]),
            (Feature::Images, &[Shader]),
            (Feature::BufferAddresses, &[PhysicalStorageBufferAddresses]),
            (Feature::Half, &[Float16, StorageBuffer16BitAccess]),
            (Feature::Double, &[Float64]),
            (Feature::SubgroupBasic, &[GroupNonUniform]),
            (Feature::SubgroupVote, &[GroupNonUniformVote]),
            (Feature::SubgroupArithmetic, &[GroupNonUniformArithmetic]),
            (Feature::SubgroupBallot, &[GroupNonUniformBallot]),
            (Feature::SubgroupShuffle, &[GroupNonUniformShuffle]),
            (Feature::CooperativeMatrix, &[CooperativeMatrixKHR, VulkanMemoryModel]),
        ];
        let met = needs.iter().filter(|(_, needs)| needs.iter().all(|&capability| self.allows(capability)));
        let scalar_layout =
            (self.features.v12.scalar_block_layout == vk::TRUE).then_some(Feature::ScalarBlockLayout);
        let v12 = &self.properties.v12;
        // A shader sets the rounding of 32-bit floats alone.
        let has_controls = v12.shader_signed_zero_inf_nan_preserve_float32 == vk::TRUE
            && v12.shader_rounding_mode_rte_float32 == vk::TRUE
            && v12.rounding_mode_independence != vk::ShaderFloatControlsIndependence::NONE;
        let limits = &self.properties.core.limits;
        Capabilities {
            features: met
                .map(|&(feature, _)| feature)
                .chain(scalar_layout)
                .chain(has_controls.then_some(Feature::FloatControls))
                .chain([Feature::CompleteGlsl])
                .collect(),
            max_group_size: limits
                .max_compute_work_group_invocations
                .min(limits.max_compute_work_group_size[0]),
            local_memory: limits.max_compute_shared_memory_size.into(),
            max_buffers: limits.max_per_stage_descriptor_storage_buffers,
            subgroup_size: self.subgroup_size(),
            spirv: Some(self.spirv()),
            matrix_shapes: self.matrix_shapes.clone(),
        }
    }
}

/// Shapes of another scope, or of a type such as bfloat16, are left out.
fn shape(reported: &vk::CooperativeMatrixPropertiesKHR) -> Option<MatrixShape> {
    use Scalar::*;
    // In the order of `VkComponentTypeKHR`.
    const COMPONENTS: [Scalar; 11] = [F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64];
    let scalar = |ty: vk::ComponentTypeKHR| COMPONENTS.get(ty.as_raw() as usize).copied();
    let shape = MatrixShape {
        m: reported.m_size,
        n: reported.n_size,
        k: reported.k_size,
        a: scalar(reported.a_type)?,
        b: scalar(reported.b_type)?,
        c: scalar(reported.c_type)?,
        result: scalar(reported.result_type)?,
        saturating: reported.saturating_accumulation == vk::TRUE,
    };
    (reported.scope == vk::ScopeKHR::SUBGROUP).then_some(shape)
}
