//! The queue of a campaign on many machines, in PostgreSQL.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use warpsmith_oracle::triage::KnownFault;

use super::jobs::Jobs;
use super::link::Link;
use super::manifest::Revision;
use super::self_contained::is_self_contained;
use super::{dead_workers, reports};
use crate::job::{Job, JobId, TargetKey};
use crate::queue::{Pace, Phase, Queue, Report, RunnerStatus};
use crate::threads::lock;
use crate::{Error, Event};

const HEARTBEATS_IN_A_LEASE: u32 = 10;
const JOBS_IN_A_LEASE: u32 = 6;
/// How long the coordinator lets reports gather when it has caught up.
const GATHER: Duration = Duration::from_millis(200);

pub(crate) struct FleetQueue<'a> {
    link: Link<'a>,
    revision: Revision,
    jobs: Jobs,
    inbox: Mutex<Inbox>,
    workers: Mutex<Option<LiveWorkers>>,
    faults: Mutex<Faults>,
}

#[derive(Default)]
struct Inbox {
    /// Reports that the coordinator has been given and has not acknowledged.
    delivered: Vec<i64>,
    has_caught_up: bool,
}

/// The known faults as far as they have been fetched, so that a new one does not send all to every worker.
#[derive(Default)]
struct Faults {
    by_id: BTreeMap<String, KnownFault>,
    last_change: i64,
}

/// The workers, as the coordinator last found them.
struct LiveWorkers {
    looked: Instant,
    /// Since when they have been looked for without a gap.
    unbroken_since: Instant,
    statuses: Vec<RunnerStatus>,
}

impl<'a> FleetQueue<'a> {
    pub(super) fn new(link: Link<'a>, revision: Revision) -> FleetQueue<'a> {
        let (link, jobs) = (link.under_lease(revision.lease), Jobs::new(revision.clone()));
        let (inbox, workers, faults) = Default::default();
        FleetQueue { link, revision, jobs, inbox, workers, faults }
    }

    /// Shows that the coordinator is alive, and finds out which workers are.
    fn find_live_workers(&self, last: Option<&LiveWorkers>) -> Result<LiveWorkers, Error> {
        let Revision { digest, lease, .. } = &self.revision;
        self.link.call(async |db| {
            let alive = "UPDATE warpsmith.campaigns SET alive_until = now() + make_interval(secs => $2) WHERE edition = $1";
            sqlx::query(alive).bind(digest).bind(lease.as_secs_f64()).execute(&mut *db).await?;
            // A gap may have been an outage, in which every worker was silent through no fault of its own.
            let looked = Instant::now();
            let unbroken = last.filter(|last| looked - last.looked < *lease / 2);
            let unbroken_since = unbroken.map_or(looked, |last| last.unbroken_since);
            if looked - unbroken_since > *lease {
                dead_workers::sweep(db, &self.revision).await?;
            }
            Ok(LiveWorkers { looked, unbroken_since, statuses: self.jobs.statuses(db).await? })
        })
    }
}

impl Queue for FleetQueue<'_> {
    fn pace(&self) -> Pace {
        Pace {
            job: self.revision.lease / JOBS_IN_A_LEASE,
            heartbeat: self.revision.lease / HEARTBEATS_IN_A_LEASE,
        }
    }

    fn offer(&self, jobs: &[Job]) -> Result<(), Error> {
        if jobs.is_empty() { Ok(()) } else { self.link.call(async |db| self.jobs.add(db, jobs).await) }
    }

    fn withdraw(&self, jobs: &[JobId]) -> Result<(), Error> {
        self.link.call(async |db| self.jobs.remove(db, jobs).await)
    }

    fn receive(&self) -> Result<Vec<Report>, Error> {
        let mut inbox = lock(&self.inbox);
        // Each turn of the coordinator looks at every worker, which would cost a core if each report had one.
        if inbox.has_caught_up {
            std::thread::sleep(GATHER.min(self.pace().heartbeat));
        }
        let rows = self.link.call(async |db| reports::next(db, &self.revision, &inbox.delivered).await)?;
        inbox.has_caught_up = rows.len() < reports::AT_ONCE;
        inbox.delivered.extend(rows.iter().map(|(id, _)| id));
        let skip = |error: &serde_json::Error| {
            (self.link.observer)(Event::Notice(format!("a report cannot be decoded: {error}")))
        };
        Ok(rows
            .iter()
            .filter_map(|(_, report)| serde_json::from_slice(report).inspect_err(skip).ok())
            .collect())
    }

    fn acknowledge(&self) -> Result<(), Error> {
        let delivered = &mut lock(&self.inbox).delivered;
        self.link.call(async |db| reports::delete(db, delivered).await)?;
        delivered.clear();
        Ok(())
    }

    fn publish(&self, faults: Vec<KnownFault>) -> Result<(), Error> {
        let ids: Vec<_> = faults.iter().map(|fault| fault.signature.id().to_string()).collect();
        let bodies = faults.iter().map(serde_json::to_vec).collect::<Result<Vec<_>, _>>()?;
        let upsert = "INSERT INTO warpsmith.faults (campaign, id, fault) SELECT $1, * FROM unnest($2::text[], $3::bytea[])
                      ON CONFLICT (campaign, id) DO UPDATE SET fault = excluded.fault, change = excluded.change";
        self.link.call(async |db| {
            sqlx::query(upsert)
                .bind(&self.revision.identity)
                .bind(&ids)
                .bind(&bodies)
                .execute(&mut *db)
                .await?;
            Ok(())
        })
    }

    fn statuses(&self) -> Result<Vec<RunnerStatus>, Error> {
        let mut last = lock(&self.workers);
        let workers = match last.take() {
            Some(workers) if workers.looked.elapsed() < self.pace().heartbeat / 2 => workers,
            stale => self.find_live_workers(stale.as_ref())?,
        };
        Ok(last.insert(workers).statuses.clone())
    }

    fn close(&self) -> Result<(), Error> {
        self.link.call(async |db| {
            let close = sqlx::query("UPDATE warpsmith.campaigns SET running = false WHERE edition = $1");
            if close.bind(&self.revision.digest).execute(&mut *db).await?.rows_affected() > 0 {
                self.jobs.remove_all(db).await?;
            }
            Ok(())
        })
    }

    fn heartbeat(&self, status: RunnerStatus) -> Result<Phase, Error> {
        self.link.call(async |db| self.jobs.heartbeat(db, &status).await)
    }

    fn lease(&self, targets: &[TargetKey]) -> Result<Option<Job>, Error> {
        while let Some(job) = self.link.call(async |db| self.jobs.lease(db, targets).await)? {
            if job.work.carried_cases().into_iter().all(is_self_contained) {
                return Ok(Some(job));
            }
            self.post(Report::declined(job))?;
        }
        Ok(None)
    }

    /// A transaction would hold its locks if the link died within it. If the worker dies between the two
    /// steps instead, the job is done again and counted once.
    fn post(&self, report: Report) -> Result<(), Error> {
        let body = serde_json::to_vec(&report)?;
        self.link.call(async |db| reports::insert(db, &self.revision, &body).await)?;
        let Report::Worked { job, .. } = report else { return Ok(()) };
        self.link.call(async |db| self.jobs.complete(db, job).await)
    }

    fn known_faults(&self) -> Result<Vec<KnownFault>, Error> {
        let mut faults = lock(&self.faults);
        let newer = "SELECT change, id, fault FROM warpsmith.faults WHERE campaign = $1 AND change > $2 ORDER BY change";
        let rows: Vec<(i64, String, Vec<u8>)> = self.link.call(async |db| {
            Ok(sqlx::query_as(newer)
                .bind(&self.revision.identity)
                .bind(faults.last_change)
                .fetch_all(db)
                .await?)
        })?;
        for (change, id, body) in rows {
            faults.by_id.insert(id, serde_json::from_slice(&body)?);
            faults.last_change = change;
        }
        Ok(faults.by_id.values().cloned().collect())
    }

    fn leave(&self) -> Result<(), Error> {
        self.link.call(async |db| self.jobs.leave(db).await)
    }
}
