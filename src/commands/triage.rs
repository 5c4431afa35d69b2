//! `warpsmith triage`

use std::path::PathBuf;
use std::time::Duration;

use warpsmith_campaign::Description;

use super::campaign;
use super::lab_args::{LabArgs, positive_duration};
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
    /// How long to go on at most, such as 90s or 1h [default: until no failure waits]
    #[arg(long = "for", value_name = "DURATION", value_parser = positive_duration, allow_hyphen_values = true)]
    duration: Option<Duration>,
    /// How many failures to triage at once [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<usize>,
    /// Shares the work with workers through this PostgreSQL database
    #[arg(long, value_name = "URL")]
    db: Option<String>,
    /// With --db: how long a worker may be silent before its jobs go to others [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration)]
    lease: Option<Duration>,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let mut description = Description::default();
    description.triage_only = true;
    description.duration = args.duration;
    description.jobs = args.jobs;
    description.lease = args.lease;
    description.targets.clone_from(&args.lab.targets);
    campaign::run_described(&args.dir, &description, args.db.as_deref(), &args.lab)
}
