//! `warpsmith generate`

use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use warpsmith_gen::sweep::Sweep;
use warpsmith_gen::{Capabilities, Config, Language, Profile, bytes_of_seed, generate};
use warpsmith_oracle::{Lab, LabOptions, case_file};

use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_parser = language_parser())]
    lang: Language,
    /// The first case's seed. The others count up from it. In the sweep, the number of a kernel
    #[arg(long)]
    seed: u64,
    /// The folder to write to
    #[arg(long)]
    out: PathBuf,
    #[arg(long, default_value_t = 1)]
    count: u64,
    /// integer, float, memory, barrier, coopmat, mutants or sweep [default: a mix]
    #[arg(long)]
    profile: Option<Profile>,
    /// How many small bodies to pack in each kernel
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=20))]
    bodies: u32,
    /// Fit the cases to one target here, and not to a typical device
    #[arg(long, alias = "targets", value_name = "ID")]
    target: Option<String>,
}

/// Reads a language by its key.
pub fn language_parser() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(Language::ALL.iter().map(|language| language.facts().key))
        .try_map(|key| Language::of_key(&key).ok_or("no such language"))
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let language = args.lang;
    let capabilities = match &args.target {
        Some(prefix) => capabilities_of(prefix, language)?,
        None => Capabilities::typical(language),
    };
    if let Some(profile) = args.profile.filter(|profile| !profile.suits(language, &capabilities)) {
        bail!(
            "the {profile} profile does not apply to {language} on {}",
            args.target.as_deref().unwrap_or("any device")
        );
    }
    let config = Config { profile: args.profile, bodies: args.bodies, ..Config::new(language, capabilities) };
    let sweep = (args.profile == Some(Profile::Sweep)).then(|| Sweep::new(language, &config.capabilities));
    if let Some(kernels) = sweep.as_ref().map(Sweep::kernels)
        && args.seed.saturating_add(args.count) > kernels
    {
        bail!("this sweep has {kernels} kernels, numbered from 0, so --seed and --count ask for too many");
    }
    std::fs::create_dir_all(&args.out).with_context(|| format!("cannot create {}", args.out.display()))?;
    for seed in (0..args.count).map(|at| args.seed.wrapping_add(at)) {
        let program = match &sweep {
            Some(sweep) => sweep.kernel(seed),
            None => generate(&bytes_of_seed(seed), &config),
        };
        let case = program.lower().case;
        case_file::write(&case, &args.out.join(format!("seed-{seed}.{}", language.extension())))?;
    }
    eprintln!("wrote {} to {}", args.count, args.out.display());
    Ok(Status::NothingToObject)
}

fn capabilities_of(prefix: &str, language: Language) -> anyhow::Result<Capabilities> {
    let lab = Lab::open(LabOptions { targets: vec![prefix.into()], ..LabOptions::default() })?;
    let all = lab.routes(language).into_iter().map(|route| lab.capabilities(&route));
    all.max_by_key(|capabilities| capabilities.features.len())
        .with_context(|| format!("{prefix} does not take {language}"))
}
