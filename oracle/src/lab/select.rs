//! Picks targets by the prefixes of their ids.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{Api, Error, TargetId, TargetInfo};

/// A Vulkan driver is no use without a front end, so naming no front end keeps them all.
pub fn by_prefix(targets: &[&TargetInfo], prefixes: &[String]) -> Result<BTreeSet<TargetId>, Error> {
    let named = |info: &TargetInfo, prefix: &String| info.id.as_str().starts_with(prefix.as_str());
    if let Some(prefix) = prefixes.iter().find(|prefix| !targets.iter().any(|info| named(info, prefix))) {
        return Err(if targets.is_empty() {
            Error::NoDriver
        } else {
            unknown(prefix, targets.iter().copied())
        });
    }
    let is_chosen =
        |info: &TargetInfo| prefixes.is_empty() || prefixes.iter().any(|prefix| named(info, prefix));
    let any_chosen = |api| targets.iter().any(|info| info.api == api && is_chosen(info));
    let all_front_ends = any_chosen(Api::Vulkan) && !any_chosen(Api::Glsl);
    let kept = targets.iter().filter(|info| is_chosen(info) || (all_front_ends && info.api == Api::Glsl));
    Ok(kept.map(|info| info.id.clone()).collect())
}

pub fn unknown<'a>(prefix: &str, targets: impl IntoIterator<Item = &'a TargetInfo>) -> Error {
    Error::UnknownTarget { prefix: prefix.into(), known: targets.into_iter().map(|info| &info.id).join(", ") }
}
