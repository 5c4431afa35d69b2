//! Gives each target an id that no other has.

use itertools::Itertools;

use crate::target::{Description, slug};
use crate::{TargetId, TargetInfo};

/// Words of a device's name that do not tell one model from another.
const BRANDS: [&str; 12] =
    ["nvidia", "geforce", "tesla", "amd", "radeon", "intel", "r", "tm", "graphics", "gpu", "mesa", "series"];

/// A hardware id ends in its model. A name from `targets.toml` takes the place of driver and version.
pub fn id(description: &Description, declared: Option<&str>) -> String {
    let name = declared.unwrap_or(&description.id);
    if description.hardware { format!("{name}/{}", model(&description.device)) } else { name.into() }
}

/// The words up to the first that holds a digit: `h100` for `NVIDIA H100 80GB HBM3`.
fn model(device: &str) -> String {
    let words = slug(device);
    let words = words.split('-').filter(|word| !BRANDS.contains(word));
    let model = words.take_while_inclusive(|word| !word.contains(|c: char| c.is_ascii_digit())).join("-");
    if model.is_empty() { "gpu".into() } else { model }
}

/// Where several targets have one id, each gets its index: `/h100/0`, `/h100/1`.
pub fn number_twins(targets: Vec<&mut TargetInfo>) {
    for twins in targets.into_iter().into_group_map_by(|info| info.id.clone()).into_values() {
        if twins.len() > 1 {
            for (index, info) in twins.into_iter().enumerate() {
                info.id = TargetId::new(format!("{}/{index}", info.id));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_drops_the_brand_and_the_trimmings() {
        assert_eq!(model("NVIDIA H100 80GB HBM3"), "h100");
        assert_eq!(model("NVIDIA GeForce RTX 4090"), "rtx-4090");
        assert_eq!(model("Intel(R) Arc(TM) A770 Graphics"), "arc-a770");
        assert_eq!(model("AMD Radeon RX 6800 XT (RADV NAVI21)"), "rx-6800");
        assert_eq!(model("Intel(R) Graphics"), "gpu");
    }
}
