//! How people's shaders are run and varied.

use crate::source::Usage;

pub const USAGE: Usage = Usage {
    other_extensions: &["glsl"],
    local: "shared",
    least_local_memory: 16 << 10,
    unoptimised: None,
    relaxing_options: &[],
    unfused: ["", ""],
    subgroup_words: &["subgroup", "Subgroup", "coopMat"],
    group_words: &[],
};
