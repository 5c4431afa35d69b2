//! One file per command, each with its `Args` and a `run`.

mod bisect;
mod bundle;
mod campaign;
mod check;
mod completions;
mod drivers;
mod explain;
mod findings;
mod generate;
mod import;
mod init;
mod install;
mod lab_args;
mod mark;
mod merge;
mod messages;
mod mutate;
mod project;
mod reduce;
mod replay;
mod report;
mod triage;
mod watch;
mod worker;

use crate::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Lists the targets found, and why any known one is missing
    Drivers(drivers::Args),
    /// Writes mutants of a kernel, each with a label that says what a compiler owes it
    Mutate(mutate::Args),
    /// Shrinks a kernel that `check` objects to, and writes a repro folder
    Reduce(reduce::Args),
    /// Retests repro folders on today's drivers
    Replay(replay::Args),
    /// Names the first pass or option that brings a finding's fault
    Bisect(bisect::Args),
    /// Turns a `cargo fuzz` artifact into a repro folder
    Import(import::Args),
    /// Prints one portable C99 file that tries a kernel on a customer's machine
    Bundle(bundle::Args),
    /// Writes generated kernels, each with a launch file that holds its expected values
    Generate(generate::Args),
    /// Builds your kernels on every target; runs and compares those that have a launch file
    Check(check::Args),
    /// Writes launch files from your kernels' signatures, and tries them under the sanitizer
    Init(init::Args),
    /// Reads a build log from a compiler that is not here
    Explain(explain::Args),
    /// Generates, mutates, compares, reduces and reports, until its time or cases run out
    Campaign(campaign::Args),
    /// Works through the failures that wait in a campaign's folder
    Triage(triage::Args),
    /// Says how a campaign went, and lists its findings, the most worth filing first
    Findings(findings::Args),
    /// Records what became of a finding
    Mark(mark::Args),
    /// Joins campaigns, such as those of several machines, into a new one
    Merge(merge::Args),
    /// Writes a campaign's report.html again
    Report(report::Args),
    /// Lends this machine's targets to a campaign that was started with --db
    Worker(worker::Args),
    /// Prints a completion script for a shell
    Completions(completions::Args),
    /// Holds one driver on behalf of another warpsmith process
    #[command(name = warpsmith_oracle::worker::SUBCOMMAND, hide = true)]
    Serve,
}

impl Command {
    pub fn run(self) -> anyhow::Result<Status> {
        match self {
            Command::Bisect(args) => bisect::run(args),
            Command::Bundle(args) => bundle::run(args),
            Command::Mutate(args) => mutate::run(args),
            Command::Import(args) => import::run(args),
            Command::Reduce(args) => reduce::run(args),
            Command::Replay(args) => replay::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Check(args) => check::run(args),
            Command::Init(args) => init::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Campaign(args) => campaign::run(args),
            Command::Triage(args) => triage::run(args),
            Command::Findings(args) => findings::run(args),
            Command::Mark(args) => mark::run(args),
            Command::Merge(args) => merge::run(args),
            Command::Report(args) => report::run(args),
            Command::Worker(args) => worker::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Drivers(args) => drivers::run(args),
            Command::Serve => Ok(warpsmith_oracle::worker::serve().map(|()| Status::NothingToObject)?),
        }
    }
}
