//! The command line: arguments and printing only.

mod commands;

use std::io::{self, Write};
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

/// What a shell reports of a command that SIGPIPE ended.
const CLOSED_PIPE: u8 = 141;

fn main() -> ExitCode {
    let complaint = match Cli::try_parse() {
        Ok(cli) => match cli.command.run() {
            Ok(status) => return ExitCode::from(status as u8),
            Err(error) if is_closed_pipe(&error) => return ExitCode::from(CLOSED_PIPE),
            Err(error) => format!("error: {error:#}"),
        },
        // A bad value needs its one line, and not the usage that clap adds.
        Err(error) if error.kind() == ErrorKind::ValueValidation => {
            error.to_string().lines().take(1).collect()
        }
        Err(error) => error.exit(),
    };
    let _ = writeln!(io::stderr(), "{complaint}");
    ExitCode::from(2)
}

/// Whether the reader of the output has had enough, as `head` does. That is nothing to complain of.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let of_json = || error.downcast_ref::<serde_json::Error>()?.io_error_kind();
    error.downcast_ref::<io::Error>().map(io::Error::kind).or_else(of_json) == Some(io::ErrorKind::BrokenPipe)
}
