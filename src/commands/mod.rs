//! One file per command, each with its `Args` and a `run`.

mod bundle;
mod check;
mod completions;
mod drivers;
mod explain;
mod generate;
mod lab_args;
mod messages;
mod mutate;
mod replay;

use crate::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Lists the targets found, and why any known one is missing
    Drivers(drivers::Args),
    /// Writes mutants of a kernel, each with a label that says what a compiler owes it
    Mutate(mutate::Args),
    /// Retests repro folders on today's drivers
    Replay(replay::Args),
    /// Prints one portable C99 file that tries a kernel on a customer's machine
    Bundle(bundle::Args),
    /// Writes generated kernels, each with a launch file that holds its expected values
    Generate(generate::Args),
    /// Builds your kernels on every target; runs and compares those that have a launch file
    Check(check::Args),
    /// Reads a build log from a compiler that is not here
    Explain(explain::Args),
    /// Prints a completion script for a shell
    Completions(completions::Args),
    /// Holds one driver on behalf of another warpsmith process
    #[command(name = warpsmith_oracle::worker::SUBCOMMAND, hide = true)]
    Serve,
}

impl Command {
    pub fn run(self) -> anyhow::Result<Status> {
        match self {
            Command::Bundle(args) => bundle::run(args),
            Command::Mutate(args) => mutate::run(args),
            Command::Replay(args) => replay::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Check(args) => check::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Drivers(args) => drivers::run(args),
            Command::Serve => Ok(warpsmith_oracle::worker::serve().map(|()| Status::NothingToObject)?),
        }
    }
}
