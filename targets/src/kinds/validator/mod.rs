//! Checks each module that a step gives: no later step sees one that has not passed.

use bstr::ByteSlice;
use warpsmith_gen::{Capabilities, Case};

use crate::kind::{Kind, Spec};
use crate::spirv::{BlockLayout, Interface, validate, validate_kernel};
use crate::target::{Answer, Description, Job, Target};
use crate::{Api, Form, Outcome, Refusal, Stage};

pub static KIND: Kind = Kind::new("validator", |_| Ok(vec![Box::new(Validator)]));

pub fn spec() -> Spec {
    Spec::new(&KIND, &())
}

/// Whether it can check artifacts of a form.
pub fn checks(form: Form) -> bool {
    form.is_spirv()
}

struct Validator;

impl Target for Validator {
    fn describe(&self) -> Description {
        Description::new("spirv-val", Api::Vulkan, Capabilities::typical(Api::Vulkan.language()))
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        enter(Stage::Validate);
        Ok(match job.form() {
            Form::OpenClSpirv => {
                validate_kernel(&job.module()).map_or_else(invalid, |()| Answer::new(Outcome::Accepted, ""))
            }
            _ => examine(&job.case, &job.module()),
        })
    }
}

/// Validates the module that a step made of `case`.
pub fn examine(case: &Case, module: &[u32]) -> Answer {
    // An optimised module no longer says which extensions its source enabled.
    let may_be_scalar = ["scalar_block_layout", "include"].iter().any(|word| case.source.contains_str(word));
    let layout = if may_be_scalar { BlockLayout::Scalar } else { BlockLayout::Standard };
    // VUID-StandaloneSpirv-Scope-12243, which is newer than the validator.
    let is_forbidden = Interface::of(module, &case.launch.spec_constants).has_forbidden_scope();
    let forbidden = is_forbidden.then(|| "a cooperative matrix has a scope that Vulkan forbids".to_owned());
    let Some(complaint) = validate(module, layout).err().or(forbidden.clone()) else {
        return Answer::new(Outcome::Accepted, "");
    };
    Answer { undefined: forbidden.into_iter().collect(), ..invalid(complaint) }
}

fn invalid(complaint: String) -> Answer {
    if complaint.starts_with("Invalid capability operand") {
        return Answer::unsupported(format!("the module is newer than the validator: {complaint}"));
    }
    let log = format!("error: {complaint}\n");
    Answer::new(Outcome::InvalidSpirv { complaint }, log)
}
