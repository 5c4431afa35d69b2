//! `warpsmith bisect`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use warpsmith_oracle::bisect;
use warpsmith_reports::repro;

use super::lab_args::{LabArgs, positive_duration};
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// A finding's repro folder, which is brought up to date with the result
    dir: PathBuf,
    /// The most CPU time to spend in compilers
    #[arg(long = "for", value_name = "DURATION", default_value = "10m", value_parser = positive_duration)]
    budget: Duration,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
    /// Lets a hardware GPU run a kernel that was edited, or that the lab did not generate
    #[arg(long)]
    run_on_gpu: bool,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let mut finding = repro::read(&args.dir)?;
    let (lab, route) = (args.lab.open(args.run_on_gpu)?, finding.route().clone());
    let found = bisect::annotate(&lab, &mut finding, args.budget)?
        .with_context(|| format!("the fault does not show on {route}; `warpsmith replay` says what does"))?;
    if found.account().is_some() || found.route != route {
        repro::write(&finding, &args.dir)?;
    }
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&found)?)?;
    } else {
        let nothing = if found.complete {
            "no pass or option of its own bears on the fault"
        } else {
            "not found in time"
        };
        writeln!(out, "{}: {}", found.target, found.account().as_deref().unwrap_or(nothing))?;
        writeln!(out, "route: {} ({} tries)", found.route, found.tries)?;
    }
    Ok(Status::NothingToObject)
}
