//! Where Vulkan drivers may be.

use std::env;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::places::{Places, entries};

/// Where the loader looks for manifests, and where a container is given NVIDIA's.
const ROOTS: [&str; 5] =
    ["/etc", "/usr/local/etc", "/usr/share", "/usr/local/share", "/usr/local/nvidia/share"];

/// Debian has SwiftShader only as a part of Chromium.
const SWIFTSHADER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";

pub(super) fn manifests(places: &Places) -> Vec<PathBuf> {
    let installed = places.prefixes.iter().map(|prefix| prefix.join("share"));
    let roots = ROOTS.into_iter().map(PathBuf::from).chain(installed);
    let listed = roots.flat_map(|root| entries(&root.join("vulkan/icd.d")));
    let lists =
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"].into_iter().filter_map(env::var_os);
    let named = lists.flat_map(|list| env::split_paths(&list).collect_vec());
    let all = listed.chain([SWIFTSHADER.into()]).chain(named).filter_map(|path| path.canonicalize().ok());
    let is_for_us = |path: &PathBuf| {
        path.extension() == Some("json".as_ref()) && !path.to_string_lossy().ends_with("86.json")
    };
    all.filter(is_for_us).unique().collect()
}

/// A loader to use if the system has none.
pub(super) fn spare_loader(places: &Places) -> Option<PathBuf> {
    places.prefixes.iter().map(|prefix| prefix.join("lib/libvulkan.so.1")).find(|path| path.exists())
}

/// Mesa's hardware drivers come in one package with lavapipe, whether or not there is a GPU.
pub(super) fn may_have_a_device(manifest: &str) -> bool {
    const NEED_A_GPU: [&str; 6] = ["intel_", "radeon_", "nouveau_", "virtio_", "asahi_", "gfxstream_"];
    Path::new("/dev/dri").exists() || !NEED_A_GPU.iter().any(|start| manifest.starts_with(start))
}
