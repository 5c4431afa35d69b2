//! How people's shaders are run and varied.

use crate::source::Usage;

pub const USAGE: Usage = Usage {
    other_extensions: &["glsl"],
    local: "shared",
    least_local_memory: 16 << 10,
    unoptimised: None,
    relaxing_options: &[],
    unfused: ["", ""],
    // GLSL 4.60, 4.7.2: for Vulkan these mean SPIR-V's RelaxedPrecision.
    accurate: |word| matches!(word, "lowp" | "mediump").then_some("highp"),
    float_atomic_words: &["atomic_float", "atomic_fp16"],
    subgroup_words: &["subgroup", "Subgroup", "coopMat"],
    group_words: &[],
};
