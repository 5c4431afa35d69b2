//! The way that a case takes through targets: a list of steps, each taking what the one before gives.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use warpsmith_gen::case::Optimisation;
use warpsmith_targets::kinds::front_end::{level_of, options_of};

use crate::{Api, TargetId};

/// A target with its options.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    pub target: TargetId,
    /// What it takes and gives here. A driver may take more than one form.
    pub api: Api,
    /// Its level of optimisation, and then any switches: arguments, or variables written `NAME=value`.
    #[serde(default)]
    pub options: Vec<String>,
}

/// Make one with [`Route::new`] and read it with [`Route::steps`]. The first two variants are short
/// spellings of the commonest routes, which are never spelt any other way.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// An OpenCL driver or offline compiler.
    #[serde(rename = "opencl")]
    OpenCl(TargetId),
    /// A front end, and then a Vulkan driver if there is one.
    Glsl {
        front_end: TargetId,
        optimisation: Optimisation,
        driver: Option<TargetId>,
    },
    Steps(Steps),
}

/// At least one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<Step>")]
pub struct Steps(Vec<Step>);

impl Step {
    pub fn new(target: TargetId, api: Api) -> Step {
        Step { target, api, options: Vec::new() }
    }

    pub fn with_options(self, options: Vec<String>) -> Step {
        Step { options, ..self }
    }

    /// Whether nothing can follow it.
    pub fn is_ending(&self) -> bool {
        self.api.gives().is_none()
    }
}

impl Route {
    /// # Panics
    /// If there is no step.
    pub fn new(steps: Vec<Step>) -> Route {
        let is_plain = |step: &Step, api| step.api == api && step.options.is_empty();
        match steps.as_slice() {
            [] => panic!("a route has a step"),
            [only] if is_plain(only, Api::OpenCl) => Route::OpenCl(only.target.clone()),
            [first, driver @ ..] => match level_of(&first.options).filter(|_| first.api == Api::Glsl) {
                Some(optimisation) if driver.iter().all(|step| is_plain(step, Api::Vulkan)) => Route::Glsl {
                    front_end: first.target.clone(),
                    optimisation,
                    driver: driver.first().map(|step| step.target.clone()),
                },
                _ => Route::Steps(Steps(steps)),
            },
        }
    }

    pub fn steps(&self) -> Vec<Step> {
        match self.clone() {
            Route::OpenCl(target) => vec![Step::new(target, Api::OpenCl)],
            Route::Glsl { front_end, optimisation, driver } => {
                let first = Step::new(front_end, Api::Glsl).with_options(options_of(optimisation));
                [first].into_iter().chain(driver.map(|driver| Step::new(driver, Api::Vulkan))).collect()
            }
            Route::Steps(Steps(steps)) => steps,
        }
    }

    pub fn first(&self) -> &TargetId {
        match self {
            Route::OpenCl(target) | Route::Glsl { front_end: target, .. } => target,
            Route::Steps(Steps(steps)) => &steps[0].target,
        }
    }

    /// The target at the end of the route.
    pub fn last(&self) -> &TargetId {
        match self {
            Route::OpenCl(target) => target,
            Route::Glsl { front_end, driver, .. } => driver.as_ref().unwrap_or(front_end),
            Route::Steps(Steps(steps)) => &steps[steps.len() - 1].target,
        }
    }

    /// The first target, if it gives code for another to take.
    pub fn front_end(&self) -> Option<&TargetId> {
        (!self.steps()[0].is_ending()).then(|| self.first())
    }

    /// The level of a GLSL front end. Any other first step has none.
    pub fn optimisation(&self) -> Optimisation {
        level_of(&self.steps()[0].options).unwrap_or(Optimisation::None)
    }

    pub fn step_of(&self, target: &TargetId) -> Option<Step> {
        self.steps().into_iter().rfind(|step| step.target == *target)
    }

    /// The last step, if it is a driver or anything else that gives no code.
    pub fn ending(&self) -> Option<Step> {
        self.steps().pop().filter(Step::is_ending)
    }

    /// The steps that give code, which are all but the [ending](Route::ending).
    pub fn compilers(&self) -> Option<Route> {
        let steps = self.steps().into_iter().filter(|step| !step.is_ending()).collect_vec();
        (!steps.is_empty()).then(|| Route::new(steps))
    }

    /// The route as far as a target, or all of it if the target is not on it.
    pub fn up_to(&self, target: &TargetId) -> Route {
        let mut steps = self.steps();
        steps.truncate(steps.iter().rposition(|step| step.target == *target).map_or(usize::MAX, |at| at + 1));
        Route::new(steps)
    }

    /// The same compilers before another ending.
    pub fn ending_in(&self, ending: Step) -> Route {
        Route::new(self.steps().into_iter().filter(|step| !step.is_ending()).chain([ending]).collect())
    }
}

impl TryFrom<Vec<Step>> for Steps {
    type Error = &'static str;

    fn try_from(steps: Vec<Step>) -> Result<Steps, Self::Error> {
        let fits = |(before, after): (&Step, &Step)| before.api.gives() == Some(after.api.takes());
        let is_route = !steps.is_empty() && steps.iter().tuple_windows().all(fits);
        is_route
            .then_some(Steps(steps))
            .ok_or("a route is one or more steps, each taking what the one before gives")
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&[self.target.as_str()].into_iter().chain(self.options.iter().map(String::as_str)).join(" "))
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.steps().iter().join(" + "))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Form;

    #[test]
    fn released_routes_keep_their_stored_form_and_others_are_lists() {
        let step = |id: &str, api| Step::new(TargetId::new(id), api);
        let front_end = step("f", Api::Glsl).with_options(vec!["-O".into()]);
        let (middle, driver) = (step("m", Api::new(Form::Spirv, Some(Form::Spirv))), step("d", Api::Vulkan));
        let short = Route::new(vec![front_end.clone(), driver.clone()]);
        assert_eq!(
            json!(short),
            json!({"glsl": {"front_end": "f", "optimisation": "performance", "driver": "d"}})
        );
        assert_eq!(json!(Route::new(vec![step("p", Api::OpenCl)])), json!({"opencl": "p"}));

        let long = Route::new(vec![front_end, middle, driver]);
        assert_eq!(long.to_string(), "f -O + m + d");
        assert_eq!(serde_json::from_value::<Route>(json!(long)).unwrap(), long);
        assert_eq!(long.up_to(&TargetId::new("f")), short.compilers().unwrap());
        assert!(serde_json::from_value::<Route>(json!({"steps": []})).is_err());
    }
}
