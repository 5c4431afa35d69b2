//! A Vulkan driver's name and version.

use std::ffi::CStr;
use std::fs;
use std::path::{Path, PathBuf};

use ash::vk::{self, DriverId};

use super::physical::{Physical, Properties};
use crate::switch::{Bisection, Switch};
use crate::target::{Description, short_version};
use crate::{Api, command};

pub(super) fn describe(physical: &Physical, library: Option<PathBuf>) -> Description {
    let properties = &physical.properties;
    let version = version(properties);
    let runs = !is_stand_in(physical);
    let id = format!("{}-{}", family(properties), short_version(&version).unwrap_or("0".into()));
    let is_lavapipe = properties.v12.driver_id == DriverId::MESA_LLVMPIPE;
    let toggles = is_lavapipe.then(|| "GALLIVM_PERF=nopt".into()).into_iter().collect();
    Description {
        switches: is_lavapipe
            .then(|| Switch::variable("LP_NATIVE_VECTOR_WIDTH", &["128"]))
            .into_iter()
            .collect(),
        bisection: Bisection { toggles, ..Bisection::default() },
        runs,
        hardware: runs && !physical.is_cpu(),
        device: text(properties.core.device_name_as_c_str().ok()),
        version,
        device_uuid: Some(hex::encode(properties.id.device_uuid)),
        file: library,
        ..Description::new(id, Api::Vulkan, physical.capabilities())
    }
}

/// The file of the library that a manifest names, once it is loaded.
pub(super) fn library(manifest: &Path) -> Option<PathBuf> {
    let content: serde_json::Value = serde_json::from_slice(&fs::read(manifest).ok()?).ok()?;
    match content["ICD"]["library_path"].as_str()? {
        path if path.contains('/') => manifest.parent()?.join(path).canonicalize().ok(),
        // The name may be a link to a file with a longer version.
        name => command::loaded_library(name.split_inclusive(".so").next()?),
    }
}

/// Behind a shim, or told which GPU to pretend to be, a driver compiles and has nothing to run on.
fn is_stand_in(physical: &Physical) -> bool {
    let is_radv = physical.properties.v12.driver_id == DriverId::MESA_RADV;
    is_radv && std::env::var_os("RADV_FORCE_FAMILY").is_some() || !physical.is_cpu() && command::is_shimmed()
}

fn family(properties: &Properties) -> String {
    let known = match properties.v12.driver_id {
        DriverId::MESA_LLVMPIPE => "lavapipe",
        DriverId::GOOGLE_SWIFTSHADER => "swiftshader",
        DriverId::MESA_RADV => "radv",
        DriverId::INTEL_OPEN_SOURCE_MESA => "anv",
        DriverId::NVIDIA_PROPRIETARY => "nvidia-vulkan",
        DriverId::AMD_PROPRIETARY | DriverId::AMD_OPEN_SOURCE => "amd-vulkan",
        _ => {
            let name = text(properties.v12.driver_name_as_c_str().ok()).to_lowercase();
            let word = name.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty());
            return format!("{}-vulkan", word.unwrap_or("unknown"));
        }
    };
    known.into()
}

/// The driver's own words, where they hold a version. Vendors pack `driverVersion` as they please,
/// and lavapipe 22 gives it as 0.0.1.
fn version(properties: &Properties) -> String {
    let said = text(properties.v12.driver_info_as_c_str().ok());
    let packed = properties.core.driver_version;
    if short_version(&said).is_some() {
        return said;
    }
    format!("{}.{}.{}", packed >> 22, vk::api_version_minor(packed), vk::api_version_patch(packed))
}

fn text(field: Option<&CStr>) -> String {
    field.unwrap_or_default().to_string_lossy().into_owned()
}
