//! The campaign's loop, the same on one machine as on many: take in reports, keep every lane's
//! queue filled, save, and stop when the time or the cases have run out.

mod book;
mod intake;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::job::LaneId;
use crate::plan::Planner;
use crate::progress::{Event, Observer, Progress};
use crate::queue::{Queue, Roster};
use crate::store::{Ledger, Store};
use crate::{Error, folder, overview, summary, usage};

/// The most work that `kill -9` can undo, unless saving takes over a tenth of this.
const SAVE_EVERY: Duration = Duration::from_secs(1);
const WRITE_PAGES_EVERY: Duration = Duration::from_secs(10);
/// Heartbeats after which a state of the crews can be believed: that they are idle, or gone.
const SETTLING: u32 = 3;

pub(crate) struct Coordinator<'a> {
    dir: &'a Path,
    store: &'a Store,
    queue: &'a dyn Queue,
    planner: Planner<'a>,
    observer: Observer<'a>,
    ledger: Ledger,
    /// Lanes that have changed since the last save.
    unsaved: BTreeSet<LaneId>,
    rosters: Vec<Roster>,
    /// When each lane last had a crew.
    last_manned: BTreeMap<LaneId, Instant>,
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
        ledger: Ledger,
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
            ledger,
            rosters: Vec::new(),
            last_manned: BTreeMap::new(),
            started: now,
            last_save: now,
            last_busy: now,
            next_save: now,
            next_pages: now + SAVE_EVERY,
        }
    }

    /// Takes up where the last run ended. Crews may start once this returns.
    pub fn resume(&mut self) -> Result<(), Error> {
        book::export_missing(self.store, self.dir, &self.ledger)?;
        self.queue.publish(self.ledger.findings.iter().map(|entry| entry.fault.clone()).collect())?;
        self.ledger.lanes.values().try_for_each(|lane| self.queue.offer(&lane.open))
    }

    /// What is left of `--for`.
    pub fn time_left(&self) -> Option<Duration> {
        self.ledger.totals.stretch.map(|(_, left)| left)
    }

    /// Returns when `stop` is set, or all the cases are done and triaged.
    pub fn run(&mut self, stop: &AtomicBool) -> Result<(), Error> {
        while !stop.load(Ordering::Relaxed) && !self.is_complete() {
            self.take_reports()?;
            self.rosters = self.queue.rosters()?;
            self.plan()?;
            if Instant::now() >= self.next_save {
                self.save()?;
                self.queue.acknowledge()?;
                folder::check_room(self.dir)?;
                (self.observer)(Event::Progress(Progress::new(&self.ledger, &self.rosters)));
            }
            if Instant::now() >= self.next_pages {
                self.write_pages(overview::State::Running)?;
            }
        }
        Ok(())
    }

    /// Stops the crews, and takes in their last reports.
    pub fn dismiss(&mut self) -> Result<(), Error> {
        self.queue.close()?;
        let patience = Instant::now() + self.queue.pace().heartbeat * SETTLING;
        while !self.queue.rosters()?.is_empty() && Instant::now() < patience {
            self.take_reports()?;
        }
        while self.take_reports()? > 0 {}
        Ok(())
    }

    pub fn finish(mut self) -> Result<Ledger, Error> {
        self.save()?;
        self.write_pages(overview::State::Ended)?;
        (self.observer)(Event::Ended(Progress::new(&self.ledger, &[])));
        Ok(self.ledger)
    }

    fn plan(&mut self) -> Result<(), Error> {
        let Ledger { lanes, findings, .. } = &mut self.ledger;
        let demand = self.planner.demand(lanes, &self.rosters);
        let now = Instant::now();
        for (id, lane) in lanes.iter_mut() {
            let last_manned = self.last_manned.entry(id.clone()).or_insert(self.started);
            if demand.contains_key(id) {
                *last_manned = now;
            } else if !lane.open.is_empty()
                && now - *last_manned > SAVE_EVERY + self.queue.pace().heartbeat * SETTLING
            {
                self.queue.withdraw(&lane.withdraw())?;
                self.unsaved.insert(id.clone());
            }
        }
        let apis = lanes.values().map(|lane| (lane.target.id.clone(), lane.target.api)).collect();
        let jobs = self.planner.top_up(
            lanes,
            &demand,
            &book::Known { store: self.store, entries: findings, apis },
        )?;
        self.unsaved.extend(jobs.iter().map(|job| job.lane.clone()));
        if lanes.values().any(|lane| !lane.open.is_empty())
            || self.rosters.iter().any(|crew| crew.backlog > 0)
        {
            self.last_busy = now;
        }
        self.queue.offer(&jobs)
    }

    fn is_complete(&self) -> bool {
        self.planner.description.cases.is_some_and(|cases| self.ledger.cases() >= cases)
            && self.last_busy.elapsed() > self.queue.pace().heartbeat * SETTLING
    }

    fn save(&mut self) -> Result<(), Error> {
        let passed = mem::replace(&mut self.last_save, Instant::now()).elapsed();
        let totals = &mut self.ledger.totals;
        totals.elapsed += passed;
        totals.stretch = totals.stretch.map(|(length, left)| (length, left.saturating_sub(passed)));
        totals.peak_memory = totals.peak_memory.max(usage::peak_memory());
        self.store.save(&self.ledger, &self.unsaved)?;
        self.unsaved.clear();
        self.next_save = self.last_save + SAVE_EVERY.max(self.last_save.elapsed() * 10);
        Ok(())
    }

    /// With thousands of findings this takes a while, so it is held to a fiftieth of the time.
    fn write_pages(&mut self, state: overview::State) -> Result<(), Error> {
        let start = Instant::now();
        summary::write(self.dir, self.store, &self.ledger)?;
        overview::write(self.dir, self.store, &self.ledger, state)?;
        self.next_pages = start + WRITE_PAGES_EVERY.max(start.elapsed() * 50);
        Ok(())
    }
}
