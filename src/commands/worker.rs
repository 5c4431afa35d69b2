//! `warpsmith worker`

use std::io::{self, Write};
use std::time::Duration;

use super::lab_args::{LabArgs, positive_duration};
use super::watch::Watch;
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's PostgreSQL database. A password is best put in PGPASSWORD or ~/.pgpass
    #[arg(long, value_name = "URL")]
    db: String,
    /// How many cases to try at once [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<usize>,
    /// Stands for this many workers that only pretend, and prints how busy the database kept them
    #[arg(long, value_name = "N", hide = true, value_parser = clap::value_parser!(u16).range(1..=5000))]
    simulate: Option<u16>,
    /// How long to measure the simulated workers
    #[arg(long, value_name = "DURATION", hide = true, default_value = "30s", value_parser = positive_duration)]
    simulate_for: Duration,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let (options, watch) = (args.lab.options()?, Watch::new());
    let observer = |event| watch.show(event);
    match args.simulate {
        None => warpsmith_campaign::work(&args.db, args.jobs, options, &observer)?,
        Some(workers) => {
            let load = warpsmith_campaign::simulate_workers(
                &args.db,
                workers.into(),
                args.simulate_for,
                &options.stop,
                &observer,
            )?;
            writeln!(io::stdout(), "{}", serde_json::to_string(&load)?)?;
        }
    }
    Ok(Status::NothingToObject)
}
