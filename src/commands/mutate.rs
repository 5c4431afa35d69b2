//! `warpsmith mutate`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use arbitrary::Unstructured;
use clap::builder::{PossibleValue, PossibleValuesParser};
use warpsmith_gen::config::bytes_of_seed;
use warpsmith_gen::mutate::{self, MUTATORS, Parent};
use warpsmith_oracle::case_file;

use crate::Status;

/// How many seeds may give no mutant at all before the mutator is taken not to apply.
const PATIENCE: u32 = 16;

#[derive(clap::Args)]
pub struct Args {
    /// A kernel or shader. Its launch file is read too, if it has one
    file: PathBuf,
    /// Without it, each mutant is made by one that applies
    #[arg(long, value_parser = mutator_names())]
    mutator: Option<String>,
    /// The same seed gives the same mutant, and each further mutant takes the next
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The folder for the mutants and their launch files
    #[arg(long)]
    out: PathBuf,
    /// How many mutants to write
    #[arg(long, default_value_t = 1)]
    count: u32,
    /// Build options, after those of the launch file
    #[arg(long, allow_hyphen_values = true)]
    options: Option<String>,
    /// Takes the kernel to be valid on every target, so that a mutant can be labelled must-accept
    #[arg(long)]
    valid: bool,
}

fn mutator_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        MUTATORS.iter().map(|mutator| PossibleValue::new(mutator.name).help(mutator.summary)),
    )
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let mut case = case_file::read(&args.file)?;
    if let Some(options) = &args.options {
        warpsmith_gen::case::options::split(options).context("--options")?;
        case.launch.options = format!("{} {options}", case.launch.options).trim().into();
    }
    if args.valid {
        mutate::vouch_for(&mut case);
    }
    let (parent, mutator) = (Parent::of(&case), args.mutator.as_deref().and_then(mutate::by_name));
    let (mut written, mut misses, mut seed) = (0, 0, args.seed);
    while written < args.count {
        let bytes = bytes_of_seed(seed);
        let u = &mut Unstructured::new(&bytes);
        let mutant = match mutator {
            Some(mutator) => parent.mutate(mutator, u),
            None => parent.mutate_any(u),
        };
        if let Some(mutant) = mutant {
            let mut name = args.file.file_stem().unwrap_or_default().to_owned();
            name.push(format!(
                "-{}-{seed}.{}",
                args.mutator.as_deref().unwrap_or("mutant"),
                case.language.extension()
            ));
            let path = args.out.join(name);
            fs::create_dir_all(&args.out).with_context(|| format!("cannot make {}", args.out.display()))?;
            case_file::write(&mutant, &path)?;
            writeln!(io::stdout(), "{}", path.display())?;
            written += 1;
        } else {
            misses += 1;
            let name = args.mutator.as_deref().unwrap_or("every mutator");
            ensure!(
                written > 0 || misses < PATIENCE,
                "{}: {name} finds nothing to change in this {} source",
                args.file.display(),
                case.language
            );
        }
        seed = seed.wrapping_add(1);
    }
    Ok(Status::NothingToObject)
}
