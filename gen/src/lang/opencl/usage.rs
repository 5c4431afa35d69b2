//! How people's OpenCL C kernels are run and varied.

use crate::source::Usage;

pub const USAGE: Usage = Usage {
    other_extensions: &["opencl", "ocl", "clc"],
    local: "local",
    least_local_memory: 32 << 10,
    unoptimised: Some("-cl-opt-disable"),
    relaxing_options: &[
        "-cl-fast-relaxed-math",
        "-cl-unsafe-math-optimizations",
        "-cl-finite-math-only",
        "-cl-mad-enable",
        "-cl-no-signed-zeros",
        "-cl-denorms-are-zero",
    ],
    unfused: ["#pragma OPENCL FP_CONTRACT OFF", ""],
    subgroup_words: &["sub_group"],
    group_words: &["get_local_", "get_enqueued_local_", "get_group_id", "get_num_groups", "work_group_"],
};
