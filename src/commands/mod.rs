//! One file per command, each with its `Args` and a `run`.

mod completions;

use crate::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Prints a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Status> {
        match self {
            Command::Completions(args) => completions::run(args),
        }
    }
}
