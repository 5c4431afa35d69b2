//! Finds routes by matching what each target gives with what the next takes.

use itertools::{Itertools, iproduct};
use sha2::{Digest, Sha256};
use warpsmith_gen::{Capabilities, Language, Scalar};
use warpsmith_targets::kinds::nvidia;
use warpsmith_targets::switch::{Bisection, Switch};
use warpsmith_targets::target::Description;

use super::Lab;
use crate::{Api, Form, Route, Step, TargetId};

impl Lab {
    /// Every way through the targets, each at each of its levels, the shortest first. A route goes on
    /// for as long as some target takes what it has made, and passes through at most one translator.
    pub fn routes(&self, language: Language) -> Vec<Route> {
        let mut found = Vec::new();
        let fits = |route: &[Step], next: &Step| self.fits(route, next);
        extend((&self.steps(), &fits), &mut vec![Form::source_in(language)], &mut Vec::new(), &mut found);
        found.into_iter().sorted_by_key(Vec::len).map(Route::new).collect()
    }

    /// Whether a step that takes the right form can also take this route's architecture and version of it.
    pub(crate) fn fits(&self, route: &[Step], next: &Step) -> bool {
        let taker = self.description(&next.target).filter(|taker| taker.generation.is_some());
        let described =
            route.iter().filter_map(|step| Some((self.description(&step.target)?, &step.options[..])));
        taker.is_none_or(|taker| nvidia::fits(&described.collect_vec(), taker))
    }

    /// Each target with each form that it takes, at each of its levels.
    pub fn steps(&self) -> Vec<Step> {
        self.targets.iter().flat_map(|info| self.steps_of(&info.id)).collect()
    }

    /// A target's steps. For each form, the least optimised comes first.
    pub fn steps_of(&self, target: &TargetId) -> Vec<Step> {
        let Some(described) = self.description(target) else { return Vec::new() };
        let step =
            |(api, level): (Api, &Vec<String>)| Step::new(target.clone(), api).with_options(level.clone());
        iproduct!(apis(described), &described.levels).map(step).collect()
    }

    /// The switches that [`Lab::vary`] draws from.
    pub fn switches(&self, target: &TargetId) -> &[Switch] {
        self.description(target).map_or(&[], |described| &described.switches)
    }

    pub(crate) fn bisection(&self, target: &TargetId) -> Bisection {
        self.description(target).map(|described| described.bisection.clone()).unwrap_or_default()
    }

    /// The route with each target's switches set at random. The same seed gives the same route.
    pub fn vary(&self, route: &Route, seed: u64) -> Route {
        let mut steps = route.steps();
        for step in &mut steps {
            let mut digest = Sha256::digest(format!("{seed} {}", step.target));
            let mut below = |bound: usize| {
                digest = Sha256::digest(digest);
                (Scalar::U64.read(&digest) % bound as u64) as usize
            };
            step.options
                .extend(self.switches(&step.target).iter().flat_map(|switch| switch.draw(&mut below)));
        }
        Route::new(steps)
    }

    /// Whether a step's target is here, and each of its options is one of that target's own.
    pub fn offers(&self, step: &Step) -> bool {
        self.description(&step.target).is_some_and(|described| {
            let switched = described.switches.iter().flat_map(Switch::words);
            let known = described.levels.iter().flatten().chain(switched).collect_vec();
            apis(described).contains(&step.api) && step.options.iter().all(|option| known.contains(&option))
        })
    }

    /// What a case may ask for on a route. A target that is not here offers no feature.
    pub fn capabilities(&self, route: &Route) -> Capabilities {
        let of = |step: &Step| match self.info(&step.target) {
            Some(info) => info.capabilities.clone(),
            None => Capabilities { features: [].into(), ..Capabilities::typical(step.api.language()) },
        };
        route
            .steps()
            .iter()
            .rev()
            .map(of)
            .reduce(|after, before| after.behind(&before))
            .expect("a route has a step")
    }
}

pub(super) fn apis(described: &Description) -> Vec<Api> {
    let others = described.also_takes.iter().map(|&form| Api::new(form, described.api.gives()));
    [described.api].into_iter().chain(others).collect()
}

/// The steps to choose from, and whether one can follow a route.
type Choices<'a> = (&'a [Step], &'a dyn Fn(&[Step], &Step) -> bool);

/// Adds to `found` every route that begins with `route`. `forms` holds the source's form and then what
/// each step gave. A translator is a step that gives a form which the route has had already.
fn extend((steps, fits): Choices, forms: &mut Vec<Form>, route: &mut Vec<Step>, found: &mut Vec<Vec<Step>>) {
    let is_translated = !forms.iter().all_unique();
    let (has, mut goes_on) = (forms[forms.len() - 1], false);
    for step in steps.iter().filter(|step| step.api.takes() == has) {
        // Behind a translator, only the way forward is open: from source, or to a form not yet had.
        let goes_back = step.api.gives().is_some_and(|form| forms.contains(&form));
        let is_translator =
            goes_back && (!is_translated || !has.is_source() || step.api.gives() == Some(has));
        if is_translator && is_translated || !fits(route, step) {
            continue;
        }
        goes_on |= !is_translator;
        route.push(step.clone());
        match step.api.gives() {
            None => found.push(route.clone()),
            Some(form) => {
                forms.push(form);
                extend((steps, fits), forms, route, found);
                forms.pop();
            }
        }
        route.pop();
    }
    if !goes_on && !route.is_empty() {
        found.push(route.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The routes from `source` through targets written `name:api`.
    fn routes(source: Form, targets: &str) -> Vec<String> {
        let step = |text: &str| {
            let (name, api) = text.split_once(':').unwrap();
            Step::new(TargetId::new(name), api.to_owned().try_into().unwrap())
        };
        let mut found = Vec::new();
        let steps = targets.split(' ').map(step).collect_vec();
        extend((&steps, &|_, _| true), &mut vec![source], &mut Vec::new(), &mut found);
        found.iter().map(|steps| steps.iter().join("")).sorted().collect()
    }

    #[test]
    fn a_route_goes_as_far_as_it_can_and_through_one_translator_at_most() {
        assert_eq!(routes(Form::Glsl, "f:glsl p:opencl"), ["f"]);
        assert_eq!(routes(Form::Glsl, "f:glsl o:spirv-to-spirv"), ["f", "fo"]);
        assert_eq!(
            routes(Form::Glsl, "f:glsl o:spirv-to-spirv n:spirv-to-spirv x:spirv-to-glsl d:vulkan"),
            ["fd", "fnd", "fod", "fxfd"]
        );
        assert_eq!(routes(Form::Cuda, "n:cuda-to-ptx a:ptx-to-cubin s:ptx"), ["na", "ns"]);
        assert_eq!(
            routes(Form::OpenCl, "p:opencl t:opencl-to-opencl l:opencl-to-ptx s:ptx"),
            ["ls", "p", "tls", "tp"]
        );
        assert!(routes(Form::Glsl, "d:vulkan").is_empty());
    }
}
