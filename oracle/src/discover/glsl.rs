//! Where GLSL front ends, the SPIR-V validator and Vulkan drivers may be.

use std::path::Path;

use super::{Candidate, Places};
use crate::target::Spec;

pub fn candidates(_places: &Places) -> Vec<Candidate> {
    Vec::new()
}

pub fn validator(_places: &Places) -> Option<Spec> {
    None
}

/// A Vulkan driver that `targets.toml` names by its manifest.
pub fn declared_icd(_manifest: &Path) -> Result<Spec, String> {
    Err("Vulkan drivers cannot be declared".into())
}

/// A front end that `targets.toml` names by its command.
pub fn declared_front_end(_program: &Path, _args: &[String]) -> Result<Spec, String> {
    Err("front ends cannot be declared".into())
}
