//! `warpsmith drivers install`

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::ProgressBar;
use itertools::Itertools;
use warpsmith_oracle::install::{Driver, Installed, Installer, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// pocl, intel-cpu, lavapipe, cuda, llvm, mesa, intel-gpu, translators, or all [default: the first four]
    #[arg(value_name = "DRIVER[=VERSION]", value_parser = |text: &str| Driver::named(text).map(Named))]
    drivers: Vec<Named>,
}

#[derive(Clone)]
struct Named(Vec<Driver>);

/// One driver that cannot be had does not keep the others from being installed.
pub fn run(args: Args) -> anyhow::Result<()> {
    let named = args.drivers.into_iter().flat_map(|named| named.0).collect_vec();
    let line = ProgressBar::new_spinner();
    line.enable_steady_tick(Duration::from_millis(200));
    let listener = |progress: Progress| show(&line, progress);
    let (mut installer, mut failures) = (Installer::new(&listener)?, Vec::new());
    for driver in if named.is_empty() { Driver::pinned() } else { named } {
        line.set_prefix(driver.to_string());
        let installed = installer.install(&driver);
        line.suspend(|| match installed {
            Ok((Installed::Now, prefix)) => eprintln!("installed {driver} in {}", prefix.display()),
            Ok((Installed::Already, prefix)) => eprintln!("{driver} is already in {}", prefix.display()),
            Err(error) => failures.push(error),
        });
    }
    line.finish_and_clear();
    anyhow::ensure!(failures.is_empty(), "{}", failures.iter().join("; "));
    Ok(())
}

/// A terminal gets one line that counts, and a log one line for each stage.
fn show(line: &ProgressBar, Progress { stage, done, total, .. }: Progress) {
    let stage = format!("{}: {stage}", line.prefix());
    if !io::stderr().is_terminal() && !line.message().starts_with(&stage) {
        eprintln!("{stage}");
    }
    line.set_message(if total == 0 { stage } else { format!("{stage}, {done} of {total}") });
}
