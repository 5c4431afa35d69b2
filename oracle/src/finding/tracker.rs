//! Where each compiler's faults are filed.

const MESA: &str = "https://gitlab.freedesktop.org/mesa/mesa/-/issues";
const IGC: &str = "https://github.com/intel/intel-graphics-compiler/issues";
const NVIDIA: &str = "https://developer.nvidia.com/nvidia_bug/add";

/// A row also serves the families whose names go on with a dash: `llvm` serves `llvm-amdgpu`.
const TRACKERS: &[(&str, &str)] = &[
    ("pocl", "https://github.com/pocl/pocl/issues"),
    ("oclgrind", "https://github.com/jrprice/Oclgrind/issues"),
    ("intel-cpu", "https://github.com/intel/llvm/issues"),
    ("ocloc", IGC),
    ("intel-gpu", IGC),
    ("swiftshader", "https://g.co/swiftshaderbugs"),
    ("glslang", "https://github.com/KhronosGroup/glslang/issues"),
    ("spirv-opt", "https://github.com/KhronosGroup/SPIRV-Tools/issues"),
    ("spirv-cross", "https://github.com/KhronosGroup/SPIRV-Cross/issues"),
    ("naga", "https://github.com/gfx-rs/wgpu/issues"),
    ("slang", "https://github.com/shader-slang/slang/issues"),
    ("llvm", "https://github.com/llvm/llvm-project/issues"),
    ("rusticl", MESA),
    ("clover", MESA),
    ("lavapipe", MESA),
    ("radv", MESA),
    ("anv", MESA),
    ("panvk", MESA),
    ("nvk", MESA),
    ("turnip", MESA),
    ("honeykrisp", MESA),
    ("nvrtc", NVIDIA),
    ("ptxas", NVIDIA),
    ("nvidia", NVIDIA),
];

/// `None` for a declared target, for the lab's own, and for a split that several families are on one side of.
pub fn of(family: &str) -> Option<&'static str> {
    let serves =
        |name: &str| family.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    TRACKERS.iter().find(|(name, _)| serves(name) && !family.contains(',')).map(|(_, tracker)| *tracker)
}
