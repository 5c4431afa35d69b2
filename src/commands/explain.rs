//! `warpsmith explain`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use warpsmith_oracle::case_file::{MAX_SOURCE_BYTES, read_within};
use warpsmith_oracle::diagnostic::{self, BundleRun, Explained, Sources};

use super::messages::{Shown, printable};
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The log, as it was pasted, or the output of a bundle, of at most 16 MiB; - for standard input
    log: PathBuf,
    /// The kernel that was built, to show each offending line and its macros
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// The options that it was built with, to show macros from -D
    #[arg(long, allow_hyphen_values = true, requires = "source")]
    options: Option<String>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let read = |path: &Path| {
        read_within(path, MAX_SOURCE_BYTES).with_context(|| format!("cannot read {}", path.display()))
    };
    let log = read(if args.log == Path::new("-") { Path::new("/dev/stdin") } else { &args.log })?;
    let (diagnostics, bundle) = diagnostic::parse_pasted(&encoding_rs::UTF_8.decode(&log).0);
    let explained: Vec<Explained> = match &args.source {
        None => diagnostics.into_iter().map(Explained::from).collect(),
        Some(path) => {
            let options = args.options.or(bundle.as_ref().and_then(|run| run.options.clone()));
            let mut sources = Sources::new(path, &read(path)?, &options.unwrap_or_default());
            diagnostics.into_iter().map(|found| sources.explain(found)).collect()
        }
    };
    let out = &mut io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::json!({"diagnostics": explained, "bundle": bundle}))?;
        return Ok(Status::NothingToObject);
    }
    bundle.iter().try_for_each(|run| print_bundle(out, run))?;
    match explained.len() {
        0 => writeln!(out, "no compiler message found")?,
        1 => writeln!(out, "1 message")?,
        count => writeln!(out, "{count} messages")?,
    }
    Shown::default().print(out, &explained.iter().map(|it| (None, it)).collect::<Vec<_>>())?;
    Ok(Status::NothingToObject)
}

fn print_bundle(out: &mut impl Write, run: &BundleRun) -> io::Result<()> {
    let stage = run.stage.as_deref().unwrap_or("start");
    let result =
        run.result.clone().or(Some(format!("none: the driver died, or the text ends, at stage {stage}")));
    let facts =
        [("device", &run.device), ("driver", &run.driver), ("options", &run.options), ("result", &result)];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some((name, fact.as_ref()?)));
    facts
        .chain(run.wrong.iter().map(|wrong| ("wrong", wrong)))
        .try_for_each(|(name, fact)| writeln!(out, "{name:8}{}", printable(fact)))
}
