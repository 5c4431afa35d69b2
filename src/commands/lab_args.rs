//! The arguments of every command that opens a lab.

use std::path::PathBuf;
use std::time::Duration;

use warpsmith_oracle::{Lab, LabOptions};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Targets")]
pub struct LabArgs {
    /// Uses only the targets whose ids start so
    #[arg(long, value_name = "PREFIX,...", value_delimiter = ',')]
    pub targets: Vec<String>,
    /// Declares more targets [default: targets.toml, here or in ~/.config/warpsmith]
    #[arg(long, value_name = "FILE", env = "WARPSMITH_TARGETS_FILE")]
    targets_file: Option<PathBuf>,
    /// The CPU time after which one stage of one case is a hang [default: 20s]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration)]
    deadline: Option<Duration>,
    /// The memory that one worker may hold [default: 3072]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(64..))]
    memory_cap: Option<u32>,
}

impl LabArgs {
    /// The options, with Ctrl-C wired to their `stop`. Call it once.
    pub fn options(&self) -> anyhow::Result<LabOptions> {
        let (targets, targets_file) = (self.targets.clone(), self.targets_file.clone());
        let mut options = LabOptions { targets, targets_file, ..LabOptions::default() };
        if let Some(deadline) = self.deadline {
            (options.deadlines.compile, options.deadlines.run) = (deadline, deadline);
        }
        if let Some(mebibytes) = self.memory_cap {
            options.memory_cap = u64::from(mebibytes) << 20;
        }
        options.stop_on_signals()?;
        Ok(options)
    }

    /// `run_on_gpu` lets a hardware GPU run kernels that the lab did not generate.
    pub fn open(&self, run_on_gpu: bool) -> anyhow::Result<Lab> {
        Ok(Lab::open(LabOptions { run_on_gpu, ..self.options()? })?)
    }
}

pub fn positive_duration(text: &str) -> anyhow::Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    anyhow::ensure!(!duration.is_zero(), "it must be above zero");
    Ok(duration)
}
