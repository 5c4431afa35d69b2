//! What a target offers, and what a case asks of it. A target is given only cases within its
//! capabilities, and the generator makes only such cases.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Language, Scalar};

/// Something that a target may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Feature {
    /// Like the other type features: arithmetic on the type, and buffers of it.
    Int8,
    Int16,
    Int64,
    Half,
    Double,
    /// OpenCL's full profile, with its tighter bounds, rather than the embedded one.
    FullProfile,
    /// OpenCL: `CL_FP_DENORM` in the half or single configuration. Doubles always have it.
    HalfDenormals,
    FloatDenormals,
    /// OpenCL: `CL_FP_ROUND_TO_NEAREST` and `CL_FP_INF_NAN` in the half or single configuration.
    HalfIeee,
    FloatIeee,
    /// `-cl-std=CL2.0` and `-cl-std=CL3.0`.
    OpenclC2,
    OpenclC3,
    GenericAddressSpace,
    /// `GL_KHR_shader_subgroup_*`; or `cl_khr_subgroups`, for basic, vote and arithmetic.
    SubgroupBasic,
    SubgroupVote,
    SubgroupArithmetic,
    SubgroupBallot,
    SubgroupShuffle,
    ScalarBlockLayout,
    CooperativeMatrix,
    /// The parts of GLSL 4.50 that a partial front end may leave out: `precise`, specialization
    /// constants, atomics, extended arithmetic and the comma operator.
    CompleteGlsl,
    /// Two-dimensional images that a kernel reads or writes texel by texel.
    Images,
    /// OpenCL: `printf`, with the full profile's room for its text.
    Printf,
    /// OpenCL: a launch whose global ids start above zero.
    GlobalOffset,
    /// OpenCL: a global size that the local size does not divide.
    PartialGroups,
    /// `GL_EXT_buffer_reference`.
    BufferAddresses,
    /// The execution modes `SignedZeroInfNanPreserve` and `RoundingModeRTE`, for 32-bit floats.
    FloatControls,
}

impl Feature {
    /// The feature without which a type cannot be used.
    pub const fn of(scalar: Scalar) -> Option<Feature> {
        match scalar {
            Scalar::I8 | Scalar::U8 => Some(Feature::Int8),
            Scalar::I16 | Scalar::U16 => Some(Feature::Int16),
            Scalar::I64 | Scalar::U64 => Some(Feature::Int64),
            Scalar::F16 => Some(Feature::Half),
            Scalar::F64 => Some(Feature::Double),
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => None,
        }
    }
}

/// One `VkCooperativeMatrixPropertiesKHR` of subgroup scope: A is `m` by `k`, and B is `k` by `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatrixShape {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    pub a: Scalar,
    pub b: Scalar,
    pub c: Scalar,
    pub result: Scalar,
    #[serde(default)]
    pub saturating: bool,
}

/// A SPIR-V version, each with the first Vulkan version that takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SpirvVersion {
    /// Vulkan 1.0.
    #[serde(rename = "1.0")]
    V1_0,
    /// Vulkan 1.1.
    #[serde(rename = "1.3")]
    V1_3,
    /// Vulkan 1.2.
    #[serde(rename = "1.5")]
    V1_5,
    /// Vulkan 1.3.
    #[serde(rename = "1.6")]
    V1_6,
}

/// What a target offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    pub features: BTreeSet<Feature>,
    /// The most work-items in a group.
    pub max_group_size: u32,
    /// Bytes of local (shared) memory.
    pub local_memory: u64,
    /// The most buffers that a kernel may take.
    pub max_buffers: u32,
    /// The size that the target gives every subgroup, where it promises one.
    pub subgroup_size: Option<u32>,
    /// The newest SPIR-V that the target takes or makes.
    pub spirv: Option<SpirvVersion>,
    pub matrix_shapes: Vec<MatrixShape>,
}

/// What a case asks of a target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Requirements {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub features: BTreeSet<Feature>,
    /// Every subgroup must be full, and of this size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subgroup_size: Option<u32>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub matrix_shapes: BTreeSet<MatrixShape>,
}

impl Capabilities {
    /// A well-equipped device, for generating cases with no target at hand.
    pub fn typical(language: Language) -> Capabilities {
        (language.facts().typical)()
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Whether the target takes all of a language, as a partial front end does not.
    pub fn has_all_of(&self, language: Language) -> bool {
        language.facts().complete.is_none_or(|feature| self.has(feature))
    }

    pub fn has_scalar(&self, scalar: Scalar) -> bool {
        Feature::of(scalar).is_none_or(|feature| self.has(feature))
    }

    /// What is left of a driver's capabilities behind a front end.
    pub fn behind(&self, front_end: &Capabilities) -> Capabilities {
        let mut both = self.clone();
        both.features.retain(|&feature| front_end.has(feature));
        both.spirv = self.spirv.min(front_end.spirv);
        if !both.has(Feature::CooperativeMatrix) {
            both.matrix_shapes.clear();
        }
        both
    }

    /// Names the first requirement that a driver with these capabilities does not meet.
    pub fn lacks(&self, needs: &Requirements) -> Option<String> {
        if let Some(feature) = needs.features.difference(&self.features).next() {
            return Some(format!("feature {}", serde_json::json!(feature)));
        }
        if let Some(size) = needs.subgroup_size.filter(|&size| self.subgroup_size != Some(size)) {
            return Some(format!("subgroups of {size}"));
        }
        let shape = needs.matrix_shapes.iter().find(|shape| !self.matrix_shapes.contains(shape))?;
        Some(format!("cooperative matrices of {shape}"))
    }
}

impl std::fmt::Display for MatrixShape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let MatrixShape { m, n, k, .. } = self;
        let [a, b, result] = [self.a, self.b, self.result].map(Scalar::glsl_name);
        let saturating = if self.saturating { ", saturating" } else { "" };
        write!(f, "{m}x{n}x{k} {a} by {b} to {result}{saturating}")
    }
}
