//! Jobs in the database. Graphile Worker's queue does the leasing and the heartbeats; this names the
//! targets to it, and carries the jobs in and out.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use graphile_worker::sql::add_job::batch::add_jobs;
use graphile_worker::sql::add_job::types::JobToAdd;
use graphile_worker::sql::complete_job::complete_job;
use graphile_worker::sql::get_job::get_job;
use graphile_worker::sql::recover_workers::recover_dead_worker_jobs;
use graphile_worker::sql::task_identifiers::{TaskDetails, get_tasks_details};
use graphile_worker::sql::worker_heartbeat::active::list_active_workers;
use graphile_worker::sql::worker_heartbeat::registration::worker_deregister;
use graphile_worker::{Job as Lease, JobSpec};
use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use super::QUEUE_SCHEMA;
use super::link::CallError;
use super::manifest::Revision;
use crate::job::{Job, JobId, TargetKey};
use crate::machine::random;
use crate::queue::{Phase, RunnerStatus};
use crate::threads::lock;

pub(super) struct Jobs {
    revision: Revision,
    /// What the queue knows this process as.
    name: Mutex<String>,
    tasks: Mutex<BTreeMap<TargetKey, TaskDetails>>,
    held: Mutex<BTreeMap<JobId, Lease>>,
}

impl Jobs {
    pub fn new(revision: Revision) -> Jobs {
        Jobs { revision, name: Mutex::new(new_name()), tasks: Mutex::default(), held: Mutex::default() }
    }

    pub async fn add(&self, db: &mut PgConnection, jobs: &[Job]) -> Result<(), CallError> {
        let keys = jobs.iter().map(|job| self.key(job.id)).collect_vec();
        let present = sqlx::query_scalar("SELECT key FROM warpsmith_queue.jobs WHERE key = any($1)");
        let present: Vec<String> = present.bind(&keys).fetch_all(&mut *db).await?;
        let new = jobs.iter().zip(keys).filter(|(_, key)| !present.contains(key)).map(|(job, key)| {
            // The lowest priority goes first.
            let priority = Some(-i16::from(job.work.is_urgent()));
            (job, self.task(&job.target), JobSpec { job_key: Some(key), priority, ..JobSpec::default() })
        });
        let new = new.collect_vec();
        let new = new.iter().map(|(job, identifier, spec)| {
            // As text within the JSON, since PostgreSQL refuses a NUL that a kernel may hold.
            JobToAdd { identifier, payload: json!({ "job": json!(job).to_string() }), spec }
        });
        add_jobs(db, QUEUE_SCHEMA, &new.collect_vec(), &TaskDetails::new(), false, false).await?;
        Ok(())
    }

    pub async fn remove(&self, db: &mut PgConnection, jobs: &[JobId]) -> Result<(), CallError> {
        let keys = jobs.iter().map(|&id| self.key(id)).collect_vec();
        let remove = sqlx::query("SELECT warpsmith_queue.remove_job(key) FROM unnest($1::text[]) AS key");
        remove.bind(keys).execute(db).await?;
        Ok(())
    }

    /// Those of earlier campaigns too. The store has what a resumed campaign needs.
    pub async fn remove_all(&self, db: &mut PgConnection) -> Result<(), CallError> {
        let remove =
            "SELECT count(*) FROM warpsmith_queue.complete_jobs(array(SELECT id FROM warpsmith_queue.jobs))";
        sqlx::query(remove).execute(db).await?;
        Ok(())
    }

    /// An urgent job of any of these targets, or else a job of the first that has one.
    pub async fn lease(
        &self,
        db: &mut PgConnection,
        targets: &[TargetKey],
    ) -> Result<Option<Job>, CallError> {
        for task in self.tasks_with_jobs(db, targets).await? {
            let (name, rename_if_unanswered) = (self.name(), RenameOnDrop(&self.name));
            let lease = get_job(&mut *db, &task, QUEUE_SCHEMA, &name, &[], None).await?;
            std::mem::forget(rename_if_unanswered);
            if let Some(lease) = lease {
                let job = decode(&lease)
                    .map_err(|error| CallError::Permanent(format!("a job cannot be decoded: {error}")))?;
                lock(&self.held).insert(job.id, lease);
                return Ok(Some(job));
            }
        }
        Ok(None)
    }

    /// To ask the queue for a target that has no job would make it read all the others' jobs.
    async fn tasks_with_jobs(
        &self,
        db: &mut PgConnection,
        targets: &[TargetKey],
    ) -> Result<Vec<TaskDetails>, CallError> {
        let mut tasks = Vec::new();
        for target in targets {
            tasks.push(self.details(db, target).await?);
        }
        let first = "SELECT (SELECT min(priority) FROM warpsmith_queue._private_jobs WHERE task_id = task AND is_available)
                     FROM unnest($1::int[]) AS task";
        let ids = tasks.iter().flat_map(TaskDetails::task_ids).collect_vec();
        let priorities: Vec<Option<i16>> = sqlx::query_scalar(first).bind(ids).fetch_all(db).await?;
        let with_jobs = priorities.into_iter().zip(tasks).filter(|(priority, _)| priority.is_some());
        Ok(with_jobs.sorted_by_key(|(priority, _)| *priority).map(|(_, task)| task).collect())
    }

    pub async fn complete(&self, db: &mut PgConnection, id: JobId) -> Result<(), CallError> {
        let Some(lease) = lock(&self.held).get(&id).cloned() else { return Ok(()) };
        complete_job(db, &lease, &self.name(), QUEUE_SCHEMA).await?;
        lock(&self.held).remove(&id);
        Ok(())
    }

    /// It is the commonest call, so it is one statement, and does not wait for the server's disk.
    pub async fn heartbeat(&self, db: &mut PgConnection, status: &RunnerStatus) -> Result<Phase, CallError> {
        let beat = "SELECT EXISTS (SELECT FROM warpsmith.campaigns WHERE running AND edition = $1),
                           set_config('synchronous_commit', 'off', true), warpsmith_queue.worker_heartbeat($2, $3::json)";
        let metadata = json!({ "edition": self.revision.digest, "roster": status }).to_string();
        let beat = sqlx::query_scalar(beat).bind(&self.revision.digest).bind(self.name()).bind(metadata);
        Ok(if beat.fetch_one(db).await? { Phase::Running } else { Phase::Over })
    }

    pub async fn leave(&self, db: &mut PgConnection) -> Result<(), CallError> {
        recover_dead_worker_jobs(&mut *db, QUEUE_SCHEMA, &[self.name()], Duration::ZERO).await?;
        Ok(worker_deregister(db, QUEUE_SCHEMA, &self.name()).await?)
    }

    /// Of all the workers not yet struck off, so that only the server's clock decides who is dead.
    pub async fn statuses(&self, db: &mut PgConnection) -> Result<Vec<RunnerStatus>, CallError> {
        let workers = list_active_workers(db, QUEUE_SCHEMA, self.revision.lease).await?;
        let ours = |metadata: &Value| metadata["edition"] == self.revision.digest;
        let metadata = workers.into_iter().filter_map(|worker| worker.metadata).filter(ours);
        Ok(metadata
            .filter_map(|mut metadata| serde_json::from_value(metadata["roster"].take()).ok())
            .collect())
    }

    async fn details(&self, db: &mut PgConnection, target: &TargetKey) -> Result<TaskDetails, CallError> {
        if let Some(known) = lock(&self.tasks).get(target) {
            return Ok(known.clone());
        }
        let details = get_tasks_details(db, QUEUE_SCHEMA, vec![self.task(target)]).await?;
        lock(&self.tasks).insert(target.clone(), details.clone());
        Ok(details)
    }

    /// The queue's task that stands for a target. A digest, since a task's name has a limited length.
    fn task(&self, target: &TargetKey) -> String {
        hex::encode(Sha256::new_with_prefix(&self.revision.digest).chain_update(target.as_str()).finalize())
    }

    fn key(&self, id: JobId) -> String {
        format!("{}/{id}", self.revision.digest)
    }

    fn name(&self) -> String {
        lock(&self.name).clone()
    }
}

pub(super) fn decode(lease: &Lease) -> serde_json::Result<Job> {
    serde_json::from_str(lease.payload()["job"].as_str().unwrap_or_default())
}

/// If a request for a job gets no answer, the job may be leased to a worker that does not know it.
/// So the worker takes a new name, the old one falls silent, and the queue recovers its jobs.
struct RenameOnDrop<'a>(&'a Mutex<String>);

impl Drop for RenameOnDrop<'_> {
    fn drop(&mut self) {
        *lock(self.0) = new_name();
    }
}

fn new_name() -> String {
    format!("warpsmith-{:016x}", random())
}
