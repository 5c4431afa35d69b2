//! What is known of a target. The targets themselves are in [`warpsmith_targets`].

pub use warpsmith_targets::kinds::command::{Template, fill_placeholders};
pub use warpsmith_targets::places::drivers_folder;
pub use warpsmith_targets::switch::as_variable;
pub use warpsmith_targets::{Api, Form, Setup, TargetId, TargetInfo, spirv};

/// GLSL front ends: compilers from GLSL to SPIR-V.
pub mod front_end {
    pub use warpsmith_targets::kinds::front_end::{Dialect, arguments, spirv_version};
}

/// NVIDIA's compilers, and the PTX between them.
pub mod nvidia {
    pub use warpsmith_targets::kinds::nvidia::{Grid, architecture_in};
    pub use warpsmith_targets::kinds::nvrtc::{FAMILY as NVRTC, options};
    pub use warpsmith_targets::kinds::ptx_sim::{Executed, kernel_in, trace};
    pub use warpsmith_targets::kinds::ptxas::FAMILY as PTXAS;
}
