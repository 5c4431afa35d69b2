//! The workers of one driver. Starting one costs as much as dozens of cases, so they are kept.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::LabOptions;
use crate::discover::Probed;
use crate::target::{Description, Spec};
use crate::worker::{Spent, Start, Worker};
use crate::{Error, TargetId, discover};

/// Drivers leak, so a worker is retired after this many jobs, at this age, or at half its memory cap.
const MOST_JOBS: u32 = 2000;
const OLDEST: Duration = Duration::from_secs(300);
/// A worker may be killed while it starts, which says nothing of the driver.
const START_TRIES: u32 = 3;
/// A GPU that has been lost this often is left alone for a while.
const MOST_LOSSES: u32 = 2;
const REST: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Warmth {
    Warm,
    /// A worker that has run nothing.
    Fresh,
}

pub struct Pool {
    spec: Spec,
    /// What discovery was told, possibly by the cache.
    probed: Option<Probed>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The longest idle first.
    idle: Vec<Worker>,
    cpu: Duration,
    losses: u32,
    resting_until: Option<Instant>,
}

impl Pool {
    /// `worker` is the one that was asked about the devices, with what its start cost.
    pub fn new(spec: Spec, probed: Option<Probed>, worker: Option<Worker>, spent: &[Spent]) -> Pool {
        let state = Mutex::new(State { idle: worker.into_iter().collect(), ..State::default() });
        let pool = Pool { spec, probed, state };
        pool.charge(spent);
        pool
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A worker for `target`, and the cost of starting it if none was waiting.
    pub fn take(
        &self,
        target: &TargetId,
        warmth: Warmth,
        options: &LabOptions,
    ) -> Result<(Worker, Vec<Spent>), Error> {
        if let Some(worker) = self.take_idle(warmth) {
            return Ok((worker, Vec::new()));
        }
        let spec = self.spec.knowing(self.probed.as_ref().map_or(&[], |probed| &probed.devices));
        let mut reason = String::new();
        for _ in 0..START_TRIES {
            let (start, spent) = Worker::start(options.worker_program.as_deref(), &spec, &options.limits())?;
            self.charge(&spent);
            match start {
                Start::Ready(worker, devices) if self.still_has(&devices) => return Ok((worker, spent)),
                Start::Ready(..) => return Err(Error::DriverChanged(target.clone())),
                Start::Failed(why) => reason = why,
            }
        }
        discover::forget(&self.spec);
        Err(Error::Unusable { target: target.clone(), reason })
    }

    fn still_has(&self, devices: &[Description]) -> bool {
        let Some(probed) = &self.probed else { return true };
        if devices != probed.devices {
            discover::forget(&self.spec);
        }
        let is_same =
            |(then, now): (&Description, &Description)| then.id == now.id && then.version == now.version;
        devices.len() == probed.devices.len()
            && probed.devices.iter().zip(devices).all(is_same)
            && probed.is_current()
    }

    /// Unused workers are kept for those who need a fresh one.
    fn take_idle(&self, warmth: Warmth) -> Option<Worker> {
        loop {
            let idle = &mut self.state().idle;
            let unused = idle.iter().rposition(|worker| worker.jobs() == 0);
            let used = idle.iter().rposition(|worker| worker.jobs() > 0).filter(|_| warmth == Warmth::Warm);
            let worker = idle.remove(used.or(unused)?);
            if worker.memory().is_some() {
                return Some(worker);
            }
        }
    }

    pub fn give_back(&self, worker: Worker, options: &LabOptions) {
        if worker.jobs() < MOST_JOBS && worker.memory().is_some_and(|memory| memory < options.memory_cap / 2)
        {
            let mut state = self.state();
            state.idle.push(worker);
            // This also takes those that were started for a busy moment, and have waited since.
            let old: Vec<_> = state.idle.extract_if(.., |worker| worker.age() > OLDEST).collect();
            let surplus = (state.idle.len() > options.idle_workers).then(|| state.idle.remove(0));
            // Ending a worker takes a while, and needs no lock.
            drop(state);
            drop((old, surplus));
        }
    }

    pub fn empty(&self) {
        self.state().idle.clear();
    }

    pub fn charge(&self, spent: &[Spent]) {
        self.state().cpu += spent.iter().map(|stage| stage.cpu).sum::<Duration>();
    }

    pub fn cpu(&self) -> Duration {
        self.state().cpu
    }

    /// Notes that a kernel crashed or hung a GPU.
    pub fn note_loss(&self) {
        let mut state = self.state();
        state.losses += 1;
        if state.losses.is_multiple_of(MOST_LOSSES) {
            state.resting_until = Some(Instant::now() + REST);
        }
    }

    pub fn rest_left(&self) -> Option<Duration> {
        self.state().resting_until?.checked_duration_since(Instant::now())
    }
}
