//! `warpsmith replay`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{bail, ensure};
use warpsmith_reports::Error;
use warpsmith_reports::replay::{self, On, Replay, Repro};

use super::lab_args::LabArgs;
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// A repro folder, a campaign's folder, or any folder with repro folders in it
    dir: PathBuf,
    /// Prints one JSON array
    #[arg(long)]
    json: bool,
    /// Lets a hardware GPU run kernels that were edited, or that the lab did not generate
    #[arg(long)]
    run_on_gpu: bool,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let folders = replay::folders(&args.dir)?;
    let (mut repros, mut problems) = (Vec::new(), Vec::new());
    for folder in &folders {
        match Repro::read(folder) {
            Ok(repro) => repros.push((folder, repro)),
            Err(error) if folders.len() == 1 => return Err(error.into()),
            Err(error) => problems.push(error.to_string()),
        }
    }
    let lab = args.lab.open(args.run_on_gpu)?;
    let stands_in =
        !args.lab.targets.is_empty() && !repros.iter().any(|(_, repro)| repro.has_culprit_in(&lab));
    let mut replays = Vec::new();
    for (folder, repro) in &repros {
        match repro.replay(&lab, if stands_in { On::AnyTarget } else { On::Culprits }) {
            Ok(replay) => {
                if !args.json {
                    print(&replay)?;
                }
                replays.push(replay);
            }
            Err(Error::Lab(error @ warpsmith_oracle::Error::Interrupted)) => return Err(error.into()),
            Err(error) => problems.push(format!("{}: {error}", folder.display())),
        }
    }
    if args.json {
        writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&replays)?)?;
    } else if replays.len() != 1 {
        writeln!(io::stdout(), "{}", totals(&replays))?;
    }
    status(&replays, &problems)
}

fn print(replay: &Replay) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let edited = if replay.edited { " (edited since)" } else { "" };
    writeln!(out, "{:13}  {}  {}{edited}", replay.status, replay.id, replay.title)?;
    if replay.results.is_empty() {
        writeln!(out, "  no version of its culprit is among the targets")?;
    }
    for result in &replay.results {
        let is_right = matches!(result.status, replay::Status::Fixed | replay::Status::RightElsewhere);
        let word = if is_right { "right".into() } else { result.status.to_string() };
        let tries = if result.tries > 1 { format!(" after {} tries", result.tries) } else { String::new() };
        let detail = result.detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default();
        writeln!(out, "  {}: {word}{tries}{detail}", result.target)?;
    }
    if let (Some(good), Some(bad)) = (&replay.last_good, &replay.first_bad) {
        writeln!(out, "  last good {good}, first bad {bad}")?;
    }
    replay.fixed_in.iter().try_for_each(|fixed| writeln!(out, "  fixed in {fixed}"))
}

fn totals(replays: &[Replay]) -> String {
    use replay::Status::*;
    let count =
        |status| format!("{} {status}", replays.iter().filter(|replay| replay.status == status).count());
    let elsewhere = replays.iter().any(|replay| replay.status == RightElsewhere).then_some(RightElsewhere);
    let counts: Vec<_> =
        [StillFailing, Changed, Fixed, Untested].into_iter().chain(elsewhere).map(count).collect();
    format!("{} findings: {}", replays.len(), counts.join(", "))
}

/// A finding that was not retested must not pass for one that is fixed.
fn status(replays: &[Replay], problems: &[String]) -> anyhow::Result<Status> {
    if let Some((last, rest)) = problems.split_last() {
        rest.iter().for_each(|problem| eprintln!("error: {problem}"));
        bail!("{last}");
    }
    let is_tested = |replay: &Replay| replay.status != replay::Status::Untested;
    ensure!(
        replays.is_empty() || replays.iter().any(is_tested),
        "nothing could be retested on the targets here"
    );
    Ok(if replays.iter().any(|replay| replay.status.fails()) {
        Status::Objects
    } else {
        Status::NothingToObject
    })
}
