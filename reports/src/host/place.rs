//! Where one of a shader's args is bound.

use warpsmith_oracle::target::spirv::{BindingKind, Slot};

pub struct Place {
    pub slot: Slot,
    pub kind: BindingKind,
}

impl Place {
    pub(super) fn fields(&self) -> impl Iterator<Item = String> {
        let Slot { set, binding, element } = self.slot;
        let rare = [("set", set), ("element", element)].into_iter().filter(|&(_, value)| value > 0);
        let numbers = rare.chain([("binding", binding)]).map(|(name, value)| format!(".{name} = {value}"));
        let kind = match self.kind {
            BindingKind::StorageBuffer => "STORAGE_BUFFER",
            BindingKind::UniformBuffer => "UNIFORM_BUFFER",
            BindingKind::StorageImage => "STORAGE_IMAGE",
            BindingKind::SampledImage => "SAMPLED_IMAGE",
            BindingKind::CombinedImageSampler => "COMBINED_IMAGE_SAMPLER",
            BindingKind::Sampler => "SAMPLER",
            BindingKind::StorageTexelBuffer => "STORAGE_TEXEL_BUFFER",
            BindingKind::UniformTexelBuffer => "UNIFORM_TEXEL_BUFFER",
        };
        numbers.chain([format!("\n     .descriptor = VK_DESCRIPTOR_TYPE_{kind}")])
    }
}
