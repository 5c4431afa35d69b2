//! `warpsmith drivers`

use std::io::{self, Write};

use warpsmith_gen::Feature;
use warpsmith_oracle::{Lab, LabOptions, TargetInfo};

use super::install;
use super::lab_args::LabArgs;
use crate::Status;

/// The features that most often decide whether a kernel is supported.
const SHOWN: [(Feature, &str); 7] = [
    (Feature::Int8, "i8"),
    (Feature::Int16, "i16"),
    (Feature::Int64, "i64"),
    (Feature::Half, "f16"),
    (Feature::Double, "f64"),
    (Feature::SubgroupBasic, "subgroups"),
    (Feature::CooperativeMatrix, "coopmat"),
];

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Prints the targets as JSON, and what is missing on stderr
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    lab: LabArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Installs drivers and compilers for this user, without root
    Install(install::Args),
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    match args.action {
        Some(Action::Install(args)) => install::run(args)?,
        None => list(&Lab::survey(LabOptions { probe_afresh: true, ..args.lab.options()? })?, args.json)?,
    }
    Ok(Status::NothingToObject)
}

fn list(lab: &Lab, json: bool) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    if json {
        writeln!(out, "{}", serde_json::to_string_pretty(lab.targets())?)?;
        return Ok(print_missing(lab, &mut io::stderr())?);
    }
    let heading = ["TARGET", "TAKES", "DOES", "VERSION", "FEATURES", "DEVICE"].map(String::from);
    let rows: Vec<_> = [heading].into_iter().chain(lab.targets().iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    for row in &rows {
        let cells: Vec<_> =
            row.iter().enumerate().map(|(at, cell)| format!("{cell:0$}", width(at))).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    Ok(print_missing(lab, &mut out)?)
}

fn row(info: &TargetInfo) -> [String; 6] {
    let takes = info.api.takes().to_string();
    let does = match (info.runs, info.hardware) {
        (true, true) => "runs on GPU",
        (true, false) => "runs",
        (false, _) => "compiles",
    };
    let features: Vec<_> =
        SHOWN.iter().filter(|(it, _)| info.capabilities.has(*it)).map(|(_, name)| *name).collect();
    [info.id.as_str(), &takes, does, &info.version, &features.join(" "), &info.device].map(String::from)
}

fn print_missing(lab: &Lab, out: &mut impl Write) -> io::Result<()> {
    if !lab.missing().is_empty() {
        writeln!(out, "\nNot in use:")?;
    }
    lab.missing().iter().try_for_each(|missing| writeln!(out, "  {}: {}", missing.name, missing.reason))
}
