//! The failures that wait for triage.

use std::collections::BTreeMap;
use std::time::Duration;

use rusqlite::{Row, params};
use serde_json::{from_str, to_string};
use sha2::{Digest, Sha256};
use warpsmith_gen::config::GENERATOR_VERSION;

use super::Store;
use crate::Error;
use crate::failure::{StoredFailure, Waiting};
use crate::job::TargetKey;

const ALL: &str = "SELECT failures.number, configs.config, recipe, verdict, symptom, novelty, seconds, target
                   FROM failures JOIN configs ON configs.number = failures.config";
/// Roughly what a failure's row and its two index entries take on the disk.
const BYTES: &str = "64 + 2 * (octet_length(target) + octet_length(symptom)) + octet_length(recipe)";

/// The failures of one target that have one symptom.
pub(crate) struct SymptomCount {
    pub target: TargetKey,
    pub symptom: String,
    pub waiting: u64,
    /// The highest.
    pub novelty: f64,
    /// The mean.
    pub cost: Duration,
}

impl Store {
    /// Returns the most bytes that this may have added.
    pub fn add_failure(&self, target: &TargetKey, failure: &StoredFailure) -> Result<u64, Error> {
        let StoredFailure { config, recipe, verdict, symptom, novelty, cost } = failure;
        let config = to_string(config)?;
        let digest =
            Sha256::new_with_prefix(GENERATOR_VERSION.to_le_bytes()).chain_update(&config).finalize();
        let mut add = self.db.prepare_cached("INSERT OR IGNORE INTO configs VALUES (NULL, ?1, ?2, ?3)")?;
        let config_bytes = add.execute(params![&digest[..], GENERATOR_VERSION, config])? * config.len();
        let mut add = self.db.prepare_cached(&format!(
            "INSERT INTO failures SELECT NULL, ?1, ?2, ?3, ?4, ?5, number, ?6 FROM configs WHERE digest = ?7
             RETURNING {BYTES}"
        ))?;
        let (target, seconds, recipe) = (target.as_str(), cost.as_secs_f64(), to_string(recipe)?);
        let values = params![target, symptom, novelty, seconds, to_string(verdict)?, recipe, &digest[..]];
        Ok(add.query_row(values, |row| row.get::<_, u64>(0))? + config_bytes as u64)
    }

    pub fn remove_failures(&self, numbers: &[i64]) -> Result<(), Error> {
        if !numbers.is_empty() {
            self.delete("number IN (SELECT value FROM json_each(?1))", &to_string(numbers)?)?;
        }
        Ok(())
    }

    /// The next failures of a symptom, less those numbered in `taken`: the most novel, then the oldest.
    pub fn next_failures(
        &self,
        target: &TargetKey,
        symptom: &str,
        taken: &[i64],
        most: u32,
    ) -> Result<Vec<Waiting>, Error> {
        let mut next = self.db.prepare_cached(&format!(
            "{ALL} WHERE target = ?1 AND symptom = ?2 AND failures.number NOT IN (SELECT value FROM json_each(?3))
             ORDER BY novelty DESC, failures.number LIMIT ?4"
        ))?;
        next.query_and_then(params![target.as_str(), symptom, to_string(taken)?, most], waiting)?.collect()
    }

    /// How many failures wait, for each target that has any.
    pub fn waiting(&self) -> Result<BTreeMap<TargetKey, u64>, Error> {
        Ok(self
            .documents("SELECT json_array(target, count(*)) FROM failures GROUP BY target")?
            .into_iter()
            .collect())
    }

    pub fn symptoms(&self) -> Result<Vec<SymptomCount>, Error> {
        let query =
            "SELECT target, symptom, count(*), max(novelty), avg(seconds) FROM failures GROUP BY 1, 2";
        let count = |row: &Row| {
            let (target, symptom, waiting, novelty, seconds) = row.try_into()?;
            Ok(SymptomCount {
                target: TargetKey::new(target),
                symptom,
                waiting,
                novelty,
                cost: duration(seconds),
            })
        };
        self.db.prepare(query)?.query_and_then([], count)?.collect()
    }

    pub fn failure_bytes(&self) -> Result<u64, Error> {
        let query = format!(
            "SELECT (SELECT total({BYTES}) FROM failures) + (SELECT total(octet_length(config)) FROM configs)"
        );
        Ok(self.db.query_row(&query, [], |row| row.get::<_, f64>(0))? as u64)
    }

    /// Drops the last tenth of the queue of the symptom that takes most room. Says whose they were.
    pub fn drop_commonest_failures(&self) -> Result<BTreeMap<TargetKey, u64>, Error> {
        let last = format!(
            "number IN (
                WITH largest AS (SELECT target, symptom, count(*) AS size FROM failures
                                 GROUP BY 1, 2 ORDER BY total({BYTES}) DESC LIMIT 1)
                SELECT number FROM failures JOIN largest USING (target, symptom)
                ORDER BY novelty, number DESC LIMIT coalesce((SELECT size / ?1 + 1 FROM largest), 0))"
        );
        self.delete(&last, &10)
    }

    /// Drops the failures whose seeds now stand for other kernels. Says whose they were.
    pub fn drop_outdated_failures(&self) -> Result<BTreeMap<TargetKey, u64>, Error> {
        self.delete("config IN (SELECT number FROM configs WHERE generator <> ?1)", &GENERATOR_VERSION)
    }

    /// Adds the failures that wait in another campaign, as far as this release can make them again.
    pub fn copy_failures_from(&self, other: &Store) -> Result<(), Error> {
        let mut all = other.db.prepare(&format!("{ALL} WHERE generator = ?1 ORDER BY failures.number"))?;
        let mut rows = all.query([GENERATOR_VERSION])?;
        self.in_one_step(|| {
            while let Some(row) = rows.next()? {
                self.add_failure(&TargetKey::new(row.get("target")?), &waiting(row)?.failure)?;
            }
            Ok(())
        })
    }

    /// Deletes the failures that meet a condition, and the configs that only they had.
    fn delete(
        &self,
        condition: &str,
        value: &dyn rusqlite::ToSql,
    ) -> Result<BTreeMap<TargetKey, u64>, Error> {
        let mut counts = BTreeMap::new();
        let mut delete =
            self.db.prepare(&format!("DELETE FROM failures WHERE {condition} RETURNING target"))?;
        for target in delete.query_map([value], |row| row.get(0))? {
            *counts.entry(TargetKey::new(target?)).or_default() += 1;
        }
        let unused =
            "DELETE FROM configs WHERE NOT EXISTS (SELECT 1 FROM failures WHERE config = configs.number)";
        self.db.execute(unused, [])?;
        Ok(counts)
    }
}

fn waiting(row: &Row) -> Result<Waiting, Error> {
    let text = |column| row.get::<_, String>(column);
    let failure = StoredFailure {
        config: from_str(&text(1)?)?,
        recipe: from_str(&text(2)?)?,
        verdict: from_str(&text(3)?)?,
        symptom: text(4)?,
        novelty: row.get(5)?,
        cost: duration(row.get(6)?),
    };
    Ok(Waiting { number: row.get(0)?, failure })
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
