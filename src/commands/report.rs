//! `warpsmith report`

use std::io::{self, Write};
use std::path::PathBuf;

use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    warpsmith_campaign::write_report(&args.dir)?;
    writeln!(io::stdout(), "{}", args.dir.join("report.html").display())?;
    Ok(Status::NothingToObject)
}
