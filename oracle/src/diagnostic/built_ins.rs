//! The built-ins that a compiler has only in some version, with some extension or from some vendor.

use std::sync::LazyLock;

use regex::RegexSet;

pub struct Family {
    /// A pattern for the whole name.
    names: &'static str,
    /// How the names of the extensions that bring it begin.
    pub extensions: &'static [&'static str],
    /// There is none for a name that only looks like a built-in.
    pub advice: Option<&'static str>,
}

macro_rules! extension {
    ($names:literal, $extension:literal $(, $other:literal)*) => {
        Family {
            names: $names,
            extensions: &[$extension $(, $other)*],
            advice: Some(concat!(
                "This built-in belongs to ", $extension, $(" or ", $other,)* ", which this compiler does not offer under \
                 these options. Guard it with #ifdef ", $extension, ", and keep another way for other devices."
            )),
        }
    };
}

const fn advised(names: &'static str, extensions: &'static [&'static str], advice: &'static str) -> Family {
    Family { names, extensions, advice: Some(advice) }
}

/// The first that matches is taken.
const FAMILIES: &[Family] = &[
    advised(
        "get_(global|local)_linear_id|get_enqueued_local_size|ctz|to_(global|local|private)|get_fence\
         |work_group_(barrier|all|any|broadcast|(reduce|scan_(in|ex)clusive)_(add|min|max))\
         |atomic_(init|work_item_fence|(load|store|exchange|compare_exchange_(strong|weak)|fetch_(add|sub|or|xor|and|min|max)\
         |flag_(test_and_set|clear))(_explicit)?|u?int|u?long|float|double|flag)|memory_(order|scope)\\w*\
         |enqueue_kernel|get_default_queue|ndrange_(t|[123]D)|queue_t|(read|write)_pipe",
        &[],
        "This is a built-in of OpenCL C 2.0 and later, and drivers build 1.2 unless they are told otherwise. Pass \
         -cl-std=CL3.0 or -cl-std=CL2.0. In 3.0 a device may still lack it: test its __opencl_c_ feature macro.",
    ),
    extension!("sub_group_shuffle(_xor)?", "cl_khr_subgroup_shuffle"),
    extension!("sub_group_shuffle_(up|down)", "cl_khr_subgroup_shuffle_relative"),
    extension!("sub_group_(clustered_)?rotate", "cl_khr_subgroup_rotate"),
    extension!("sub_group_clustered_reduce_\\w+", "cl_khr_subgroup_clustered_reduce"),
    extension!("sub_group_(elect|non_uniform_(all|any|all_equal))", "cl_khr_subgroup_non_uniform_vote"),
    extension!("sub_group_non_uniform_(reduce|scan)_\\w+", "cl_khr_subgroup_non_uniform_arithmetic"),
    extension!(
        "sub_group_(ballot\\w*|inverse_ballot|broadcast_first|non_uniform_broadcast)|get_sub_group_(eq|ge|gt|le|lt)_mask",
        "cl_khr_subgroup_ballot"
    ),
    advised(
        "get_(max_)?sub_group_size|get_(enqueued_)?num_sub_groups|get_sub_group_(local_)?id\
         |sub_group_(barrier|all|any|broadcast|(reduce|scan_(in|ex)clusive)_(add|min|max))",
        &["cl_khr_subgroups", "cl_intel_subgroups"],
        "This built-in needs a device with subgroups (cl_khr_subgroups, or __opencl_c_subgroups in OpenCL C 3.0), \
         and -cl-std=CL2.0 or -cl-std=CL3.0. Guard it with those macros, and use local memory on other devices.",
    ),
    extension!("dot_(acc_sat(_4x8packed_\\w+)?|4x8packed_\\w+)", "cl_khr_integer_dot_product"),
    extension!("bitfield_(insert|extract_(un)?signed)|bit_reverse", "cl_khr_extended_bit_ops"),
    extension!(
        "(convert|as)_half[0-9]*(_rt[enpz])?|(read|write)_imageh|HALF_(MAX|MIN|EPSILON)",
        "cl_khr_fp16"
    ),
    advised(
        "(float|half)32",
        &["cl_qcom_extra_vector_types"],
        "Vectors have at most 16 components, except under cl_qcom_extra_vector_types. A 32-bit float is just float.",
    ),
    extension!("amd_(bfe|bfm|msad|qsad|mqsad|sadw|sadd|(median|min|max)3)", "cl_amd_media_ops2"),
    extension!("amd_(pack|unpack[0-3]|bitalign|bytealign|lerp|sad|sad4|sadhi)", "cl_amd_media_ops"),
    extension!("intel_sub_group_(shuffle(_down|_up|_xor)?|block_(read|write)[248]?)", "cl_intel_subgroups"),
    advised(
        "(qcom|intel|arm|amd|img)_\\w+|__builtin_(amdgcn|IB|nvvm)_\\w+|__nvvm_\\w+",
        &["cl_qcom_", "cl_intel_", "cl_arm_", "cl_amd_", "cl_img_"],
        "A name of this form is one vendor's built-in. Guard it with #ifdef and the name of that vendor's \
         extension, and keep another way for other devices.",
    ),
    advised(
        "subgroup[A-Z]\\w*|gl_(Subgroup\\w+|NumSubgroups)",
        &[],
        "Subgroup built-ins need their extension, such as #extension GL_KHR_shader_subgroup_arithmetic : \
         require, and --target-env=vulkan1.1 or later.",
    ),
    advised(
        "__(funnelshift_[lr]c?|ldg|dp[24]a(_lo|_hi)?|nanosleep|(shfl(_up|_down|_xor)?|match_(any|all)|reduce_[a-z]+)_sync)",
        &[],
        "CUDA declares this built-in only from some compute capability on. Build with an -arch that has it, \
         or guard it with __CUDA_ARCH__.",
    ),
    advised(
        "__half2?|__(float2half|half2float)\\w*|__h(add|sub|mul|fma)2?|__nv_bfloat162?",
        &[],
        "CUDA declares this in cuda_fp16.h or cuda_bf16.h. Include it, and give NVRTC its folder with -I.",
    ),
    Family {
        names: "(sub_group|work_group|atomic|atom|gl|cl|CLK)_\\w+|__[a-z]\\w*",
        extensions: &[],
        advice: None,
    },
];

pub fn family_of(name: &str) -> Option<&'static Family> {
    static NAMES: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(FAMILIES.iter().map(|family| format!("(?-u)^(?:{})$", family.names)))
            .expect("the patterns are valid")
    });
    NAMES.matches(name).into_iter().next().map(|at| &FAMILIES[at])
}
