//! Warm workers beside a process for each case.

use anyhow::{Context, ensure};
use arbitrary::Unstructured;
use warpsmith_campaign::default_bodies;
use warpsmith_gen::case::Optimisation;
use warpsmith_gen::mutate::mutate_any;
use warpsmith_gen::{Case, Config, Language, Program, bytes_of_seed, corpus, generate};
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::{Attempt, Lab, LabOptions, Outcome, Route, TargetId};

use super::cost::Cost;

/// A glslc is so slow that a sample of the mutants will do.
const SAMPLE: u64 = 5;

/// The cost of the same bodies, both ways.
pub struct Packing {
    pub target: TargetId,
    pub packed: Cost,
    pub alone: Cost,
}

/// Makes `kernels` packs as a campaign does. One that the driver does not take to the end is left out.
pub fn packing(options: &LabOptions, driver: &str, kernels: u64) -> anyhow::Result<Packing> {
    let options = LabOptions { targets: vec![driver.into()], ..options.clone() };
    let (warm, cold) = (Lab::open(options.clone())?, Lab::open(LabOptions { idle_workers: 0, ..options })?);
    let target = &warm.targets()[0];
    let route = Route::OpenCl(target.id.clone());
    let capabilities = warm.capabilities(&route);
    let config = Config { bodies: default_bodies(target), ..Config::new(Language::OpenCl, capabilities) };
    let (mut packed, mut alone) = (Cost::default(), Cost::default());
    // A campaign pays for the first compile only once in a worker's life.
    warm.attempt(&route, &generate(&[], &config).lower().case)?;
    for seed in 0..kernels {
        let mut cost = Cost::default();
        let pack = cost.of_lab(|| generate(&bytes_of_seed(seed), &config));
        let case = cost.of_lab(|| pack.lower().case);
        if !matches!(judged(&warm, &route, &case, &mut cost)?.outcome, Outcome::Ran(_)) {
            continue;
        }
        packed.add(Cost { count: pack.bodies.len(), ..cost });
        for body in &pack.bodies {
            let mut single = Program { bodies: vec![body.clone()], ..pack.clone() };
            single.prune();
            let case = alone.of_lab(|| single.lower().case);
            judged(&cold, &route, &case, &mut alone)?;
            alone.count += 1;
        }
    }
    ensure!(packed.count > 0, "{} ran none of the kernels", target.id);
    Ok(Packing { target: target.id.clone(), packed, alone })
}

/// The cost of mutants of the seed shaders on the linked shaderc, and on the newest glslc.
pub fn mutants(lab: &Lab, count: u64) -> anyhow::Result<[Cost; 2]> {
    let route = |family: &str| {
        let newest = lab.targets().iter().rfind(|target| target.id.family() == family);
        let front_end = newest.with_context(|| format!("{family} is missing"))?.id.clone();
        anyhow::Ok(Route::Glsl { front_end, optimisation: Optimisation::None, driver: None })
    };
    let routes = [(route("shaderc")?, 1), (route("glslc")?, SAMPLE)];
    let mut seeds: Vec<_> = corpus::seeds().into_iter().map(|(_, seed)| seed).collect();
    seeds.retain(|seed| seed.language == Language::Glsl);
    let mut costs = [Cost::default(), Cost::default()];
    for ((route, one_in), cost) in routes.iter().zip(&mut costs) {
        // glslang builds its tables of built-ins at the first shader that needs them.
        for seed in seeds.iter().filter(|_| *one_in == 1) {
            lab.attempt(route, seed)?;
        }
        for (at, seed) in (0..count).zip(seeds.iter().cycle()).filter(|(at, _)| at % one_in == 0) {
            if let Some(mutant) = cost.of_lab(|| mutate_any(seed, &mut Unstructured::new(&bytes_of_seed(at))))
            {
                judged(lab, route, &mutant, cost)?;
                cost.count += 1;
            }
        }
    }
    Ok(costs)
}

fn judged(lab: &Lab, route: &Route, case: &Case, cost: &mut Cost) -> anyhow::Result<Attempt> {
    let attempt = cost.of_lab(|| lab.attempt(route, case))?;
    cost.of_lab(|| std::hint::black_box(judge_one(case, &attempt)));
    cost.charge(&attempt);
    Ok(attempt)
}
