//! Holds mutants' labels against real compilers.
//!
//! Each distinct mutant goes to one quick compiler, and to all the others only if that one
//! contradicts its label. It is then disputed if another compiler or the SPIR-V validator bears it
//! out, and otherwise taken to be wrong.

use std::collections::{BTreeSet, HashSet};

use arbitrary::Unstructured;
use warpsmith_gen::Case;
use warpsmith_gen::case::{Demand, Optimisation};
use warpsmith_gen::config::bytes_of_seed;
use warpsmith_gen::mutate::{Mutator, Parent};
use warpsmith_oracle::diagnostic::Severity;
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::{Error, Lab, Outcome, Route, Verdict};

/// The quickest compilers that take every seed, and the driver that runs every shader.
const QUICK: [&str; 3] = ["oclgrind", "shaderc", "ptx-sim"];
const DRIVER: &str = "lavapipe-26";

#[derive(Default)]
pub struct Tally {
    pub mutants: usize,
    /// Distinct mutants whose label makes a demand: those that were compiled.
    pub compiled: usize,
    /// Mutants of parents without macros, and how many of their labels make a demand.
    pub plain: usize,
    pub plain_decided: usize,
    /// Mutants whose label some compilers contradict, with those compilers.
    pub disputed: Vec<(Case, BTreeSet<String>)>,
    pub wrong: Vec<Case>,
}

/// Makes `count` mutants of the parents in turn. One in `everywhere` goes to all compilers anyway.
pub fn sweep(
    lab: &Lab,
    parents: &[Case],
    mutator: &Mutator,
    count: usize,
    everywhere: usize,
) -> Result<Tally, Error> {
    let parsed: Vec<_> = parents.iter().map(|case| (Parent::of(case), has_macros(case))).collect();
    let (mut tally, mut seen) = (Tally::default(), HashSet::new());
    // The stride mixes the seeds' languages even in a short sweep.
    let stride = if parents.len().is_multiple_of(7) { 1 } else { 7 };
    for (seed, (parent, has_macros)) in
        (0..).zip(parsed.iter().cycle().step_by(stride).take(count * parents.len()))
    {
        if tally.mutants == count {
            break;
        }
        let Some(mutant) = parent.mutate(mutator, &mut Unstructured::new(&bytes_of_seed(seed))) else {
            continue;
        };
        let is_decided = mutant.launch.label.as_ref().is_some_and(|label| label.demands != Demand::Unknown);
        tally.mutants += 1;
        tally.plain += usize::from(!has_macros);
        tally.plain_decided += usize::from(!has_macros && is_decided);
        if !is_decided || !seen.insert((mutant.source.clone(), mutant.launch.options.clone())) {
            continue;
        }
        tally.compiled += 1;
        let (for_it, against) = try_label(lab, &mutant, tally.compiled % everywhere == 0)?;
        match (for_it, against.is_empty()) {
            (0, _) => tally.wrong.push(mutant),
            (_, false) => tally.disputed.push((mutant, against)),
            (_, true) => {}
        }
    }
    Ok(tally)
}

fn has_macros(case: &Case) -> bool {
    case.launch.options.contains("-D") || case.source.to_string().contains("#define")
}

/// How many compilers bear the label out, and which contradict it.
pub fn try_label(lab: &Lab, mutant: &Case, everywhere: bool) -> Result<(usize, BTreeSet<String>), Error> {
    let must_reject = mutant.launch.label.as_ref().is_some_and(|label| label.demands == Demand::MustReject);
    let (mut for_it, mut against) = (0, BTreeSet::new());
    for route in routes(lab, mutant) {
        let attempt = lab.attempt(&route, mutant)?;
        let verdict = judge_one(mutant, &attempt);
        let is_contradicted = !matches!(verdict, Verdict::Agree | Verdict::Rejected);
        against.extend(is_contradicted.then(|| format!("{} {verdict}", attempt.target)));
        for_it += usize::from(match attempt.outcome {
            // To refuse a required extension counts as not supporting the shader.
            Outcome::Unsupported { .. } => {
                must_reject && attempt.diagnostics.iter().any(|it| it.severity == Severity::Error)
            }
            // The validator is a second opinion where every front end is a build of glslang.
            Outcome::InvalidSpirv { .. } => must_reject,
            _ => !is_contradicted,
        });
        if for_it > 0 && against.is_empty() && !everywhere {
            break;
        }
    }
    Ok((for_it, against))
}

/// One route for each compiler, the quickest first. A shader goes to a driver only to be run.
fn routes(lab: &Lab, mutant: &Case) -> Vec<Route> {
    let mut routes = lab.routes(mutant.language);
    if routes.iter().any(|route| matches!(route, Route::Glsl { .. })) {
        routes.retain(|route| {
            matches!(route, Route::Glsl { optimisation: Optimisation::None, .. })
                && route.last().as_str().starts_with(DRIVER)
        });
    }
    for route in &mut routes {
        if let Route::Glsl { driver, .. } = route {
            driver.take_if(|_| !mutant.launch.can_run());
        }
    }
    routes.sort_by_key(|route| !QUICK.contains(&route.front_end().unwrap_or(route.last()).family()));
    routes
}
