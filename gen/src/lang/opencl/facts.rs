//! The facts of OpenCL C.

use super::options;
use crate::construct::Part;
use crate::facts::{Facts, Promotion, VectorTruth};
use crate::options::{Options, Packing, Standard};
use crate::{Capabilities, Feature, Scalar};

pub const FACTS: Facts = Facts {
    name: "OpenCL C",
    key: "opencl",
    file_name: "kernel.cl",
    extension: "cl",
    noun: "kernel",
    api: "OpenCL",
    linking: "creating this kernel, after a successful build",
    markdown: "c",

    launch_keys: &["entry", "global", "local", "offset", "printed"],
    size_key: "global",
    buffer_blocks: false,
    packing: Some(Packing::OpenCl),
    audited: true,
    max_group_size: 8192,
    sweep_items: 256,
    complete: None,
    typical,
    choose_options: options::choose,
    flags: Options::flags,

    parts: &[
        Part::Goto,
        Part::VectorStore,
        Part::VectorLoad,
        Part::PointerCast,
        Part::Union,
        Part::Pointer,
        Part::Volatile,
        Part::GenericMemory,
        Part::ByValue,
        Part::Image,
        Part::ImageParameter,
        Part::PackedStruct,
        Part::AlignedStruct,
        Part::KernelCall,
        Part::AtomicResult,
        Part::Exchange,
        Part::CompareExchange,
        Part::AsyncCopy,
        Part::StridedCopy,
        Part::Print,
        Part::GlobalOffset,
        Part::PartialGroup,
    ],
    type_name,
    widths: &[2, 3, 4, 8, 16],
    condition: Scalar::I32,
    vector_truth: VectorTruth::AllOnes,
    indexes_vectors: false,
    initialiser_lists: true,
    switches_on_any_integer: true,
    max_rounds: None,
    generic_pointers_since: Standard::V2_0,

    promotion: Promotion::Scalars,
    // C99 6.5p5.
    signed_overflow_wraps: false,
    negative_remainders: true,
    masks_shift_counts: true,
    conversion: "convert_$R($0)",

    float_rules: options::float_rules,
    needs_precise: false,
    finite_floats: false,
    // Some floats have no literal, and `as_float` is not a constant expression.
    float_tables: false,
    saturating_conversions: true,

    full_subgroups: false,
    subgroups_since: Standard::V2_0,
    bitwise_reductions: false,
    fragments: None,
};

fn type_name(scalar: Scalar, width: u8, _columns: u8) -> String {
    if width == 1 { scalar.opencl_name().into() } else { format!("{}{width}", scalar.opencl_name()) }
}

fn typical() -> Capabilities {
    use Feature::*;
    Capabilities {
        features: [Int8, Int16, Int64, Double, FullProfile, FloatIeee].into(),
        max_group_size: 128,
        local_memory: 16 << 10,
        max_buffers: 120,
        subgroup_size: None,
        spirv: None,
        matrix_shapes: Vec::new(),
    }
}
