//! Where GLSL front ends and Vulkan drivers may be.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;

use super::places::entries;
use super::{Candidate, Places};
use crate::target::{Kind, Spec, command, front_end, vulkan};

/// Where the loader looks for manifests, and where a container is given NVIDIA's.
const ROOTS: [&str; 5] =
    ["/etc", "/usr/local/etc", "/usr/share", "/usr/local/share", "/usr/local/nvidia/share"];

/// Debian has SwiftShader only as a part of Chromium.
const SWIFTSHADER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";

/// How the manifests of Mesa's hardware drivers begin. They come in one package with lavapipe.
const NEED_A_GPU: [&str; 6] = ["intel_", "radeon_", "nouveau_", "virtio_", "asahi_", "gfxstream_"];

/// The GPU that RADV compiles for without having it.
const RADV_FAMILY: &str = "navi21";

pub fn candidates(places: &Places) -> Vec<Candidate> {
    let front_end = |name: &str, kind| Candidate::new(name, Spec::new(Kind::FrontEnd(kind, None)));
    let mut found =
        vec![front_end("shaderc", front_end::Kind::Shaderc), front_end("naga", front_end::Kind::Naga)];
    for name in ["glslangValidator", "glslc"] {
        let installed = places.prefixes.iter().map(|prefix| prefix.join("bin").join(name));
        let programs = [name.into()].into_iter().chain(installed).filter_map(command::find);
        found.extend(programs.map(|program| front_end(name, front_end::Kind::Command(program, Vec::new()))));
    }
    let has_gpu = Path::new("/dev/dri").exists();
    for manifest in manifests(places) {
        let name = manifest.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("radeon_") {
            found.push(Candidate::new(
                "radv",
                driver(&manifest, places).with_env("RADV_FORCE_FAMILY", RADV_FAMILY),
            ));
        }
        if has_gpu || !NEED_A_GPU.iter().any(|start| name.starts_with(start)) {
            found.push(Candidate::new(name, driver(&manifest, places)));
        }
    }
    found
}

fn manifests(places: &Places) -> Vec<PathBuf> {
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

fn driver(manifest: &Path, places: &Places) -> Spec {
    let spare_loader =
        places.prefixes.iter().map(|prefix| prefix.join("lib/libvulkan.so.1")).find(|path| path.exists());
    let icd = vulkan::Icd { manifest: manifest.into(), spare_loader };
    Spec { env: icd.environment(), kind: Kind::Vulkan(icd) }
}

/// A Vulkan driver that `targets.toml` names by its manifest.
pub fn declared_icd(manifest: &Path) -> Result<Spec, String> {
    let manifest = fs::canonicalize(manifest).map_err(|error| format!("{}: {error}", manifest.display()))?;
    Ok(driver(&manifest, &Places::find()))
}

/// A front end that `targets.toml` names by its command.
pub fn declared_front_end(program: &Path, args: &[String]) -> Result<Spec, String> {
    Ok(Spec::new(Kind::FrontEnd(front_end::Kind::Command(program.into(), args.into()), None)))
}
