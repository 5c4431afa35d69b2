//! `warpsmith mark`

use std::path::PathBuf;

use warpsmith_campaign::Mark;

use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
    /// The finding, as `warpsmith findings` lists it
    id: String,
    /// filed, not-a-bug or duplicate
    mark: Mark,
    /// Such as the URL that it was filed at, or the id that it duplicates
    note: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    warpsmith_campaign::mark(&args.dir, &args.id, args.mark, args.note)?;
    Ok(Status::NothingToObject)
}
