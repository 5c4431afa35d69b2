//! How a lab is set up.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use warpsmith_targets::{Deadlines, Limits, WorkerOptions};

use crate::Error;

#[derive(Clone, Debug)]
pub struct LabOptions {
    /// Prefixes of the ids to keep. If empty, all are kept. `!prefix` leaves some out.
    pub targets: Vec<String>,
    /// Where more targets are declared. By default `targets.toml`, here or in the user's configuration.
    pub targets_file: Option<PathBuf>,
    /// Whether a hardware GPU may run kernels that the lab did not generate.
    pub run_on_gpu: bool,
    /// A `warpsmith` binary of this version. By default, the running executable.
    pub worker_program: Option<PathBuf>,
    pub deadlines: Deadlines,
    /// The resident bytes that a worker and its children may hold, besides the case's buffers.
    pub memory_cap: u64,
    /// The most workers of one driver that are kept waiting.
    pub idle_workers: usize,
    /// Whether to ask every driver again what it offers, rather than trust an earlier answer.
    pub probe_afresh: bool,
    /// Once this is set, every attempt soon ends in [`Error::Interrupted`].
    pub stop: Arc<AtomicBool>,
}

impl Default for LabOptions {
    fn default() -> LabOptions {
        LabOptions {
            targets: Vec::new(),
            targets_file: None,
            run_on_gpu: false,
            worker_program: None,
            deadlines: Deadlines::default(),
            memory_cap: 3 << 30,
            idle_workers: std::thread::available_parallelism().map_or(1, NonZero::get) + 1,
            probe_afresh: false,
            stop: Arc::default(),
        }
    }
}

impl LabOptions {
    /// Makes Ctrl-C, `SIGTERM` and `SIGHUP` set `stop`. A second Ctrl-C ends the process at once.
    pub fn stop_on_signals(&self) -> Result<(), Error> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
        signal_hook::flag::register_conditional_default(SIGINT, self.stop.clone()).map_err(Error::Spawn)?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, self.stop.clone()).map_err(Error::Spawn)?;
        }
        Ok(())
    }

    pub(super) fn workers(&self, deadlines: Deadlines) -> WorkerOptions<'_> {
        let limits = Limits { deadlines, memory: self.memory_cap, stop: &self.stop };
        WorkerOptions { program: self.worker_program.as_deref(), limits, idle: self.idle_workers, gpu: None }
    }
}
