//! The label sweep: prints a table of each mutator's labels against the installed compilers, and
//! writes out every mutant whose label was contradicted. It fails if any label is wrong.

mod sweep;

use std::fs;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Parser;
use warpsmith_gen::mutate::MUTATORS;
use warpsmith_gen::{Capabilities, Case, Config, Language, Profile, bytes_of_seed, corpus, generate};
use warpsmith_oracle::{Lab, LabOptions, case_file, worker};

#[derive(Parser)]
struct Args {
    /// Kernels to mutate, in place of the seeds
    files: Vec<PathBuf>,
    /// Mutates this many generated kernels, in place of the seeds
    #[arg(long, default_value_t = 0)]
    generated: u64,
    /// Mutants for each mutator
    #[arg(long, default_value_t = 1000)]
    count: usize,
    /// Only these mutators
    #[arg(long, value_delimiter = ',')]
    mutators: Vec<String>,
    /// Tries one mutant in so many on every compiler, whatever the first one says
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    everywhere: u32,
    /// The folder for mutants whose labels are contradicted
    #[arg(long, default_value = "target/label-sweep")]
    out: PathBuf,
}

/// A small program in any language, or one of cooperative matrices.
fn generated(seed: u64) -> Case {
    let language = Language::ALL[seed as usize % Language::ALL.len()];
    let profile = Some(if seed % 8 == 7 { Profile::Coopmat } else { Profile::Mutants });
    let config = Config { profile, bodies: 1, ..Config::new(language, Capabilities::typical(language)) };
    generate(&bytes_of_seed(seed), &config).lower().case
}

fn main() -> anyhow::Result<()> {
    if std::env::args().nth(1).as_deref() == Some(worker::SUBCOMMAND) {
        return Ok(worker::serve()?);
    }
    let args = Args::parse();
    let mut parents = args.files.iter().map(|file| case_file::read(file)).collect::<Result<Vec<_>, _>>()?;
    let (lab, mut wrong) = (Lab::open(LabOptions::default())?, 0);
    for case in (0..args.generated).map(generated) {
        // A fault that the parent already shows says nothing of a mutant's label.
        let (_, against) = sweep::try_label(&lab, &case, false)?;
        parents.extend(against.is_empty().then_some(case));
    }
    if args.files.is_empty() && args.generated == 0 {
        parents.extend(corpus::seeds().into_iter().map(|(_, seed)| seed));
    }
    fs::create_dir_all(&args.out)?;

    println!(
        "| Mutator | Mutants | Compiled | Not `unknown`, without macros | Disputed | Wrong |\n|---|--:|--:|--:|--:|--:|"
    );
    for mutator in
        MUTATORS.iter().filter(|it| args.mutators.is_empty() || args.mutators.contains(&it.name.into()))
    {
        let tally = sweep::sweep(&lab, &parents, mutator, args.count, args.everywhere as usize)?;
        let (name, share) = (mutator.name, 100 * tally.plain_decided / tally.plain.max(1));
        println!(
            "| `{name}` | {} | {} | {share}% | {} | {} |",
            tally.mutants,
            tally.compiled,
            tally.disputed.len(),
            tally.wrong.len()
        );
        wrong += tally.wrong.len();

        let disputed =
            tally.disputed.into_iter().map(|(mutant, against)| (mutant, Vec::from_iter(against).join(", ")));
        for (at, (mutant, against)) in tally
            .wrong
            .into_iter()
            .map(|mutant| (mutant, "every compiler".into()))
            .chain(disputed)
            .enumerate()
        {
            let path = args.out.join(format!("{name}-{at}.{}", mutant.language.extension()));
            case_file::write(&mutant, &path)?;
            eprintln!("{}: {against}", path.display());
        }
    }
    eprintln!("the compilers took {:.0?} of CPU", lab.driver_cpu());
    ensure!(wrong == 0, "{wrong} labels are contradicted by every compiler");
    Ok(())
}
