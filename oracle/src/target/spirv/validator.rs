//! The step between a front end and a driver: no driver sees a module that has not passed it.

use bstr::ByteSlice;
use warpsmith_gen::{Capabilities, Case, Language};

use super::{BlockLayout, Interface, validate};
use crate::target::{Answer, Description, Job, Refusal, Target};
use crate::{Api, Outcome, Stage};

pub(crate) struct Validator;

impl Target for Validator {
    fn describe(&self) -> Description {
        Description {
            id: "spirv-val".into(),
            api: Api::Vulkan,
            runs: false,
            hardware: false,
            device: "SPIRV-Tools".into(),
            version: crate::target::front_end::shaderc::VERSION.into(),
            device_uuid: None,
            file: None,
            capabilities: Capabilities::typical(Language::Glsl),
        }
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        enter(Stage::Validate);
        Ok(examine(&job.case, &job.spirv))
    }
}

/// Validates the module that a front end made of `case`.
pub(crate) fn examine(case: &Case, module: &[u32]) -> Answer {
    // An optimised module no longer says which extensions its source enabled.
    let may_be_scalar = ["scalar_block_layout", "include"].iter().any(|word| case.source.contains_str(word));
    let layout = if may_be_scalar { BlockLayout::Scalar } else { BlockLayout::Standard };
    // VUID-StandaloneSpirv-Scope-12243, which is newer than the validator.
    let is_forbidden = Interface::of(module, &case.launch.spec_constants).has_forbidden_scope();
    let forbidden = is_forbidden.then(|| "a cooperative matrix has a scope that Vulkan forbids".to_owned());
    let Some(complaint) = validate(module, layout).err().or(forbidden.clone()) else {
        return Answer::new(Outcome::Accepted, "");
    };
    if complaint.starts_with("Invalid capability operand") {
        return Answer::unsupported(format!("the module is newer than the validator: {complaint}"));
    }
    let log = format!("error: {complaint}\n");
    Answer {
        undefined: forbidden.into_iter().collect(),
        ..Answer::new(Outcome::InvalidSpirv { complaint }, log)
    }
}
