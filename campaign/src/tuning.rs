//! How each kind of target is best used: the size of its kernels, its share of the time, and the
//! profiles that it starts with. A description may override the first two by id prefix.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU16};

use serde::{Deserialize, Serialize};
use warpsmith_gen::Profile;
use warpsmith_oracle::{Api, TargetInfo};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tuning {
    bodies: BTreeMap<String, NonZeroU8>,
    share: BTreeMap<String, NonZeroU16>,
}

/// The share of a driver that runs kernels, which the other shares are relative to.
const FULL_SHARE: u16 = 100;

/// Bodies per kernel, and share of the time.
fn defaults(target: &TargetInfo) -> (u8, u16) {
    match target.api {
        Api::OpenCl if is_interpreter(target) => (4, 25),
        // Its compile time grows much faster than the kernel.
        Api::OpenCl if target.id.family() == "rusticl" => (5, FULL_SHARE),
        // Each kernel costs it a run of the linker.
        Api::OpenCl if target.id.family() == "pocl" => (20, FULL_SHARE),
        Api::OpenCl if target.runs => (12, FULL_SHARE),
        Api::OpenCl => (16, 25),
        Api::Vulkan if target.runs => (6, FULL_SHARE),
        Api::Vulkan => (8, 25),
        // A front end is also tried by the cases of every Vulkan driver.
        Api::Glsl => (8, 12),
        Api::Other(..) if target.runs => (12, FULL_SHARE),
        Api::Other(..) => (8, 25),
    }
}

/// How many bodies a campaign packs into a kernel for a target, unless it is told otherwise.
pub fn default_bodies(target: &TargetInfo) -> u32 {
    Tuning::default().bodies(target)
}

/// Whether running a kernel costs the target far more than compiling it.
pub(crate) fn is_interpreter(target: &TargetInfo) -> bool {
    target.id.family() == "oclgrind"
}

/// A profile's weight on a target before anything has been found. Mutants test parsers, which is
/// most of a front end and no part of a Vulkan driver.
pub(crate) fn profile_weight(api: Api, profile: Profile) -> f64 {
    match (profile, api) {
        (Profile::Mutants, Api::Glsl) => 3.0,
        (Profile::Mutants, Api::OpenCl) => 0.5,
        (Profile::Mutants, Api::Vulkan) => 0.25,
        _ => 1.0,
    }
}

impl Tuning {
    pub fn bodies(&self, target: &TargetInfo) -> u32 {
        longest_prefix(&self.bodies, target).map_or(defaults(target).0, NonZeroU8::get).into()
    }

    /// The target's claim on the time, where a driver that runs kernels has 1.
    pub fn share(&self, target: &TargetInfo) -> f64 {
        let share = longest_prefix(&self.share, target).map_or(defaults(target).1, NonZeroU16::get);
        f64::from(share) / f64::from(FULL_SHARE)
    }
}

fn longest_prefix<T: Copy>(table: &BTreeMap<String, T>, target: &TargetInfo) -> Option<T> {
    let mut rows = table.iter();
    rows.rfind(|(prefix, _)| target.id.as_str().starts_with(*prefix)).map(|(_, value)| *value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::target;

    #[test]
    fn the_longest_prefix_overrides_the_default() {
        let tuning: Tuning = toml::from_str("bodies = { pocl = 2, 'pocl-7' = 32 }\nshare.pocl = 50").unwrap();
        let bodies = ["pocl-3.1", "pocl-7.1", "rusticl-22.3"].map(|id| tuning.bodies(&target(id)));
        assert_eq!(bodies, [2, 32, 5]);
        let shares = ["pocl-3.1", "oclgrind-21.10", "rusticl-22.3"].map(|id| tuning.share(&target(id)));
        assert_eq!(shares, [0.5, 0.25, 1.0]);
    }
}
