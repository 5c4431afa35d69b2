//! The drivers that the lab expects, and how to get each.

use super::{Found, Missing};

const INSTALL: &str = "run `warpsmith drivers install`";

/// The start of an id, and the remedy if no target's id starts so.
const KNOWN: &[(&str, &str)] = &[
    ("pocl-3", "Debian 12 has it as pocl-opencl-icd"),
    ("pocl-7", INSTALL),
    ("intel-cpu", INSTALL),
    ("rusticl", "Debian has it as mesa-opencl-icd"),
    ("oclgrind", "Debian has it as oclgrind"),
    ("ocloc", "Debian has it as intel-opencl-icd"),
    ("glslang-12", "Debian 12 has it as glslang-tools"),
    ("glslc-2023", "Debian 12 has it as glslc"),
    ("glslang-16", INSTALL),
    ("glslc-2026", INSTALL),
    ("lavapipe-22", "Debian 12 has it as mesa-vulkan-drivers"),
    ("lavapipe-26", INSTALL),
    ("swiftshader", "Debian has it in chromium-common"),
    ("radv", "Debian has it as mesa-vulkan-drivers"),
];

pub fn absent(found: &Found) -> Vec<Missing> {
    let is_here = |start: &str| found.targets.iter().any(|(info, _)| info.id.as_str().starts_with(start));
    let missing = |&(name, remedy): &(&str, &str)| Missing {
        name: name.into(),
        reason: format!("not found; {remedy}"),
    };
    KNOWN.iter().filter(|(start, _)| !is_here(start)).map(missing).collect()
}
