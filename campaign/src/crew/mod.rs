//! A crew is one machine's targets at work. Each of its slots is a thread that takes a job from
//! the queue, or a failure from the backlog, and reports. It is the same wherever the coordinator is.

mod backlog;
mod batch;
mod cases;
mod cross_check;
mod failures;
mod health;
mod meter;
mod rota;
mod speed;
mod station;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};
use warpsmith_oracle::triage::KnownFault;
use warpsmith_oracle::{Error as LabError, Lab, LabOptions};

use backlog::Backlog;
use health::Rest;
use meter::Meter;
use rota::Rota;
pub(crate) use station::Station;

use crate::corpus::Corpus;
use crate::job::{Job, JobId, LaneId, Work};
use crate::queue::{Phase, Queue, Report, Roster};
use crate::tally::Tally;
use crate::threads::{SetOnDrop, lock, wait_unless};
use crate::tuning::Tuning;
use crate::{Error, folder};

/// The generator and the reducers recurse over programs of a thousand lines.
const STACK_BYTES: usize = 64 << 20;

/// What a crew is given to work with.
pub(crate) struct Orders<'a> {
    pub options: &'a LabOptions,
    pub slots: usize,
    pub queue: &'a dyn Queue,
    pub corpus: &'a Corpus,
    pub tuning: &'a Tuning,
}

/// Works until the lab is told to stop or the campaign is over. If a driver is upgraded meanwhile,
/// it finds the drivers again and goes on with the new one.
pub(crate) fn serve(mut lab: Lab, orders: &Orders) -> Result<(), Error> {
    loop {
        let outcome = Crew::new(&lab, orders)?.work();
        if !matches!(outcome, Err(Error::Lab(LabError::DriverChanged(_)))) {
            return outcome.and(orders.queue.leave());
        }
        lab = Lab::open(orders.options.clone())?;
    }
}

struct Crew<'a> {
    lab: &'a Lab,
    queue: &'a dyn Queue,
    corpus: &'a Corpus,
    tuning: &'a Tuning,
    stop: &'a AtomicBool,
    /// Set when one thread ends, so that the others end too.
    halted: AtomicBool,
    slots: usize,
    stations: Vec<Station>,
    /// Makes the cases. The global pool would not do, since reducers block its threads on drivers.
    pool: ThreadPool,
    rota: Mutex<Rota>,
    backlog: Mutex<Backlog>,
    meter: Mutex<Meter>,
    unpublished: Mutex<Vec<KnownFault>>,
}

impl<'a> Crew<'a> {
    fn new(lab: &'a Lab, orders: &Orders<'a>) -> Result<Crew<'a>, Error> {
        let stations = Station::all(lab, &orders.options.targets);
        let shares =
            stations.iter().map(|station| (station.lane.clone(), orders.tuning.share(&station.target)));
        let pool = ThreadPoolBuilder::new().num_threads(orders.slots).stack_size(STACK_BYTES).build();
        Ok(Crew {
            lab,
            queue: orders.queue,
            corpus: orders.corpus,
            tuning: orders.tuning,
            stop: &orders.options.stop,
            halted: AtomicBool::new(false),
            slots: orders.slots,
            pool: pool.map_err(|cause| Error::Thread(cause.to_string()))?,
            rota: Mutex::new(Rota::new(orders.slots, shares)),
            backlog: Mutex::default(),
            meter: Mutex::new(Meter::new(lab.driver_cpu())),
            unpublished: Mutex::default(),
            stations,
        })
    }

    fn work(&self) -> Result<(), Error> {
        self.queue.post(Report::Joined(self.stations.iter().map(Station::offer).collect()))?;
        thread::scope(|scope| {
            let start = |_| {
                thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, || self.repeat(Crew::take_turn))
            };
            let slots: Vec<_> = (0..self.slots).map(start).collect();
            self.halted.fetch_or(slots.iter().any(Result::is_err), Ordering::Relaxed);
            let attended = self.repeat(Crew::attend);
            let ended = slots.into_iter().map(|slot| {
                let slot = slot.map_err(|cause| Error::Thread(cause.to_string()))?;
                slot.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            ended.fold(attended, Result::and)
        })
    }

    /// Repeats a step until the crew halts. However this thread ends, the others then do.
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

    fn attend(&self) -> Result<(), Error> {
        self.check_room()?;
        let reasons = self.stations.iter().map(|station| lock(&station.health).hopeless().map(str::to_owned));
        if let Some(reason) = reasons.collect::<Option<Vec<_>>>().and_then(|mut reasons| reasons.pop()) {
            return Err(Error::AllDead(reason));
        }
        self.stations.iter().try_for_each(|station| self.follow_lost_device(station))?;
        let ready = self.stations.iter().filter(|station| station.is_ready());
        let roster = Roster {
            slots: self.slots,
            ready: ready.map(|station| station.lane.clone()).collect(),
            backlog: lock(&self.backlog).size(|lane| self.may_triage(lane)),
        };
        if self.queue.attend(roster)? == Phase::Over {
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
        // Held until the job is entered, or two slots could choose the same lane at once.
        let mut rota = lock(&self.rota);
        let mut lanes = rota.order(Instant::now());
        lanes.retain(|lane| self.station(lane).is_some_and(Station::is_ready));
        let Some(Job { id, lane, work }) = self.queue.lease(&lanes)? else { return Ok(false) };
        let (start, mut tally) = (Instant::now(), Tally::default());
        rota.begin(&lane, start);
        drop(rota);
        let outcome = self.station(&lane).map_or(Ok(()), |station| match &work {
            Work::Cases(batch) => self.work_through(station, batch, &mut tally),
            Work::CrossCheck(check) => self.cross_check(station, check, &mut tally),
        });
        lock(&self.rota).end(&lane, start, Instant::now());
        // A cross-check that was interrupted stays open, and is offered again by the next run.
        if work.cases() > 0 || !outcome.as_ref().is_err_and(Error::is_interruption) {
            self.report_work(&lane, Some(id), tally)?;
        }
        self.absorb(&lane, outcome).map(|()| true)
    }

    /// A target that the lab cannot use costs that target a rest, and not the campaign its life.
    fn absorb(&self, lane: &LaneId, outcome: Result<(), Error>) -> Result<(), Error> {
        match (outcome, self.station(lane)) {
            (Err(Error::Lab(error)), Some(station))
                if !matches!(error, LabError::Interrupted | LabError::DriverChanged(_)) =>
            {
                let rest = lock(&station.health).note_breakdown(error.to_string(), Instant::now());
                self.report_rest(station, rest)
            }
            (outcome, _) => outcome,
        }
    }

    fn report_work(&self, lane: &LaneId, job: Option<JobId>, tally: Tally) -> Result<(), Error> {
        let usage = lock(&self.meter).take(self.lab.driver_cpu());
        self.queue.post(Report::Worked { lane: lane.clone(), job, tally: Box::new(tally), usage })
    }

    /// While the lab rests a GPU, its cases would all end as unsupported.
    fn follow_lost_device(&self, station: &Station) -> Result<(), Error> {
        let left = self.lab.rest_left(&station.target.id);
        let rest = left.and_then(|left| lock(&station.health).note_lost(left, Instant::now()));
        self.report_rest(station, rest)
    }

    fn report_rest(&self, station: &Station, rest: Option<Rest>) -> Result<(), Error> {
        let Some(Rest { reason, length }) = rest else { return Ok(()) };
        self.queue.post(Report::Rested { lane: station.lane.clone(), reason, length })
    }

    fn check_room(&self) -> Result<(), Error> {
        folder::check_room(&env::temp_dir())
    }

    fn station(&self, lane: &LaneId) -> Option<&Station> {
        self.stations.iter().find(|station| station.lane == *lane)
    }

    fn is_halted(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.halted.load(Ordering::Relaxed)
    }

    fn wait(&self, length: Duration) {
        wait_unless(length, || self.is_halted());
    }
}
