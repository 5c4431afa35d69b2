//! A manifest is what a worker reads once, on joining: which campaign is running, whether this
//! release can take part, and the corpus.

use std::time::Duration;

use graphile_worker::WorkerUtils;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::Connection;
use warpsmith_gen::config::GENERATOR_VERSION;

use super::QUEUE_SCHEMA;
use super::link::{CallError, Link};
use super::self_contained::is_self_contained;
use crate::corpus::Corpus;
use crate::tuning::Tuning;
use crate::{Error, Event, LAB_VERSION};

/// Changes with the form of the manifest, the jobs or the reports.
const PROTOCOL: i64 = 2;

/// Every release reads the table `campaigns`, if only to refuse, so it may only gain columns.
const TABLES: &str = "
    SELECT pg_advisory_xact_lock(hashtext('warpsmith'));
    CREATE SCHEMA IF NOT EXISTS warpsmith;
    CREATE TABLE IF NOT EXISTS warpsmith.campaigns (
        identity text PRIMARY KEY, edition text NOT NULL, running boolean NOT NULL, alive_until timestamptz NOT NULL,
        protocol bigint NOT NULL, generator bigint NOT NULL, lab_version text NOT NULL, charter bytea NOT NULL);
    CREATE TABLE IF NOT EXISTS warpsmith.reports (id bigserial PRIMARY KEY, campaign text NOT NULL, report bytea NOT NULL);
    CREATE TABLE IF NOT EXISTS warpsmith.faults (campaign text, id text, fault bytea NOT NULL, PRIMARY KEY (campaign, id));
    ALTER TABLE warpsmith.faults ADD COLUMN IF NOT EXISTS change bigserial;
    CREATE INDEX IF NOT EXISTS faults_by_change ON warpsmith.faults (campaign, change);
    CREATE TABLE IF NOT EXISTS warpsmith.deaths (campaign text, work bytea, worker text, PRIMARY KEY (campaign, work, worker));
    CREATE INDEX IF NOT EXISTS jobs_by_target ON warpsmith_queue._private_jobs (task_id, priority) WHERE is_available;
";

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub identity: String,
    /// How long a worker may be silent before its jobs go to others.
    pub lease: Duration,
    pub tuning: Tuning,
    pub corpus: Corpus,
}

/// A campaign under one manifest and one generator. Its jobs go only to workers that have read it.
#[derive(Clone)]
pub(super) struct Revision {
    pub identity: String,
    pub digest: String,
    pub lease: Duration,
}

impl Manifest {
    /// Makes this the database's running campaign, unless another is alive.
    pub(super) fn publish(mut self, link: &Link) -> Result<Revision, Error> {
        self.drop_dependent_kernels(link);
        let body = serde_json::to_vec(&self)?;
        let digest = hex::encode(
            Sha256::new_with_prefix(format!("{PROTOCOL} {GENERATOR_VERSION}")).chain_update(&body).finalize(),
        );
        let published = link.call(async |db| {
            let pool = link.pool();
            let migrated = WorkerUtils::new(&pool, QUEUE_SCHEMA).migrate().await;
            pool.close().await;
            migrated.map_err(|error| {
                let cause = std::error::Error::source(&error).and_then(|cause| cause.downcast_ref());
                cause.map_or_else(|| CallError::Permanent(error.to_string()), CallError::of)
            })?;
            let mut change = db.begin().await?;
            sqlx::raw_sql(TABLES).execute(&mut *change).await?;
            let rival = "SELECT FROM warpsmith.campaigns WHERE running AND alive_until > now() AND identity <> $1";
            if sqlx::query(rival).bind(&self.identity).fetch_optional(&mut *change).await?.is_some() {
                change.rollback().await?;
                return Ok(false);
            }
            sqlx::query("DELETE FROM warpsmith.campaigns").execute(&mut *change).await?;
            sqlx::query("INSERT INTO warpsmith.campaigns VALUES ($1, $2, true, now() + make_interval(secs => $3), $4, $5, $6, $7)")
                .bind(&self.identity)
                .bind(&digest)
                .bind(self.lease.as_secs_f64())
                .bind(PROTOCOL)
                .bind(i64::from(GENERATOR_VERSION))
                .bind(LAB_VERSION)
                .bind(&body)
                .execute(&mut *change)
                .await?;
            change.commit().await?;
            Ok(true)
        })?;
        published
            .then_some(Revision { identity: self.identity, digest, lease: self.lease })
            .ok_or(Error::DatabaseInUse)
    }

    /// The running campaign's, if there is one.
    pub(super) fn read(link: &Link) -> Result<Option<(Manifest, Revision)>, Error> {
        let row: Option<(String, i64, i64, String, Vec<u8>)> = link.call(async |db| {
            let set_up = sqlx::query_scalar("SELECT to_regclass('warpsmith.campaigns') IS NOT NULL");
            let set_up: bool = set_up.fetch_one(&mut *db).await?;
            let running = "SELECT edition, protocol, generator, lab_version, charter FROM warpsmith.campaigns
                           WHERE running AND alive_until > now()";
            Ok(if set_up { sqlx::query_as(running).fetch_optional(db).await? } else { None })
        })?;
        let Some((digest, protocol, generator, lab_version, body)) = row else { return Ok(None) };
        if (protocol, generator) != (PROTOCOL, GENERATOR_VERSION.into()) {
            return Err(Error::Incompatible {
                theirs: format!(
                    "{} (generator {generator}, protocol {protocol})",
                    lab_version.escape_debug()
                ),
                ours: format!("{LAB_VERSION} (generator {GENERATOR_VERSION}, protocol {PROTOCOL})"),
            });
        }
        let mut manifest: Manifest = serde_json::from_slice(&body)?;
        manifest.drop_dependent_kernels(link);
        let revision = Revision { identity: manifest.identity.clone(), digest, lease: manifest.lease };
        Ok(Some((manifest, revision)))
    }

    fn drop_dependent_kernels(&mut self, link: &Link) {
        let dropped = self.corpus.kernels.extract_if(.., |kernel| !is_self_contained(kernel)).count();
        if dropped > 0 {
            let notice = format!(
                "workers will not get {dropped} of the corpus's kernels, which name files or unusual options"
            );
            (link.observer)(Event::Notice(notice));
        }
    }
}
