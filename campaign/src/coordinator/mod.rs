//! The campaign's loop, the same on one machine as on many: take in reports, keep every target's
//! queue filled, save, and stop when the time or the cases have run out.

mod intake;
mod save_findings;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::job::TargetKey;
use crate::plan::Planner;
use crate::progress::{Event, Observer, Progress};
use crate::queue::{Queue, RunnerStatus};
use crate::store::{Records, Store};
use crate::{Error, folder, overview, summary, usage};

/// The most work that `kill -9` can undo, unless saving takes over a tenth of this.
const SAVE_EVERY: Duration = Duration::from_secs(1);
const WRITE_PAGES_EVERY: Duration = Duration::from_secs(10);
/// Heartbeats after which a state of the runners can be believed: that they are idle, or gone.
const HEARTBEATS_TO_BE_SURE: u32 = 3;

pub(crate) struct Coordinator<'a> {
    dir: &'a Path,
    store: &'a Store,
    queue: &'a dyn Queue,
    planner: Planner<'a>,
    observer: Observer<'a>,
    records: Records,
    /// Targets that have changed since the last save.
    unsaved: BTreeSet<TargetKey>,
    statuses: Vec<RunnerStatus>,
    /// When each target last had a runner.
    last_served: BTreeMap<TargetKey, Instant>,
    started: Instant,
    last_save: Instant,
    last_busy: Instant,
    next_save: Instant,
    next_pages: Instant,
}

impl<'a> Coordinator<'a> {
    pub fn new(
        dir: &'a Path,
        store: &'a Store,
        records: Records,
        queue: &'a dyn Queue,
        planner: Planner<'a>,
        observer: Observer<'a>,
    ) -> Coordinator<'a> {
        let now = Instant::now();
        Coordinator {
            dir,
            store,
            queue,
            planner,
            observer,
            unsaved: BTreeSet::new(),
            records,
            statuses: Vec::new(),
            last_served: BTreeMap::new(),
            started: now,
            last_save: now,
            last_busy: now,
            next_save: now,
            next_pages: now + SAVE_EVERY,
        }
    }

    /// Takes up where the last run ended. Runners may start once this returns.
    pub fn resume(&mut self) -> Result<(), Error> {
        save_findings::export_missing(self.store, self.dir, &self.records)?;
        self.queue.publish(self.records.findings.iter().map(|entry| entry.fault.clone()).collect())?;
        self.records.targets.values().try_for_each(|target| self.queue.offer(&target.open))
    }

    /// What is left of `--for`.
    pub fn time_left(&self) -> Option<Duration> {
        self.records.totals.time_limit.map(|(_, left)| left)
    }

    /// Returns when `stop` is set, or all the cases are done and triaged.
    pub fn run(&mut self, stop: &AtomicBool) -> Result<(), Error> {
        while !stop.load(Ordering::Relaxed) && !self.is_complete() {
            self.take_reports()?;
            self.statuses = self.queue.statuses()?;
            self.plan()?;
            if Instant::now() >= self.next_save {
                self.save()?;
                self.queue.acknowledge()?;
                folder::check_room(self.dir)?;
                (self.observer)(Event::Progress(Progress::new(&self.records, &self.statuses)));
            }
            if Instant::now() >= self.next_pages {
                self.write_pages(overview::State::Running)?;
            }
        }
        Ok(())
    }

    /// Stops the runners, and takes in their last reports.
    pub fn stop_runners(&mut self) -> Result<(), Error> {
        self.queue.close()?;
        let patience = Instant::now() + self.queue.pace().heartbeat * HEARTBEATS_TO_BE_SURE;
        while !self.queue.statuses()?.is_empty() && Instant::now() < patience {
            self.take_reports()?;
        }
        while self.take_reports()? > 0 {}
        Ok(())
    }

    pub fn finish(mut self) -> Result<Records, Error> {
        self.save()?;
        self.write_pages(overview::State::Ended)?;
        (self.observer)(Event::Ended(Progress::new(&self.records, &[])));
        Ok(self.records)
    }

    fn plan(&mut self) -> Result<(), Error> {
        let Records { targets, findings, .. } = &mut self.records;
        let demand = self.planner.demand(targets, &self.statuses);
        let now = Instant::now();
        for (id, target) in targets.iter_mut() {
            let last_served = self.last_served.entry(id.clone()).or_insert(self.started);
            if demand.contains_key(id) {
                *last_served = now;
            } else if !target.open.is_empty()
                && now - *last_served > SAVE_EVERY + self.queue.pace().heartbeat * HEARTBEATS_TO_BE_SURE
            {
                self.queue.withdraw(&target.withdraw())?;
                self.unsaved.insert(id.clone());
            }
        }
        let apis = targets.values().map(|target| (target.info.id.clone(), target.info.api)).collect();
        let jobs = self.planner.top_up(
            targets,
            &demand,
            &save_findings::Known { store: self.store, entries: findings, apis },
        )?;
        self.unsaved.extend(jobs.iter().map(|job| job.target.clone()));
        if targets.values().any(|target| !target.open.is_empty())
            || self.statuses.iter().any(|runner| runner.backlog > 0)
        {
            self.last_busy = now;
        }
        self.queue.offer(&jobs)
    }

    fn is_complete(&self) -> bool {
        self.planner.description.cases.is_some_and(|cases| self.records.cases() >= cases)
            && self.last_busy.elapsed() > self.queue.pace().heartbeat * HEARTBEATS_TO_BE_SURE
    }

    fn save(&mut self) -> Result<(), Error> {
        let passed = mem::replace(&mut self.last_save, Instant::now()).elapsed();
        let totals = &mut self.records.totals;
        totals.elapsed += passed;
        totals.time_limit = totals.time_limit.map(|(length, left)| (length, left.saturating_sub(passed)));
        totals.peak_memory = totals.peak_memory.max(usage::peak_memory());
        self.store.save(&self.records, &self.unsaved)?;
        self.unsaved.clear();
        self.next_save = self.last_save + SAVE_EVERY.max(self.last_save.elapsed() * 10);
        Ok(())
    }

    /// With thousands of findings this takes a while, so it is held to a fiftieth of the time.
    fn write_pages(&mut self, state: overview::State) -> Result<(), Error> {
        let start = Instant::now();
        summary::write(self.dir, self.store, &self.records)?;
        overview::write(self.dir, self.store, &self.records, state)?;
        self.next_pages = start + WRITE_PAGES_EVERY.max(start.elapsed() * 50);
        Ok(())
    }
}
