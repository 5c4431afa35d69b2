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
    accurate,
    float_atomic_words: &["atomic_float", "atomic_double", "atomic_half"],
    subgroup_words: &["sub_group"],
    group_words: &["get_local_", "get_enqueued_local_", "get_group_id", "get_num_groups", "work_group_"],
};

/// OpenCL C 3.0, 6.15.2 and 7.4: `mad` may be fused or not, a `half_` function may be 8192 ulps off, and a
/// `native_` one has no bound. So a call that is folded need not give what one that is run gives.
fn accurate(word: &str) -> Option<&str> {
    let plain = ["native_", "half_"].into_iter().find_map(|prefix| word.strip_prefix(prefix));
    match (word, plain) {
        ("mad", _) => Some("fma"),
        ("fast_distance" | "fast_length" | "fast_normalize", _) => word.strip_prefix("fast_"),
        (_, Some("cos" | "sin" | "tan" | "sqrt" | "rsqrt" | "powr")) => plain,
        (_, Some("exp" | "exp2" | "exp10" | "log" | "log2" | "log10")) => plain,
        _ => None,
    }
}
