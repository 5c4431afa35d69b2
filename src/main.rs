//! The command line: arguments and printing only.

mod commands;

use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command that did its job ended.
enum Status {
    NothingToObject = 0,
    Objects = 1,
}

fn main() -> ExitCode {
    let complaint = match Cli::try_parse() {
        Ok(cli) => match cli.command.run() {
            Ok(status) => return ExitCode::from(status as u8),
            Err(error) => format!("error: {error:#}"),
        },
        // A bad value needs its one line, and not the usage that clap adds.
        Err(error) if error.kind() == ErrorKind::ValueValidation => {
            error.to_string().lines().take(1).collect()
        }
        Err(error) => error.exit(),
    };
    eprintln!("{complaint}");
    ExitCode::from(2)
}
