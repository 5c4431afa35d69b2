//! Starts a campaign, or resumes the one in its folder, and sees it to its end.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::{panic, thread};

use warpsmith_oracle::{Error as LabError, Lab, LabOptions};

use crate::baseline::Inheritance;
use crate::coordinator::Coordinator;
use crate::corpus::Corpus;
#[cfg(feature = "fleet")]
use crate::fleet::{Database, Manifest};
use crate::folder::{self, Lock};
use crate::machine::{random, slots};
use crate::plan::{PlanSettings, Planner, TargetState};
use crate::queue::{LocalQueue, Queue};
use crate::runner::{self, LocalTarget, Setup};
use crate::store::{Records, Store};
use crate::threads::{SetOnDrop, wait_unless};
use crate::{Description, Error, Listed, Observer, findings};

/// Runs a campaign in `dir` until its time or its cases run out, or `options.stop` is set. Returns
/// its findings, those of earlier runs included. `options.targets` is replaced by the description's.
pub fn run(
    dir: &Path,
    description: &Description,
    options: LabOptions,
    observer: Observer,
) -> Result<Vec<Listed>, Error> {
    let run = Run::new(dir, description, options, slots(description.jobs)?, observer)?;
    let lab = Lab::open(run.options.clone())?;
    check_profile(&lab, description)?;
    run.through(Some(lab), |_| Ok(LocalQueue::new()))
}

/// Like [`run`], and open to workers through the PostgreSQL database at `url`. This machine works
/// too, unless it is given no jobs or has no driver.
#[cfg(feature = "fleet")]
pub fn run_with_workers(
    url: &str,
    dir: &Path,
    description: &Description,
    options: LabOptions,
    observer: Observer,
) -> Result<Vec<Listed>, Error> {
    let slots = if description.jobs == Some(0) { 0 } else { slots(description.jobs)? };
    let (run, lease) = (Run::new(dir, description, options, slots, observer)?, description.lease()?);
    let database = Database::reach(url, &run.options.stop, observer)?;
    let lab = match (slots > 0).then(|| Lab::open(run.options.clone())) {
        None | Some(Err(LabError::NoDriver)) => None,
        Some(lab) => Some(lab?),
    };
    run.through(lab, |identity| {
        let (tuning, corpus) = (description.tuning.clone(), run.corpus.clone());
        database.host(Manifest { identity: identity.into(), lease, tuning, corpus })
    })
}

/// A run whose inputs have been read, and which has not yet touched its folder.
struct Run<'a> {
    dir: &'a Path,
    description: &'a Description,
    options: LabOptions,
    slots: usize,
    observer: Observer<'a>,
    corpus: Corpus,
    baseline: Option<Inheritance>,
}

impl<'a> Run<'a> {
    fn new(
        dir: &'a Path,
        description: &'a Description,
        options: LabOptions,
        slots: usize,
        observer: Observer<'a>,
    ) -> Result<Run<'a>, Error> {
        if description.triage_only {
            Store::open(dir)?;
        }
        let options = LabOptions { targets: description.targets.clone(), ..options };
        let baseline = description.baseline.as_deref().map(Inheritance::read).transpose()?;
        Ok(Run { dir, description, options, slots, observer, corpus: Corpus::read(description)?, baseline })
    }

    /// Runs it through the queue that `open_queue` gives for the campaign's identity.
    fn through<Q: Queue>(
        &self,
        lab: Option<Lab>,
        open_queue: impl FnOnce(&str) -> Result<Q, Error>,
    ) -> Result<Vec<Listed>, Error> {
        let Run { dir, description, slots, observer, ref options, ref corpus, .. } = *self;
        if let Some(lab) = lab.as_ref().filter(|_| description.own_gpu) {
            lab.own_gpus();
        }
        let _lock = Lock::take(dir)?;
        folder::check_room(dir)?;
        let store = Store::open_or_create(dir)?;
        let records = reopen(&store, description, corpus)?;
        store.save(&records, records.targets.keys())?;
        if let Some(baseline) = &self.baseline {
            baseline.pass_to(&store, &records)?;
        }
        let queue = &open_queue(&records.totals.identity)?;
        let (seed, fuzz_inputs) = (records.totals.seed, corpus.inputs.len() as u64);
        let planner =
            Planner::new(description, seed, fuzz_inputs, queue.pace().job, store.begin_run(description)?);
        let setup = Setup { options, slots, queue, corpus, tuning: &description.tuning };
        let records =
            run_threads(Coordinator::new(dir, &store, records, queue, planner, observer)?, lab, &setup)?;
        findings::list(&store, &records, &records.findings)
    }
}

fn check_profile(lab: &Lab, description: &Description) -> Result<(), Error> {
    let locals = LocalTarget::all(lab);
    let suits = |profile| locals.iter().any(|local| local.suits(profile));
    match description.profile {
        Some(profile) if !suits(profile) => Err(Error::Unsuited(profile)),
        _ if locals.is_empty() => Err(Error::NoRoute),
        _ => Ok(()),
    }
}

/// Loads the campaign's state, and fits it to what this run is asked to do.
pub(crate) fn reopen(store: &Store, description: &Description, corpus: &Corpus) -> Result<Records, Error> {
    let mut records = store.load()?;
    records.targets.values_mut().for_each(TargetState::take_up_set_aside);
    if description.triage_only {
        return Ok(records);
    }
    let (totals, settings) = (&mut records.totals, PlanSettings::new(description, corpus));
    match totals.settings.replace(settings.clone()) {
        None => {
            totals.identity = format!("{:016x}", random());
            totals.seed = description.seed.unwrap_or_else(|| random() >> 32);
        }
        Some(_) if description.seed.is_some_and(|seed| seed != totals.seed) => {
            return Err(Error::OtherSeed(totals.seed));
        }
        Some(earlier) => records.targets.values_mut().for_each(|target| settings.revise(&earlier, target)),
    }
    totals.time_limit = description.duration.map(|length| (length, totals.time_to_run(length)));
    Ok(records)
}

/// Runs the coordinator on this thread, beside the clock and this machine's runner. Whichever ends
/// first stops the others, and what has been reported by then is saved even after an error.
fn run_threads(mut coordinator: Coordinator, lab: Option<Lab>, setup: &Setup) -> Result<Records, Error> {
    let stop = &*setup.options.stop;
    coordinator.resume()?;
    let worked = thread::scope(|scope| {
        let stop_all = SetOnDrop(stop);
        if let Some(time) = coordinator.time_left() {
            scope.spawn(move || {
                let _stop_all = SetOnDrop(stop);
                wait_unless(time, || stop.load(Ordering::Relaxed));
            });
        }
        let runner = lab.map(|lab| {
            scope.spawn(move || {
                let _stop_all = SetOnDrop(stop);
                runner::serve(lab, setup)
            })
        });
        let coordinated = coordinator.run(stop);
        drop(stop_all);
        let served =
            runner.map_or(Ok(()), |runner| runner.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        [coordinated, served]
    });
    let stopped = coordinator.stop_runners();
    let finished = coordinator.finish();
    let mut errors = worked.into_iter().chain([stopped]).filter_map(Result::err);
    let records = errors.find(|error| !error.is_interruption()).map_or(finished, Err)?;
    // What stays unacknowledged is merely delivered again to the next run.
    let _ = setup.queue.acknowledge();
    Ok(records)
}
