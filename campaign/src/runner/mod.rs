//! A runner is one machine's targets at work. Each of its slots is a thread that takes a job from
//! the queue, or a failure from the backlog, and reports. It is the same wherever the coordinator is.

mod backlog;
mod batch;
mod cases;
mod cross_check;
mod failures;
mod health;
mod local_target;
mod meter;
mod scheduler;
mod speed;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};
use warpsmith_oracle::triage::KnownFault;
use warpsmith_oracle::{Error as LabError, Lab, LabOptions};

use backlog::Backlog;
use health::Rest;
pub(crate) use local_target::LocalTarget;
use meter::Meter;
use scheduler::Scheduler;

use crate::corpus::Corpus;
use crate::job::{Job, JobId, TargetKey, Work};
use crate::queue::{Phase, Queue, Report, RunnerStatus};
use crate::tally::Tally;
use crate::threads::{SetOnDrop, lock, wait_unless};
use crate::tuning::Tuning;
use crate::{Error, folder};

/// The generator and the reducers recurse over programs of a thousand lines.
const STACK_BYTES: usize = 64 << 20;

/// What a runner is given to work with.
pub(crate) struct Setup<'a> {
    pub options: &'a LabOptions,
    pub slots: usize,
    pub queue: &'a dyn Queue,
    pub corpus: &'a Corpus,
    pub tuning: &'a Tuning,
}

/// Works until the lab is told to stop or the campaign is over. If a driver is upgraded meanwhile,
/// it finds the drivers again and goes on with the new one.
pub(crate) fn serve(mut lab: Lab, setup: &Setup) -> Result<(), Error> {
    loop {
        let outcome = Runner::new(&lab, setup)?.work();
        if !matches!(outcome, Err(Error::Lab(LabError::DriverChanged(_)))) {
            return outcome.and(setup.queue.leave());
        }
        lab = Lab::open(setup.options.clone())?;
    }
}

struct Runner<'a> {
    lab: &'a Lab,
    queue: &'a dyn Queue,
    corpus: &'a Corpus,
    tuning: &'a Tuning,
    stop: &'a AtomicBool,
    /// Set when one thread ends, so that the others end too.
    halted: AtomicBool,
    slots: usize,
    locals: Vec<LocalTarget>,
    /// Makes the cases. The global pool would not do, since reducers block its threads on drivers.
    pool: ThreadPool,
    scheduler: Mutex<Scheduler>,
    backlog: Mutex<Backlog>,
    meter: Mutex<Meter>,
    unpublished: Mutex<Vec<KnownFault>>,
}

impl<'a> Runner<'a> {
    fn new(lab: &'a Lab, setup: &Setup<'a>) -> Result<Runner<'a>, Error> {
        let locals = LocalTarget::all(lab, &setup.options.targets);
        let shares = locals.iter().map(|local| (local.key.clone(), setup.tuning.share(&local.info)));
        let pool = ThreadPoolBuilder::new().num_threads(setup.slots).stack_size(STACK_BYTES).build();
        Ok(Runner {
            lab,
            queue: setup.queue,
            corpus: setup.corpus,
            tuning: setup.tuning,
            stop: &setup.options.stop,
            halted: AtomicBool::new(false),
            slots: setup.slots,
            pool: pool.map_err(|cause| Error::Thread(cause.to_string()))?,
            scheduler: Mutex::new(Scheduler::new(setup.slots, shares)),
            backlog: Mutex::default(),
            meter: Mutex::new(Meter::new(lab.driver_cpu())),
            unpublished: Mutex::default(),
            locals,
        })
    }

    fn work(&self) -> Result<(), Error> {
        self.queue.post(Report::Joined(self.locals.iter().map(LocalTarget::offer).collect()))?;
        thread::scope(|scope| {
            let start = |_| {
                thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, || self.repeat(Runner::take_turn))
            };
            let slots: Vec<_> = (0..self.slots).map(start).collect();
            self.halted.fetch_or(slots.iter().any(Result::is_err), Ordering::Relaxed);
            let reported = self.repeat(Runner::heartbeat);
            let ended = slots.into_iter().map(|slot| {
                let slot = slot.map_err(|cause| Error::Thread(cause.to_string()))?;
                slot.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            ended.fold(reported, Result::and)
        })
    }

    /// Repeats a step until the runner halts. However this thread ends, the others then do.
    fn repeat(&self, step: fn(&Self) -> Result<(), Error>) -> Result<(), Error> {
        let _halt = SetOnDrop(&self.halted);
        while !self.is_halted() {
            match step(self) {
                Err(error) if !error.is_interruption() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    fn heartbeat(&self) -> Result<(), Error> {
        self.check_room()?;
        let reasons = self.locals.iter().map(|local| lock(&local.health).given_up().map(str::to_owned));
        if let Some(reason) = reasons.collect::<Option<Vec<_>>>().and_then(|mut reasons| reasons.pop()) {
            return Err(Error::AllDead(reason));
        }
        self.locals.iter().try_for_each(|local| self.follow_lost_device(local))?;
        let ready = self.locals.iter().filter(|local| local.is_ready());
        let status = RunnerStatus {
            slots: self.slots,
            ready: ready.map(|local| local.key.clone()).collect(),
            backlog: lock(&self.backlog).size(|target| self.may_triage(target)),
        };
        if self.queue.heartbeat(status)? == Phase::Over {
            self.stop.store(true, Ordering::Relaxed);
        }
        self.wait(self.queue.pace().heartbeat);
        Ok(())
    }

    /// Triage comes first while it is within its budget, and also when there is nothing else to do.
    fn take_turn(&self) -> Result<(), Error> {
        let usage = lock(&self.meter).read(self.lab.driver_cpu());
        let worked = (meter::may_reduce(&usage)
            && self.triage_next(self.slots.div_ceil(2), meter::affordable(&usage))?)
            || self.do_next_job()?
            || self.triage_next(self.slots, Duration::MAX)?;
        if !worked {
            self.wait(self.queue.pace().heartbeat / 2);
        }
        Ok(())
    }

    fn do_next_job(&self) -> Result<bool, Error> {
        // Held until the job is entered, or two slots could choose the same target at once.
        let mut scheduler = lock(&self.scheduler);
        let mut targets = scheduler.order(Instant::now());
        targets.retain(|target| self.local(target).is_some_and(LocalTarget::is_ready));
        let Some(Job { id, target, work }) = self.queue.lease(&targets)? else { return Ok(false) };
        let (start, mut tally) = (Instant::now(), Tally::default());
        scheduler.begin(&target, start);
        drop(scheduler);
        let outcome = self.local(&target).map_or(Ok(()), |local| match &work {
            Work::Cases(batch) => self.work_through(local, batch, &mut tally),
            Work::CrossCheck(check) => self.cross_check(local, check, &mut tally),
        });
        lock(&self.scheduler).end(&target, start, Instant::now());
        // A cross-check that was interrupted stays open, and is offered again by the next run.
        if work.cases() > 0 || !outcome.as_ref().is_err_and(Error::is_interruption) {
            self.report_work(&target, Some(id), tally)?;
        }
        self.rest_on_error(&target, outcome).map(|()| true)
    }

    /// A target that the lab cannot use costs that target a rest, and not the campaign its life.
    fn rest_on_error(&self, target: &TargetKey, outcome: Result<(), Error>) -> Result<(), Error> {
        match (outcome, self.local(target)) {
            (Err(Error::Lab(error)), Some(local))
                if !matches!(error, LabError::Interrupted | LabError::DriverChanged(_)) =>
            {
                let rest = lock(&local.health).note_breakdown(error.to_string(), Instant::now());
                self.report_rest(local, rest)
            }
            (outcome, _) => outcome,
        }
    }

    fn report_work(&self, target: &TargetKey, job: Option<JobId>, tally: Tally) -> Result<(), Error> {
        let usage = lock(&self.meter).take(self.lab.driver_cpu());
        self.queue.post(Report::Worked { target: target.clone(), job, tally: Box::new(tally), usage })
    }

    /// While the lab rests a GPU, its cases would all end as unsupported.
    fn follow_lost_device(&self, local: &LocalTarget) -> Result<(), Error> {
        let left = self.lab.rest_left(&local.info.id);
        let rest = left.and_then(|left| lock(&local.health).note_lost(left, Instant::now()));
        self.report_rest(local, rest)
    }

    fn report_rest(&self, local: &LocalTarget, rest: Option<Rest>) -> Result<(), Error> {
        let Some(Rest { reason, length }) = rest else { return Ok(()) };
        self.queue.post(Report::Rested { target: local.key.clone(), reason, length })
    }

    fn check_room(&self) -> Result<(), Error> {
        folder::check_room(&env::temp_dir())
    }

    fn local(&self, target: &TargetKey) -> Option<&LocalTarget> {
        self.locals.iter().find(|local| local.key == *target)
    }

    fn is_halted(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.halted.load(Ordering::Relaxed)
    }

    fn wait(&self, length: Duration) {
        wait_unless(length, || self.is_halted());
    }
}
