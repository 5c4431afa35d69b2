//! The facts of GLSL.

use super::options;
use crate::capabilities::SpirvVersion;
use crate::construct::Part;
use crate::facts::{Facts, Promotion, VectorTruth};
use crate::options::Standard;
use crate::{Capabilities, Feature, MatrixShape, Scalar};

pub const FACTS: Facts = Facts {
    name: "GLSL",
    key: "glsl",
    file_name: "shader.comp",
    extension: "comp",
    noun: "shader",
    api: "Vulkan",
    linking: "creating the pipeline for this shader",
    markdown: "glsl",

    launch_keys: &["groups", "spec_constants", "push_constants", "front_end", "optimisation", "spirv"],
    size_key: "groups",
    buffer_blocks: true,
    packing: None,
    audited: false,
    // A front end holds the size against its own `gl_MaxComputeWorkGroupSize`.
    max_group_size: 1024,
    // A pipeline has little fixed cost, and lavapipe's cost for each item grows with their number.
    sweep_items: 64,
    complete: Some(Feature::CompleteGlsl),
    typical,
    choose_options: options::choose,
    flags: |_| String::new(),

    parts: &[
        Part::Matrix,
        Part::OutParameter,
        Part::Coopmat,
        Part::Specialization,
        Part::CoopmatLoad,
        Part::CoopmatStore,
        Part::CoopmatMulAdd,
        Part::CoopmatElementWise,
        Part::CoopmatScaling,
        Part::CoopmatLength,
        Part::PushConstant,
        Part::UniformBlock,
        Part::BufferReference,
        Part::Image,
        Part::ImageParameter,
        Part::RowMajor,
        Part::AtomicResult,
        Part::Exchange,
        Part::CompareExchange,
        Part::SpecializedGroupSize,
    ],
    type_name,
    widths: &[2, 3, 4],
    condition: Scalar::Bool,
    vector_truth: VectorTruth::Bool,
    indexes_vectors: true,
    initialiser_lists: false,
    switches_on_any_integer: false,
    // What a very long loop does in Vulkan depends on the platform.
    max_rounds: Some(10_000),
    generic_pointers_since: Standard::Unstated,

    promotion: Promotion::None,
    signed_overflow_wraps: true,
    negative_remainders: false,
    masks_shift_counts: false,
    conversion: "$R($0)",

    float_rules: options::float_rules,
    needs_precise: true,
    finite_floats: true,
    float_tables: true,
    saturating_conversions: false,

    full_subgroups: true,
    subgroups_since: Standard::Unstated,
    bitwise_reductions: true,
    fragments: None,
};

fn type_name(scalar: Scalar, width: u8, columns: u8) -> String {
    match (width, columns) {
        (_, 2..) => format!("{}{columns}x{width}", vector_stem(scalar).replace("vec", "mat")),
        (2.., _) => format!("{}{width}", vector_stem(scalar)),
        _ => scalar.glsl_name().into(),
    }
}

pub fn vector_stem(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bvec",
        Scalar::I8 => "i8vec",
        Scalar::U8 => "u8vec",
        Scalar::I16 => "i16vec",
        Scalar::U16 => "u16vec",
        Scalar::I32 => "ivec",
        Scalar::U32 => "uvec",
        Scalar::I64 => "i64vec",
        Scalar::U64 => "u64vec",
        Scalar::F16 => "f16vec",
        Scalar::F32 => "vec",
        Scalar::F64 => "dvec",
    }
}

fn typical() -> Capabilities {
    use Feature::*;
    use Scalar::*;
    let types = [Int8, Int16, Int64, Half, Double];
    let subgroups = [SubgroupBasic, SubgroupVote, SubgroupArithmetic, SubgroupBallot, SubgroupShuffle];
    Capabilities {
        features: [&types[..], &subgroups, &[CompleteGlsl, ScalarBlockLayout, CooperativeMatrix]]
            .concat()
            .into_iter()
            .collect(),
        max_group_size: 128,
        local_memory: 16 << 10,
        max_buffers: 16,
        subgroup_size: Some(8),
        spirv: Some(SpirvVersion::V1_6),
        matrix_shapes: [(F16, F16), (F16, F32), (U8, U32), (I8, I32)]
            .map(|(a, c)| MatrixShape { m: 8, n: 8, k: 8, a, b: a, c, result: c, saturating: false })
            .into(),
    }
}
