//! The queue of a campaign on one machine. It lives in memory, since the store has every open job.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use warpsmith_oracle::FindingId;
use warpsmith_oracle::triage::KnownFault;

use super::{Pace, Phase, Queue, Report, RunnerStatus};
use crate::Error;
use crate::job::{Job, JobId, TargetKey};
use crate::threads::lock;

const PACE: Pace = Pace { job: Duration::from_millis(500), heartbeat: Duration::from_millis(50) };

pub(crate) struct LocalQueue {
    shared: Mutex<Shared>,
    outbox: Sender<Report>,
    inbox: Receiver<Report>,
}

#[derive(Default)]
struct Shared {
    jobs: BTreeMap<JobId, Job>,
    faults: BTreeMap<FindingId, KnownFault>,
    status: Option<RunnerStatus>,
    closed: bool,
}

impl LocalQueue {
    pub fn new() -> LocalQueue {
        let (outbox, inbox) = crossbeam_channel::unbounded();
        LocalQueue { shared: Mutex::default(), outbox, inbox }
    }
}

impl Queue for LocalQueue {
    fn pace(&self) -> Pace {
        PACE
    }

    fn offer(&self, jobs: &[Job]) -> Result<(), Error> {
        lock(&self.shared).jobs.extend(jobs.iter().map(|job| (job.id, job.clone())));
        Ok(())
    }

    fn withdraw(&self, jobs: &[JobId]) -> Result<(), Error> {
        lock(&self.shared).jobs.retain(|id, _| !jobs.contains(id));
        Ok(())
    }

    fn receive(&self) -> Result<Vec<Report>, Error> {
        Ok(self.inbox.recv_timeout(PACE.heartbeat).into_iter().chain(self.inbox.try_iter()).collect())
    }

    fn acknowledge(&self) -> Result<(), Error> {
        Ok(())
    }

    fn publish(&self, faults: Vec<KnownFault>) -> Result<(), Error> {
        lock(&self.shared).faults.extend(faults.into_iter().map(|fault| (fault.signature.id(), fault)));
        Ok(())
    }

    fn statuses(&self) -> Result<Vec<RunnerStatus>, Error> {
        Ok(lock(&self.shared).status.iter().cloned().collect())
    }

    fn close(&self) -> Result<(), Error> {
        lock(&self.shared).closed = true;
        Ok(())
    }

    fn heartbeat(&self, status: RunnerStatus) -> Result<Phase, Error> {
        let mut shared = lock(&self.shared);
        shared.status = Some(status);
        Ok(if shared.closed { Phase::Over } else { Phase::Running })
    }

    fn lease(&self, targets: &[TargetKey]) -> Result<Option<Job>, Error> {
        let jobs = &mut lock(&self.shared).jobs;
        let urgent = jobs.values().find(|job| job.work.is_urgent() && targets.contains(&job.target));
        let first =
            urgent.or_else(|| targets.iter().find_map(|key| jobs.values().find(|job| job.target == *key)));
        Ok(first.map(|job| job.id).and_then(|id| jobs.remove(&id)))
    }

    fn post(&self, report: Report) -> Result<(), Error> {
        self.outbox.send(report).expect("the queue holds both ends of its channel");
        Ok(())
    }

    fn known_faults(&self) -> Result<Vec<KnownFault>, Error> {
        Ok(lock(&self.shared).faults.values().cloned().collect())
    }

    fn leave(&self) -> Result<(), Error> {
        lock(&self.shared).status = None;
        Ok(())
    }
}
