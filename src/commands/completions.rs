//! `warpsmith completions`

use std::io::Write;

use clap::CommandFactory;

use crate::{Cli, Status};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "warpsmith", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Status::NothingToObject)
}
