//! `warpsmith campaign`

use std::path::{Path, PathBuf};
use std::time::Duration;

use warpsmith_campaign::{Description, Listed};
use warpsmith_gen::Profile;

use super::findings;
use super::lab_args::{LabArgs, positive_duration};
use super::watch::Watch;
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder. If it holds a campaign, that one is resumed
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How long to run, such as 90s or 8h [default: until Ctrl-C]
    #[arg(long = "for", value_name = "DURATION", value_parser = positive_duration, allow_hyphen_values = true)]
    duration: Option<Duration>,
    /// Stops when the folder holds this many cases, shared evenly among the targets
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    cases: Option<u64>,
    /// Decides the cases [default: the folder's, or a random one]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// How many cases to try at once [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<usize>,
    /// Only sweep, integer, float, memory, barrier, coopmat or mutants [default: a mix of all]
    #[arg(long)]
    profile: Option<Profile>,
    /// Also mutates the kernels under this folder
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// First tries each input of this `cargo fuzz` corpus on every target
    #[arg(long, value_name = "DIR")]
    fuzz_corpus: Option<PathBuf>,
    /// An earlier campaign: its findings are not new, and its marks carry over
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// Exits with 1 if there is a finding that is new and unmarked
    #[arg(long)]
    fail_on_new: bool,
    /// Keeps each profile's share fixed. With --cases, every run then does the same cases
    #[arg(long)]
    no_adapt: bool,
    /// Says that nobody else needs the GPUs here: goes on after a kernel loses one, and reduces that kernel
    #[arg(long)]
    own_gpu: bool,
    /// A TOML file with these flags as its keys. A flag overrides it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Opens the campaign to workers through this PostgreSQL database
    #[arg(long, value_name = "URL")]
    db: Option<String>,
    /// With --db: how long a worker may be silent before its jobs go to others [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration)]
    lease: Option<Duration>,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    run_described(&args.out, &args.description()?, args.db.as_deref(), &args.lab)
}

/// Runs a campaign, shows its progress and prints its findings.
pub fn run_described(
    out: &Path,
    description: &Description,
    db: Option<&str>,
    lab: &LabArgs,
) -> anyhow::Result<Status> {
    let watch = Watch::new();
    let (options, observer) = (lab.options()?, |event| watch.show(event));
    let found = match db {
        None => warpsmith_campaign::run(out, description, options, &observer)?,
        Some(url) => warpsmith_campaign::run_with_workers(url, out, description, options, &observer)?,
    };
    findings::print(out, &found)?;
    let objects = description.fail_on_new && found.iter().any(Listed::needs_attention);
    Ok(if objects { Status::Objects } else { Status::NothingToObject })
}

impl Args {
    fn description(&self) -> anyhow::Result<Description> {
        let mut file = self.config.as_deref().map(Description::read).transpose()?.unwrap_or_default();
        file.duration = self.duration.or(file.duration);
        file.lease = self.lease.or(file.lease);
        file.cases = self.cases.or(file.cases);
        file.seed = self.seed.or(file.seed);
        file.jobs = self.jobs.or(file.jobs);
        file.profile = self.profile.or(file.profile);
        file.corpus = self.corpus.clone().or(file.corpus);
        file.fuzz_corpus = self.fuzz_corpus.clone().or(file.fuzz_corpus);
        file.baseline = self.baseline.clone().or(file.baseline);
        file.fail_on_new |= self.fail_on_new;
        file.own_gpu |= self.own_gpu;
        file.no_adapt |= self.no_adapt;
        if !self.lab.targets.is_empty() {
            file.targets.clone_from(&self.lab.targets);
        }
        Ok(file)
    }
}
