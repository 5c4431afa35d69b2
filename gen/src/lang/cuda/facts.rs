//! The facts of CUDA C.

use super::{fragments, options, vectors, warp};
use crate::construct::Part;
use crate::facts::{Facts, Promotion, VectorTruth};
use crate::options::{Packing, Standard};
use crate::{Capabilities, Feature, Scalar};

pub const FACTS: Facts = Facts {
    name: "CUDA C",
    key: "cuda",
    file_name: "kernel.cu",
    extension: "cu",
    noun: "kernel",
    api: "CUDA",
    linking: "loading this kernel, after a successful build",
    markdown: "cuda",

    launch_keys: &["entry", "global", "local"],
    size_key: "global",
    buffer_blocks: false,
    packing: Some(Packing::Cuda),
    audited: false,
    max_group_size: 1024,
    sweep_items: 256,
    complete: None,
    typical,
    choose_options: options::choose,
    flags: options::flags,

    // A union does not pun in C++.
    parts: &[
        Part::Goto,
        Part::VectorStore,
        Part::VectorLoad,
        Part::PointerCast,
        Part::Pointer,
        Part::Volatile,
        Part::GenericMemory,
        Part::Coopmat,
        Part::CoopmatLoad,
        Part::CoopmatStore,
        Part::CoopmatMulAdd,
        Part::CoopmatElementWise,
        Part::CoopmatScaling,
        Part::CoopmatLength,
        Part::ByValue,
        Part::AlignedStruct,
        Part::AtomicResult,
        Part::Exchange,
        Part::CompareExchange,
    ],
    type_name: |scalar, width, _| vectors::type_name(scalar, width),
    widths: &[2, 3, 4],
    condition: Scalar::I32,
    vector_truth: VectorTruth::One,
    indexes_vectors: false,
    initialiser_lists: true,
    switches_on_any_integer: true,
    max_rounds: None,
    generic_pointers_since: Standard::Unstated,

    promotion: Promotion::Components,
    // C++17 [expr]p4.
    signed_overflow_wraps: false,
    negative_remainders: true,
    masks_shift_counts: false,
    conversion: "($R)$0",

    float_rules: options::float_rules,
    needs_precise: false,
    finite_floats: false,
    // Neither a `__half` nor a NaN has a constant expression.
    float_tables: false,
    saturating_conversions: true,

    full_subgroups: true,
    subgroups_since: Standard::Unstated,
    bitwise_reductions: true,
    fragments: Some(fragments::RULES),
};

fn typical() -> Capabilities {
    use Feature::*;
    let types = [Int8, Int16, Int64, Half, Double];
    let warps = [SubgroupBasic, SubgroupVote, SubgroupArithmetic, SubgroupBallot, SubgroupShuffle];
    Capabilities {
        features: types.into_iter().chain(warps).chain([GenericAddressSpace, CooperativeMatrix]).collect(),
        max_group_size: 1024,
        local_memory: 48 << 10,
        max_buffers: 120,
        subgroup_size: Some(warp::SIZE),
        spirv: None,
        matrix_shapes: fragments::shapes(),
    }
}
