//! Names an OpenCL device, and asks it what it can do.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use opencl3::Result;
use opencl3::device::{CL_DEVICE_TYPE_CPU, CL_FP_DENORM, CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST, Device};
use opencl3::platform::Platform;
use opencl3::types::cl_name_version;
use warpsmith_gen::{Capabilities, Feature};

use super::versions::Versions;
use crate::target::{Description, short_version, slug};
use crate::{Api, Form, command};

/// By the start of the platform's name: the family of its CPU devices, and of its others.
const FAMILIES: [(&str, &str, &str); 4] = [
    ("Portable Computing Language", "pocl", "pocl"),
    ("Intel", "intel-cpu", "intel-gpu"),
    ("NVIDIA", "nvidia-opencl", "nvidia-opencl"),
    ("AMD", "amd-cpu", "amd-opencl"),
];

/// However large `CL_DEVICE_MAX_PARAMETER_SIZE` is.
const MOST_ARGUMENTS: usize = 255;

pub fn device(platform: &Platform, device: &Device, file: Option<PathBuf>) -> Result<Description> {
    // Whatever does not claim to be a CPU is given the care that a GPU needs.
    let hardware = device.dev_type()? & CL_DEVICE_TYPE_CPU == 0;
    let version = device.driver_version()?.trim().to_owned();
    let family = family(&platform.name()?, hardware);
    let has_uuid = device.extensions()?.contains("cl_khr_device_uuid");
    let id = short_version(&version).map_or(family.clone(), |version| format!("{family}-{version}"));
    let capabilities = Capabilities {
        features: features(device)?,
        max_group_size: device.max_work_group_size()?.try_into().unwrap_or(u32::MAX),
        local_memory: device.local_mem_size()?,
        max_buffers: (device.max_parameter_size()? / size_of::<u64>()).min(MOST_ARGUMENTS) as u32,
        subgroup_size: None,
        spirv: None,
        matrix_shapes: Vec::new(),
    };
    let runs = !(hardware && command::is_shimmed());
    Ok(Description {
        runs,
        hardware: hardware && runs,
        also_takes: (runs && takes_modules(device)).then_some(Form::OpenClSpirv).into_iter().collect(),
        switches: if hardware { Vec::new() } else { super::switches::of(&family, &version) },
        device: device.name()?.trim().into(),
        version,
        device_uuid: has_uuid.then(|| device.uuid_khr().ok()).flatten().map(hex::encode),
        file,
        ..Description::new(id, Api::OpenCl, capabilities)
    })
}

/// By `clCreateProgramWithIL`, which a device without an answer to this query lacks.
fn takes_modules(device: &Device) -> bool {
    device.il_version().is_ok_and(|versions| versions.contains("SPIR-V"))
}

fn family(platform: &str, hardware: bool) -> String {
    match FAMILIES.iter().find(|(name, ..)| platform.starts_with(name)) {
        Some(_) if platform.contains("FPGA") => slug(platform),
        Some(&(_, cpu, other)) => if hardware { other } else { cpu }.into(),
        None => slug(platform),
    }
}

fn features(device: &Device) -> Result<BTreeSet<Feature>> {
    let extensions = device.extensions()?;
    let has = |name| extensions.split_whitespace().any(|extension| extension == name);
    let full = device.profile()? == "FULL_PROFILE";
    let (single, ieee) = (device.single_fp_config()?, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
    let half = if has("cl_khr_fp16") { device.half_fp_config().unwrap_or(0) } else { 0 };
    let versions = Versions::of(device);
    let optional = device.opencl_c_features().unwrap_or_default();
    let generic = offers(&optional, "__opencl_c_generic_address_space");
    let subgroups = has_subgroups(&extensions, &optional);
    let features = [
        (Feature::Int8, true),
        (Feature::Int16, true),
        (Feature::Int64, full || has("cles_khr_int64")),
        (Feature::Half, has("cl_khr_fp16")),
        (Feature::Double, has("cl_khr_fp64")),
        (Feature::FullProfile, full),
        (Feature::Images, device.image_support().unwrap_or(false)),
        (Feature::Printf, full),
        (Feature::GlobalOffset, true),
        // The query is new in OpenCL 3.0, before which OpenCL C 2.0 always had them.
        (Feature::PartialGroups, device.non_uniform_work_group_support().unwrap_or(versions.takes("2.0"))),
        (Feature::HalfDenormals, half & CL_FP_DENORM != 0),
        (Feature::FloatDenormals, single & CL_FP_DENORM != 0),
        (Feature::HalfIeee, half & ieee == ieee),
        (Feature::FloatIeee, single & ieee == ieee),
        (Feature::OpenclC2, versions.takes("2.0")),
        (Feature::OpenclC3, versions.takes("3.0")),
        (Feature::GenericAddressSpace, generic || versions.takes("2.0")),
        (Feature::SubgroupBasic, subgroups),
        (Feature::SubgroupVote, subgroups),
        (Feature::SubgroupArithmetic, subgroups),
        (Feature::SubgroupBallot, has("cl_khr_subgroup_ballot")),
        (Feature::SubgroupShuffle, has("cl_khr_subgroup_shuffle")),
    ];
    Ok(features.into_iter().filter_map(|(feature, present)| present.then_some(feature)).collect())
}

/// OpenCL 3.0 has subgroups as an optional feature, which promises less than the extension does.
fn has_subgroups(extensions: &str, optional: &[cl_name_version]) -> bool {
    extensions.split_whitespace().contains("cl_khr_subgroups") || offers(optional, "__opencl_c_subgroups")
}

fn offers(optional: &[cl_name_version], name: &str) -> bool {
    optional.iter().any(|feature| feature.name.split(|&byte| byte == 0).next() == Some(name.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subgroups_come_by_the_extension_or_by_the_feature() {
        let feature = |name: &str| {
            [cl_name_version {
                version: 0,
                name: std::array::from_fn(|at| name.as_bytes().get(at).copied().unwrap_or(0)),
            }]
        };
        assert!(has_subgroups("cl_khr_fp64 cl_khr_subgroups", &[]));
        assert!(has_subgroups("cl_khr_fp64", &feature("__opencl_c_subgroups")));
        assert!(!has_subgroups("cl_khr_subgroups_other", &feature("__opencl_c_subgroups_other")));
    }
}
