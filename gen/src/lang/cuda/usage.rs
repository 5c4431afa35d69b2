//! How people's CUDA kernels are run and varied.

use crate::source::Usage;

pub const USAGE: Usage = Usage {
    other_extensions: &["cuh"],
    local: "shared",
    least_local_memory: 48 << 10,
    unoptimised: Some("-G"),
    relaxing_options: &[
        "--use_fast_math",
        "-use_fast_math",
        "--ftz=true",
        "-ftz=true",
        "--prec-div=false",
        "-prec-div=false",
        "--prec-sqrt=false",
        "-prec-sqrt=false",
        "--fmad=true",
        "-fmad=true",
    ],
    unfused: ["", "--fmad=false"],
    accurate: |_| None,
    float_atomic_words: &["float", "double", "half"],
    // A warp has 32 threads on every device.
    subgroup_words: &[],
    group_words: &["threadIdx", "blockIdx", "blockDim", "gridDim"],
};
