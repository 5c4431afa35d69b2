//! Strikes off the workers that have been silent for a lease, and gives their jobs to others. Work that
//! several have died with may be what kills them, and is set aside.

use std::time::Duration;

use graphile_worker::sql::complete_job::complete_job;
use graphile_worker::sql::recover_workers::{get_locked_jobs_for_recovery, recover_dead_worker_jobs};
use graphile_worker::sql::worker_heartbeat::stale::{
    delete_stale_workers, list_orphan_locked_workers, list_stale_workers,
};
use serde_json::json;
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use super::link::CallError;
use super::manifest::Revision;
use super::{QUEUE_SCHEMA, jobs, reports};
use crate::job::{Job, Work};
use crate::queue::Report;

const MOST_DEATHS: i64 = 3;

/// Each step is safe to repeat, so no transaction is needed, whose locks would outlive a dead link.
pub(super) async fn sweep(db: &mut PgConnection, revision: &Revision) -> Result<(), CallError> {
    let mut dead = list_stale_workers(&mut *db, QUEUE_SCHEMA, revision.lease).await?;
    dead.extend(list_orphan_locked_workers(&mut *db, QUEUE_SCHEMA, revision.lease).await?);
    for lease in get_locked_jobs_for_recovery(&mut *db, QUEUE_SCHEMA, &dead).await? {
        let is_ours = lease.key().as_ref().is_some_and(|key| key.starts_with(&revision.digest));
        let (true, Ok(job), Some(worker)) = (is_ours, jobs::decode(&lease), lease.locked_by()) else {
            continue;
        };
        let deaths = count_death(db, revision, &job, worker).await?;
        if deaths >= MOST_DEATHS {
            let reason = format!("{deaths} workers died or fell silent while {}", doing(&job.work));
            let report = json!(Report::SetAside { target: job.target, job: job.id, reason });
            reports::insert(db, revision, report.to_string().as_bytes()).await?;
            complete_job(&mut *db, &lease, worker, QUEUE_SCHEMA).await?;
        }
    }
    recover_dead_worker_jobs(&mut *db, QUEUE_SCHEMA, &dead, Duration::ZERO).await?;
    Ok(delete_stale_workers(db, QUEUE_SCHEMA, &dead).await?)
}

/// Counts by the work and not by the job, since work that is withdrawn comes back under another id.
async fn count_death(
    db: &mut PgConnection,
    revision: &Revision,
    job: &Job,
    worker: &str,
) -> Result<i64, CallError> {
    let work = Sha256::digest(json!([job.target, job.work]).to_string());
    let note = sqlx::query("INSERT INTO warpsmith.deaths VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
    note.bind(&revision.identity).bind(&work[..]).bind(worker).execute(&mut *db).await?;
    let count = sqlx::query_scalar("SELECT count(*) FROM warpsmith.deaths WHERE campaign = $1 AND work = $2");
    Ok(count.bind(&revision.identity).bind(&work[..]).fetch_one(db).await?)
}

fn doing(work: &Work) -> String {
    match work {
        Work::Cases(batch) => {
            let profile = batch.profile.map(|profile| format!("{profile} ")).unwrap_or_default();
            format!(
                "trying the {profile}seeds {} to {}",
                batch.seeds.start,
                batch.seeds.end.saturating_sub(1)
            )
        }
        Work::CrossCheck(check) => format!("trying finding {}", check.signature.id()),
        Work::Triage(failures) => format!("triaging {} failures", failures.len()),
    }
}
