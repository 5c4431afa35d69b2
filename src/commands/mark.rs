//! `warpsmith mark`

use std::path::PathBuf;

use warpsmith_campaign::Mark;

use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
    /// The finding, by its id or the start of it
    id: String,
    /// filed, fixed, not-a-bug or duplicate; or none, which takes the mark and its note away
    #[arg(value_parser = choice)]
    mark: Choice,
    /// Such as the URL that it was filed at, or the id that it duplicates [default: the saved note]
    note: Option<String>,
}

#[derive(Clone)]
struct Choice(Option<Mark>);

fn choice(word: &str) -> Result<Choice, String> {
    let mark = (word != "none").then(|| word.parse()).transpose();
    mark.map(Choice).map_err(|known: String| known + " and none")
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    match (args.mark, args.note) {
        (Choice(Some(mark)), note) => warpsmith_campaign::mark(&args.dir, &args.id, mark, note)?,
        (Choice(None), None) => warpsmith_campaign::unmark(&args.dir, &args.id)?,
        (Choice(None), Some(_)) => anyhow::bail!("only a mark can have a note"),
    }
    Ok(Status::NothingToObject)
}
