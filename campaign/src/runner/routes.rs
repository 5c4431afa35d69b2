//! Chooses, among all the lab's routes, those that test one target.
//!
//! A case comes to the target by the shortest way. If the target gives code, the case either stops
//! there, or goes on to a driver that runs it, which is the only way to see a wrong value.

use itertools::Itertools;
use warpsmith_gen::Language;
use warpsmith_oracle::{Route, Step, TargetId, TargetInfo};

use crate::tuning::is_superseded;

/// The compilers that cost least and know most. Most cases of a target behind them go through them.
const MAIN_COMPILERS: [&str; 2] = ["shaderc", "nvrtc"];

#[derive(Debug, PartialEq)]
pub(super) struct Choice {
    pub language: Language,
    pub route: Route,
    /// Whether the other compilers on it are main ones, in their latest versions.
    pub is_main: bool,
    /// Whether it ends in a driver that runs the kernel.
    pub runs: bool,
}

/// `all` holds the lab's routes, and `targets` its targets. The choices keep the order of `all`.
pub(super) fn through(
    target: &TargetId,
    all: &[(Language, Vec<Step>)],
    targets: &[TargetInfo],
) -> Vec<Choice> {
    let info = |step: &Step| targets.iter().find(|info| info.id == step.target);
    let outdated =
        targets.iter().filter(|info| is_superseded(info, targets)).map(|info| &info.id).collect_vec();
    let runner = |steps: &[Step]| steps.last().and_then(info).filter(|info| info.runs);
    let mut choices = Vec::new();
    for &language in Language::ALL {
        let routes = all.iter().filter(|(own, _)| *own == language);
        let places = routes
            .filter_map(|(_, steps)| Some((steps.iter().position(|it| it.target == *target)?, &steps[..])));
        let nearest = places.min_set_by_key(|&(at, _)| at);
        let stopped = nearest.iter().map(|&(at, steps)| {
            // What a translator writes as source is checked only by compiling it.
            let gives_source = |step: &&Step| step.api.gives().is_some_and(|form| form.is_source());
            &steps[..steps.len().min(at + 1 + steps[at..].iter().take_while(gives_source).count())]
        });
        // A GPU is spared code that another driver can run, and an old driver's faults would be in the way.
        let running = nearest.iter().filter_map(|&(_, steps)| Some((runner(steps)?, steps)));
        let running = running
            .min_set_by_key(|(last, steps)| (last.hardware, outdated.contains(&&last.id), steps.len()));
        for steps in stopped.chain(running.into_iter().map(|(_, steps)| steps)).unique() {
            let mut others = steps.iter().filter(|step| step.target != *target && !step.is_ending());
            let is_main = others.all(|step| {
                MAIN_COMPILERS.contains(&step.target.family()) && !outdated.contains(&&step.target)
            });
            choices.push(Choice {
                language,
                route: Route::new(steps.to_vec()),
                is_main,
                runs: runner(steps).is_some(),
            });
        }
    }
    choices
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::described;

    const TARGETS: &str = "shaderc:glsl g:glsl opt:spirv-to-spirv cross:spirv-to-glsl lvp-1:vulkan:runs \
        lvp-2:vulkan:runs nvk:vulkan gpu:vulkan:hardware llvm:opencl-to-ptx as:ptx-to-cubin sim:ptx:runs \
        card:cubin:hardware";
    const ROUTES: &str = "shaderc+lvp-1 shaderc+lvp-2 shaderc+nvk shaderc+gpu g+lvp-2 g+nvk shaderc+opt+lvp-1 \
        shaderc+opt+lvp-2 shaderc+opt+nvk shaderc+opt+gpu shaderc+cross+g+lvp-2 shaderc+cross+shaderc+lvp-2 \
        llvm+sim llvm+as+card";

    /// A main route is marked with a star.
    fn chosen(target: &str) -> String {
        let targets = described(TARGETS);
        let step = |name| {
            let info = targets.iter().find(|info| info.id.as_str() == name).unwrap();
            Step::new(info.id.clone(), info.api)
        };
        let routes = ROUTES.split_whitespace().map(|route| route.split('+').map(step).collect_vec());
        let routes = routes.map(|steps| (steps[0].api.language(), steps)).collect_vec();
        let spell = |it: &Choice| it.route.steps().iter().join("+") + if it.is_main { "*" } else { "" };
        through(&TargetId::new(target), &routes, &targets).iter().map(spell).join(" ")
    }

    #[test]
    fn a_driver_is_reached_by_the_shortest_way() {
        assert_eq!(chosen("nvk"), "shaderc+nvk* g+nvk");
        assert_eq!(chosen("card"), "llvm+as+card");
    }

    #[test]
    fn a_step_that_gives_code_is_tried_alone_and_before_the_best_driver_that_runs() {
        assert_eq!(chosen("g"), "g* g+lvp-2*");
        assert_eq!(chosen("opt"), "shaderc+opt* shaderc+opt+lvp-2*");
        assert_eq!(
            chosen("cross"),
            "shaderc+cross+g shaderc+cross+shaderc* shaderc+cross+g+lvp-2 shaderc+cross+shaderc+lvp-2*"
        );
        assert_eq!(chosen("llvm"), "llvm* llvm+sim*");
        assert_eq!(chosen("as"), "llvm+as llvm+as+card");
    }
}
