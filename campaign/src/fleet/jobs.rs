//! Jobs in the database. Graphile Worker's queue does the leasing, the heartbeats and the recovery
//! of a dead worker's jobs; this names the targets to it, and carries the jobs in and out.

use std::collections::BTreeMap;
use std::sync::Mutex;

use graphile_worker::sql::complete_job::complete_job;
use graphile_worker::sql::get_job::get_job;
use graphile_worker::sql::task_identifiers::{TaskDetails, get_tasks_details};
use graphile_worker::sql::worker_heartbeat::registration::{worker_deregister, worker_heartbeat};
use graphile_worker::{Job as Lease, JobSpec, RawJobSpec, SweepStaleWorkersOptions, WorkerUtils};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, PgPool};

use super::QUEUE_SCHEMA;
use super::link::CallError;
use super::manifest::Revision;
use crate::job::{Job, JobId, TargetKey};
use crate::machine::random;
use crate::queue::RunnerStatus;
use crate::threads::lock;

pub(super) struct Jobs {
    pool: PgPool,
    utils: WorkerUtils,
    revision: Revision,
    /// What the queue knows this process as.
    name: Mutex<String>,
    tasks: Mutex<BTreeMap<TargetKey, TaskDetails>>,
    held: Mutex<BTreeMap<JobId, Lease>>,
}

impl Jobs {
    pub fn new(pool: &PgPool, revision: Revision) -> Jobs {
        let (utils, name) = (WorkerUtils::new(pool, QUEUE_SCHEMA), Mutex::new(new_name()));
        Jobs { pool: pool.clone(), utils, revision, name, tasks: Mutex::default(), held: Mutex::default() }
    }

    pub async fn add(&self, jobs: &[Job]) -> Result<(), CallError> {
        let keys: Vec<_> = jobs.iter().map(|job| self.key(job.id)).collect();
        let present = sqlx::query_scalar("SELECT key FROM warpsmith_queue.jobs WHERE key = any($1)");
        let present: Vec<String> = present.bind(&keys).fetch_all(&self.pool).await?;
        let new =
            jobs.iter().zip(keys).filter(|(_, key)| !present.contains(key)).map(|(job, key)| RawJobSpec {
                identifier: self.task(&job.target),
                // As text within the JSON, since PostgreSQL refuses a NUL that a kernel may hold.
                payload: json!({ "job": json!(job).to_string() }),
                spec: JobSpec { job_key: Some(key), ..JobSpec::default() },
            });
        self.utils.add_raw_jobs(&new.collect::<Vec<_>>()).await?;
        Ok(())
    }

    pub async fn remove(&self, jobs: &[JobId]) -> Result<(), CallError> {
        let keys: Vec<_> = jobs.iter().map(|&id| self.key(id)).collect();
        let remove = sqlx::query("SELECT warpsmith_queue.remove_job(key) FROM unnest($1::text[]) AS key");
        remove.bind(keys).execute(&self.pool).await?;
        Ok(())
    }

    /// Those of earlier campaigns too. The store has what a resumed campaign needs.
    pub async fn remove_all(&self) -> Result<(), CallError> {
        let remove =
            "SELECT warpsmith_queue.remove_job(key) FROM warpsmith_queue.jobs WHERE locked_by IS NULL";
        sqlx::query(remove).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn lease(&self, target: &TargetKey) -> Result<Option<Job>, CallError> {
        let mut connection = self.pool.acquire().await?;
        let (task, name) = (self.details(&mut connection, target).await?, self.name());
        let rename_if_unanswered = RenameOnDrop(&self.name);
        let lease = get_job(&mut *connection, &task, QUEUE_SCHEMA, &name, &[], None).await?;
        std::mem::forget(rename_if_unanswered);
        let Some(lease) = lease else { return Ok(None) };
        let job: Job = serde_json::from_str(lease.payload()["job"].as_str().unwrap_or_default())
            .map_err(|error| CallError::Permanent(format!("a job cannot be decoded: {error}")))?;
        lock(&self.held).insert(job.id, lease);
        Ok(Some(job))
    }

    /// Ends a lease within the caller's transaction. Once that commits, call [`Jobs::forget`].
    pub async fn complete(&self, change: &mut PgConnection, id: JobId) -> Result<(), CallError> {
        let Some(lease) = lock(&self.held).get(&id).cloned() else { return Ok(()) };
        Ok(complete_job(change, &lease, &self.name(), QUEUE_SCHEMA).await?)
    }

    pub fn forget(&self, id: JobId) {
        lock(&self.held).remove(&id);
    }

    pub async fn heartbeat(&self, status: &RunnerStatus) -> Result<(), CallError> {
        let metadata = json!({ "edition": self.revision.digest, "roster": status });
        Ok(worker_heartbeat(&self.pool, QUEUE_SCHEMA, &self.name(), Some(metadata)).await?)
    }

    pub async fn leave(&self) -> Result<(), CallError> {
        self.utils.force_unlock_workers(&[&self.name()]).await?;
        Ok(worker_deregister(&self.pool, QUEUE_SCHEMA, &self.name()).await?)
    }

    /// Strikes off the workers that have been silent for a lease, and frees their jobs.
    pub async fn sweep(&self) -> Result<(), CallError> {
        let (sweep_threshold, recovery_delay) = (Some(self.revision.lease), Some(Default::default()));
        self.utils
            .sweep_stale_workers(SweepStaleWorkersOptions { sweep_threshold, recovery_delay, dry_run: false })
            .await?;
        Ok(())
    }

    /// Of all the workers not yet struck off, so that only the server's clock decides who is dead.
    pub async fn statuses(&self) -> Result<Vec<RunnerStatus>, CallError> {
        let workers = self.utils.list_active_workers(self.revision.lease).await?;
        let ours = |metadata: &Value| metadata["edition"] == self.revision.digest;
        let metadata = workers.into_iter().filter_map(|worker| worker.metadata).filter(ours);
        Ok(metadata
            .filter_map(|mut metadata| serde_json::from_value(metadata["roster"].take()).ok())
            .collect())
    }

    async fn details(
        &self,
        connection: &mut PgConnection,
        target: &TargetKey,
    ) -> Result<TaskDetails, CallError> {
        if let Some(known) = lock(&self.tasks).get(target) {
            return Ok(known.clone());
        }
        let details = get_tasks_details(connection, QUEUE_SCHEMA, vec![self.task(target)]).await?;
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
