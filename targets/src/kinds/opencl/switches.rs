//! The documented variables of the CPU drivers that change the code they make.

use std::arch::is_x86_feature_detected;

use crate::switch::Switch;

pub fn of(family: &str, version: &str) -> Vec<Switch> {
    match family {
        "pocl" => {
            let has_cbs = version.split('.').next().and_then(|major| major.parse::<u32>().ok()) >= Some(4);
            let methods: &[&str] = if has_cbs { &["loops", "cbs"] } else { &["loops"] };
            vec![Switch::variable("POCL_WORK_GROUP_METHOD", methods)]
        }
        "intel-cpu" => {
            // It runs what it compiles, so it may only be told of less than the processor has.
            let processors = [
                ("corei7", is_x86_feature_detected!("sse4.2")),
                ("corei7-avx", is_x86_feature_detected!("avx")),
                ("core-avx2", is_x86_feature_detected!("avx2")),
                ("skx", is_x86_feature_detected!("avx512vl")),
            ];
            let here: Vec<_> =
                processors.into_iter().filter_map(|(name, is_here)| is_here.then_some(name)).collect();
            vec![
                Switch::variable("CL_CONFIG_CPU_TARGET_ARCH", &here),
                Switch::variable("CL_CONFIG_CPU_VECTORIZER_MODE", &["1", "4", "8", "16"]),
            ]
        }
        "rusticl" => vec![Switch::variable("LP_NATIVE_VECTOR_WIDTH", &["128"])],
        _ => Vec::new(),
    }
}
