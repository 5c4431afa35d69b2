//! Turns one seed of a batch into a case and the route to try it on.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use sha2::{Digest, Sha512};
use warpsmith_gen::case::Demand;
use warpsmith_gen::config::bytes_of_seed;
use warpsmith_gen::mutate::mutate_any;
use warpsmith_gen::{Case, Config, Construct, Lowered, Profile, Program, generate};
use warpsmith_oracle::Route;

use super::{LocalTarget, Runner, known};
use crate::corpus::Input;
use crate::failure::{Kernel, Recipe};
use crate::job::{Batch, Source};

/// How often to try for a mutant, since a mutator may find nothing to work on.
const TRIES: usize = 8;

static SEED_KERNELS: LazyLock<Vec<Case>> =
    LazyLock::new(|| warpsmith_gen::corpus::seeds().into_iter().map(|(_, case)| case).collect());

pub(super) struct Made {
    pub config: Config,
    pub recipe: Recipe,
    pub case: Case,
    pub program: Option<Program>,
    pub contents: Contents,
}

/// What a generated case tests.
#[derive(Default)]
pub(super) struct Contents {
    pub bodies: u64,
    pub outputs: u64,
    pub outputs_checked: u64,
    pub exercised: BTreeSet<Construct>,
}

impl Runner<'_> {
    /// `None` if this runner has no route that suits the batch, or lacks its input.
    pub(super) fn make(&self, local: &LocalTarget, batch: &Batch, seed: u64) -> Option<Made> {
        let way = local.sample_route(batch.profile, &mut Unstructured::new(&route_bytes(seed)))?;
        let mut config = Config::new(way.language, way.capabilities.clone());
        (config.profile, config.bodies) = (batch.profile, self.tuning.bodies(&local.info));
        if !batch.fixed {
            config.avoid = known::to_avoid(&self.known_faults(), &way.route);
        }
        let kernel = match batch.source {
            Source::Random => Kernel::Random,
            Source::FuzzCorpus => Kernel::Input(self.corpus.inputs.get(usize::try_from(seed).ok()?)?.clone()),
        };
        Some(make(config, Recipe { seed, kernel, route: way.route.clone() }, &self.corpus.kernels))
    }
}

/// The same arguments always make the same case. So does the recipe in the result, without the user's kernels.
pub(super) fn make(config: Config, mut recipe: Recipe, users_kernels: &[Case]) -> Made {
    let program = match &recipe.kernel {
        Kernel::Whole(case) => return Made::of_case(Case::clone(case), config, recipe),
        Kernel::Input(Input(bytes)) => generate(bytes, &config),
        Kernel::Random => {
            let bytes = bytes_of_seed(recipe.seed);
            if config.profile == Some(Profile::Mutants)
                && let Some(case) = mutant_for(&recipe.route, &bytes, &config, users_kernels)
            {
                if !users_kernels.is_empty() {
                    recipe.kernel = Kernel::Whole(Box::new(case.clone()));
                }
                return Made::of_case(case, config, recipe);
            }
            generate(&bytes, &config)
        }
    };
    let lowered = program.lower();
    Made::of_program(program, lowered, config, recipe)
}

impl Made {
    fn of_case(case: Case, config: Config, recipe: Recipe) -> Made {
        Made { config, recipe, case, program: None, contents: Contents::default() }
    }

    fn of_program(program: Program, lowered: Lowered, config: Config, recipe: Recipe) -> Made {
        let Lowered { case, bodies, outputs, outputs_checked, exercised, .. } = lowered;
        let contents = Contents { bodies: bodies.into(), outputs, outputs_checked, exercised };
        Made { config, recipe, case, program: Some(program), contents }
    }
}

/// Bytes for the choice of a route, which are independent of those for the kernel.
pub(super) fn route_bytes(seed: u64) -> [u8; 64] {
    Sha512::digest(seed.to_le_bytes()).into()
}

fn mutant_for(route: &Route, bytes: &[u8], config: &Config, users_kernels: &[Case]) -> Option<Case> {
    // The generator reads from the front, so the second half is as good as independent of it.
    let dice = &mut Unstructured::new(&bytes[bytes.len() / 2..]);
    // Only a valid kernel gets past the first step to the target under test.
    let must_be_valid = route.front_end().is_some_and(|first| first != route.last());
    let mut mutants = (0..TRIES).filter_map(|_| mutant(bytes, config, users_kernels, dice));
    mutants.find(|case| !must_be_valid || is_known_valid(case))
}

/// Half come from the user's kernels, if there are any. Of the rest, a quarter come from a small
/// generated program and the others from the seed kernels.
fn mutant(bytes: &[u8], config: &Config, users_kernels: &[Case], dice: &mut Unstructured) -> Option<Case> {
    if dice.arbitrary().ok()?
        && let Some(kernel) = pick(users_kernels, config, dice)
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
    use crate::fixtures::{case, route};

    #[test]
    fn a_stored_recipe_makes_its_case_again_without_the_corpus() {
        let mut config = Config::new(Language::OpenCl, Capabilities::typical(Language::OpenCl));
        config.bodies = 1;
        for (seed, profile) in
            (0..12).zip([Profile::Integer, Profile::Mutants, Profile::Mutants].into_iter().cycle())
        {
            config.profile = Some(profile);
            let recipe = Recipe { seed, kernel: Kernel::Random, route: route("pocl-3.1") };
            let made = make(config.clone(), recipe, &[case()][..seed as usize % 2]);
            let stored = serde_json::to_string(&(&made.config, &made.recipe)).unwrap();
            let (config, recipe) = serde_json::from_str(&stored).unwrap();
            assert_eq!(make(config, recipe, &[]).case, made.case);
        }
    }

    #[test]
    fn mutants_of_a_users_kernel_claim_nothing() {
        let mut kernel = case();
        kernel.source.extend(b"/* the user's own */\n");
        let corpus = [kernel];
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
