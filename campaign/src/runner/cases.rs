//! Turns one seed of a batch into a case and the route to try it on.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use warpsmith_gen::case::Demand;
use warpsmith_gen::config::bytes_of_seed;
use warpsmith_gen::mutate::mutate_any;
use warpsmith_gen::{Case, Config, Construct, Profile, Program, generate};
use warpsmith_oracle::{Api, Route};

use super::local_target::LocalTarget;
use crate::corpus::{Corpus, Input};
use crate::job::{Batch, Source};

/// How often to try for a mutant, since a mutator may find nothing to work on.
const TRIES: usize = 8;

static SEED_KERNELS: LazyLock<Vec<Case>> =
    LazyLock::new(|| warpsmith_gen::corpus::seeds().into_iter().map(|(_, case)| case).collect());

pub(super) struct Made {
    pub route: Route,
    pub case: Case,
    pub program: Option<Program>,
    pub bodies: u64,
    pub outputs: u64,
    pub outputs_checked: u64,
    pub exercised: BTreeSet<Construct>,
}

/// `None` if this runner has no route that suits the batch, or lacks its input.
pub(super) fn make(local: &LocalTarget, batch: &Batch, seed: u64, corpus: &Corpus) -> Option<Made> {
    let bytes = bytes_of_seed(seed);
    // The generator reads from the front, so the second half is as good as independent of it.
    let mut dice = Unstructured::new(&bytes[bytes.len() / 2..]);
    let (route, capabilities) = local.sample_route(batch.config.profile, &mut dice)?;
    let mut config = batch.config.clone();
    config.capabilities = capabilities.clone();
    let also_avoid = route.front_end().and_then(|front_end| batch.front_ends_avoid.get(front_end));
    config.avoid.extend(also_avoid.into_iter().flatten().cloned());
    if batch.source == Source::FuzzCorpus {
        let Input(bytes) = corpus.inputs.get(usize::try_from(seed).ok()?)?;
        return Some(generated(route, bytes, &config));
    }
    if config.profile == Some(Profile::Mutants) {
        let mut mutants = (0..TRIES).filter_map(|_| mutant(&bytes, &config, corpus, &mut dice));
        // Only a valid shader gets past the front end to a Vulkan driver.
        if let Some(case) = mutants.find(|case| local.info.api != Api::Vulkan || is_known_valid(case)) {
            return Some(of_mutant(route, case));
        }
    }
    Some(generated(route, &bytes, &config))
}

fn generated(route: &Route, bytes: &[u8], config: &Config) -> Made {
    let program = generate(bytes, config);
    let lowered = program.lower();
    Made {
        route: route.clone(),
        case: lowered.case,
        program: Some(program),
        bodies: lowered.bodies.into(),
        outputs: lowered.outputs,
        outputs_checked: lowered.outputs_checked,
        exercised: lowered.exercised,
    }
}

fn of_mutant(route: &Route, case: Case) -> Made {
    let route = route.clone();
    Made { route, case, program: None, bodies: 0, outputs: 0, outputs_checked: 0, exercised: BTreeSet::new() }
}

/// Half come from the user's kernels, if there are any. Of the rest, a quarter come from a small
/// generated program and the others from the seed kernels.
fn mutant(bytes: &[u8], config: &Config, corpus: &Corpus, dice: &mut Unstructured) -> Option<Case> {
    if dice.arbitrary().ok()?
        && let Some(kernel) = pick(&corpus.kernels, config, dice)
    {
        let mutant = mutate_any(kernel, dice)?;
        return Some(if is_known_valid(kernel) { mutant } else { distrusted(mutant) });
    }
    if dice.ratio(3, 4).ok()?
        && let Some(kernel) = pick(&SEED_KERNELS, config, dice)
    {
        return mutate_any(kernel, dice);
    }
    mutate_any(&generate(bytes, &Config { bodies: 1, ..config.clone() }).lower().case, dice)
}

fn pick<'a>(kernels: &'a [Case], config: &Config, dice: &mut Unstructured) -> Option<&'a Case> {
    let fits = |kernel: &&Case| {
        kernel.language == config.language && config.capabilities.lacks(&kernel.launch.requires).is_none()
    };
    dice.choose(&kernels.iter().filter(fits).collect::<Vec<_>>()).ok().copied()
}

pub(super) fn is_known_valid(case: &Case) -> bool {
    case.launch.label.as_ref().is_some_and(|label| label.demands == Demand::MustAccept)
}

/// A label assumes a valid original, and a run a defined one. Without those, the mutant is only
/// built, and can show only a crash, a hang, invalid SPIR-V or a split.
fn distrusted(mut mutant: Case) -> Case {
    mutant.launch.args.clear();
    if let Some(label) = &mut mutant.launch.label {
        label.demands = Demand::Unknown;
    }
    mutant
}

#[cfg(test)]
mod tests {
    use warpsmith_gen::{Capabilities, Language};

    use super::*;
    use crate::fixtures::case;

    #[test]
    fn mutants_of_a_users_kernel_claim_nothing() {
        let mut kernel = case();
        kernel.source.extend(b"/* the user's own */\n");
        let corpus = Corpus { kernels: vec![kernel], inputs: Vec::new() };
        let mut config = Config::new(Language::OpenCl, Capabilities::typical(Language::OpenCl));
        config.profile = Some(Profile::Mutants);
        let mutants = (0..40)
            .map(bytes_of_seed)
            .filter_map(|bytes| mutant(&bytes, &config, &corpus, &mut Unstructured::new(&bytes)));
        let (users, ours): (Vec<_>, Vec<_>) =
            mutants.partition(|mutant| mutant.source.to_string().contains("user's own"));
        let demands = |mutant: &Case| mutant.launch.label.as_ref().unwrap().demands;
        assert!(users.len() > 5 && users.iter().all(|mutant| demands(mutant) == Demand::Unknown));
        assert!(ours.iter().any(|mutant| demands(mutant) != Demand::Unknown));
    }
}
