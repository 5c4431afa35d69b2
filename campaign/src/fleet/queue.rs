//! The queue of a campaign on many machines. A report stays in the database until the coordinator
//! has saved it, so either side may die or the database restart, and nothing is lost.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use warpsmith_oracle::triage::KnownFault;

use super::jobs::Jobs;
use super::link::Link;
use super::manifest::Revision;
use super::self_contained::is_self_contained;
use crate::job::{Job, JobId, TargetKey};
use crate::queue::{Pace, Phase, Queue, Report, RunnerStatus};
use crate::threads::lock;
use crate::{Error, Event};

const HEARTBEATS_IN_A_LEASE: u32 = 10;
const JOBS_IN_A_LEASE: u32 = 6;
const REPORTS_AT_ONCE: i64 = 500;
/// How long the coordinator lets reports gather when it has caught up.
const GATHER: Duration = Duration::from_millis(200);

pub(crate) struct FleetQueue<'a> {
    link: Link<'a>,
    revision: Revision,
    jobs: Jobs,
    /// Reports that the coordinator has been given and has not acknowledged.
    delivered: Mutex<Vec<i64>>,
    workers: Mutex<Option<LiveWorkers>>,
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
        let jobs = Jobs::new(&link.pool, revision.clone());
        FleetQueue { link, revision, jobs, delivered: Mutex::default(), workers: Mutex::default() }
    }

    /// Shows that the coordinator is alive, and finds out which workers are.
    fn find_live_workers(&self, last: Option<&LiveWorkers>) -> Result<LiveWorkers, Error> {
        let Revision { digest, lease, .. } = &self.revision;
        self.link.call(async || {
            let alive = "UPDATE warpsmith.campaigns SET alive_until = now() + make_interval(secs => $2) WHERE edition = $1";
            sqlx::query(alive).bind(digest).bind(lease.as_secs_f64()).execute(&self.link.pool).await?;
            // A gap may have been an outage, in which every worker was silent through no fault of its own.
            let looked = Instant::now();
            let unbroken = last.filter(|last| looked - last.looked < *lease / 2);
            let unbroken_since = unbroken.map_or(looked, |last| last.unbroken_since);
            if looked - unbroken_since > *lease {
                self.jobs.sweep().await?;
            }
            Ok(LiveWorkers { looked, unbroken_since, statuses: self.jobs.statuses().await? })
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
        if jobs.is_empty() { Ok(()) } else { self.link.call(async || self.jobs.add(jobs).await) }
    }

    fn withdraw(&self, jobs: &[JobId]) -> Result<(), Error> {
        self.link.call(async || self.jobs.remove(jobs).await)
    }

    fn receive(&self) -> Result<Vec<Report>, Error> {
        let mut delivered = lock(&self.delivered);
        let next = "SELECT id, report FROM warpsmith.reports
                    WHERE campaign = $1 AND id NOT IN (SELECT unnest($2::bigint[])) ORDER BY id LIMIT $3";
        let rows: Vec<(i64, Vec<u8>)> = self.link.call(async || {
            let query =
                sqlx::query_as(next).bind(&self.revision.identity).bind(&*delivered).bind(REPORTS_AT_ONCE);
            Ok(query.fetch_all(&self.link.pool).await?)
        })?;
        if rows.is_empty() {
            std::thread::sleep(GATHER.min(self.pace().heartbeat));
        }
        delivered.extend(rows.iter().map(|(id, _)| id));
        let skip = |error: &serde_json::Error| {
            (self.link.observer)(Event::Notice(format!("a report cannot be decoded: {error}")))
        };
        Ok(rows
            .iter()
            .filter_map(|(_, report)| serde_json::from_slice(report).inspect_err(skip).ok())
            .collect())
    }

    fn acknowledge(&self) -> Result<(), Error> {
        let mut delivered = lock(&self.delivered);
        let delete = "DELETE FROM warpsmith.reports WHERE id = any($1)";
        self.link
            .call(async || Ok(sqlx::query(delete).bind(&*delivered).execute(&self.link.pool).await?))?;
        delivered.clear();
        Ok(())
    }

    fn publish(&self, faults: Vec<KnownFault>) -> Result<(), Error> {
        let ids: Vec<_> = faults.iter().map(|fault| fault.signature.id().to_string()).collect();
        let bodies = faults.iter().map(serde_json::to_vec).collect::<Result<Vec<_>, _>>()?;
        let upsert = "INSERT INTO warpsmith.faults SELECT $1, * FROM unnest($2::text[], $3::bytea[])
                      ON CONFLICT (campaign, id) DO UPDATE SET fault = excluded.fault";
        self.link.call(async || {
            sqlx::query(upsert)
                .bind(&self.revision.identity)
                .bind(&ids)
                .bind(&bodies)
                .execute(&self.link.pool)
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
        self.link.call(async || {
            let close = sqlx::query("UPDATE warpsmith.campaigns SET running = false WHERE edition = $1");
            if close.bind(&self.revision.digest).execute(&self.link.pool).await?.rows_affected() > 0 {
                self.jobs.remove_all().await?;
            }
            Ok(())
        })
    }

    fn heartbeat(&self, status: RunnerStatus) -> Result<Phase, Error> {
        self.link.call(async || {
            self.jobs.heartbeat(&status).await?;
            let running = sqlx::query("SELECT FROM warpsmith.campaigns WHERE running AND edition = $1");
            let running = running.bind(&self.revision.digest).fetch_optional(&self.link.pool).await?;
            Ok(running.map_or(Phase::Over, |_| Phase::Running))
        })
    }

    fn lease(&self, targets: &[TargetKey]) -> Result<Option<Job>, Error> {
        for target in targets {
            match self.link.call(async || self.jobs.lease(target).await)? {
                Some(job) if !job.work.carried_cases().into_iter().all(is_self_contained) => {
                    self.post(Report::declined(job))?;
                }
                Some(job) => return Ok(Some(job)),
                None => {}
            }
        }
        Ok(None)
    }

    fn post(&self, report: Report) -> Result<(), Error> {
        let body = serde_json::to_vec(&report)?;
        let job = if let Report::Worked { job, .. } = report { Some(job) } else { None };
        self.link.call(async || {
            let mut change = self.link.pool.begin().await?;
            let insert = sqlx::query("INSERT INTO warpsmith.reports (campaign, report) VALUES ($1, $2)");
            insert.bind(&self.revision.identity).bind(&body).execute(&mut *change).await?;
            if let Some(job) = job {
                self.jobs.complete(&mut change, job).await?;
            }
            Ok(change.commit().await?)
        })?;
        job.into_iter().for_each(|job| self.jobs.forget(job));
        Ok(())
    }

    fn known_faults(&self) -> Result<Vec<KnownFault>, Error> {
        let bodies: Vec<Vec<u8>> = self.link.call(async || {
            let all =
                sqlx::query_scalar("SELECT fault FROM warpsmith.faults WHERE campaign = $1 ORDER BY id");
            Ok(all.bind(&self.revision.identity).fetch_all(&self.link.pool).await?)
        })?;
        bodies.iter().map(|body| Ok(serde_json::from_slice(body)?)).collect()
    }

    fn leave(&self) -> Result<(), Error> {
        self.link.call(async || self.jobs.leave().await)
    }
}
