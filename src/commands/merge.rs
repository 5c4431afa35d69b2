//! `warpsmith merge`

use std::path::PathBuf;

use super::findings;
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaigns' folders, which are only read. Where their marks disagree, the first one's stands
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// A new or empty folder for the joined campaign
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    warpsmith_campaign::merge(&args.dirs, &args.out)?;
    findings::print(&args.out, &warpsmith_campaign::findings(&args.out)?)?;
    Ok(Status::NothingToObject)
}
