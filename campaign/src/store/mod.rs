//! The SQLite file in a campaign's folder, on one machine or many. It is the only record that
//! counts: every other file in the folder can be made again from it, kept cases apart.

mod records;
mod schema;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags, OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde_json::{from_str, to_string};
use warpsmith_gen::config::GENERATOR_VERSION;
use warpsmith_oracle::{Finding, FindingId};

pub(crate) use records::{Baseline, Entry, Records};

use crate::job::TargetKey;
use crate::mark::Marked;
use crate::{Description, Error, LAB_VERSION};

const FILE: &str = "campaign.sqlite";

pub(crate) struct Store {
    db: Connection,
}

impl Store {
    pub fn open_or_create(dir: &Path) -> Result<Store, Error> {
        Store::connect(dir, OpenFlags::SQLITE_OPEN_CREATE)
    }

    pub fn open(dir: &Path) -> Result<Store, Error> {
        if !dir.join(FILE).is_file() {
            return Err(Error::NoCampaign(dir.into()));
        }
        Store::connect(dir, OpenFlags::empty())
    }

    /// Keeps SQLite's rollback journal, since a write-ahead log cannot be read from a read-only or
    /// network folder, where baselines are often kept.
    fn connect(dir: &Path, flags: OpenFlags) -> Result<Store, Error> {
        // An absolute path is never taken for a `file:` URI.
        let path = std::path::absolute(dir.join(FILE)).map_err(Error::reading(dir))?;
        let mut db = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        db.busy_timeout(Duration::from_secs(60))?;
        schema::migrate(&mut db, schema::MIGRATIONS)?;
        Ok(Store { db })
    }

    pub fn load(&self) -> Result<Records, Error> {
        let _snapshot = self.db.unchecked_transaction()?;
        Ok(Records {
            totals: self.documents("SELECT state FROM campaign")?.pop().unwrap_or_default(),
            targets: self.documents("SELECT json_array(id, json(state)) FROM lanes")?.into_iter().collect(),
            findings: self.documents("SELECT entry FROM findings ORDER BY number")?,
        })
    }

    /// Saves the totals and these targets, in one step.
    pub fn save<'a>(
        &self,
        records: &Records,
        targets: impl IntoIterator<Item = &'a TargetKey>,
    ) -> Result<(), Error> {
        let change = self.db.unchecked_transaction()?;
        change.execute("REPLACE INTO campaign VALUES (1, ?1)", [to_string(&records.totals)?])?;
        for id in targets {
            change.execute(
                "REPLACE INTO lanes VALUES (?1, ?2)",
                [id.as_str(), &to_string(&records.targets[id])?],
            )?;
        }
        Ok(change.commit()?)
    }

    /// Records that a run begins, and gives its number.
    pub fn begin_run(&self, description: &Description) -> Result<u32, Error> {
        let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let values = params![started, LAB_VERSION, GENERATOR_VERSION, to_string(description)?];
        self.db.execute("INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4)", values)?;
        Ok(self.db.last_insert_rowid() as u32)
    }

    /// Every run's start, versions and description.
    pub fn runs(&self) -> Result<Vec<serde_json::Value>, Error> {
        self.documents(
            "SELECT json_object('started', started, 'lab_version', lab_version, 'generator_version',
                    generator_version, 'description', json(description)) FROM runs ORDER BY number",
        )
    }

    /// Adds or replaces a finding, and notes that its repro folder has yet to be written.
    pub fn put_finding(&self, entry: &Entry, finding: &Finding) -> Result<(), Error> {
        self.db.execute(
            "INSERT INTO findings VALUES (NULL, ?1, ?2, 0, ?3)
             ON CONFLICT (id) DO UPDATE SET entry = ?2, exported = 0, finding = ?3",
            [entry.id.as_str(), &to_string(entry)?, &to_string(finding)?],
        )?;
        Ok(())
    }

    pub fn finding(&self, id: &FindingId) -> Result<Finding, Error> {
        let query = "SELECT finding FROM findings WHERE id = ?1";
        Ok(from_str(&self.db.query_row(query, [id.as_str()], |row| row.get::<_, String>(0))?)?)
    }

    pub fn note_exported(&self, id: &FindingId) -> Result<(), Error> {
        self.db.execute("UPDATE findings SET exported = 1 WHERE id = ?1", [id.as_str()])?;
        Ok(())
    }

    pub fn unexported(&self) -> Result<Vec<FindingId>, Error> {
        self.documents("SELECT json_quote(id) FROM findings WHERE NOT exported")
    }

    pub fn marks(&self) -> Result<BTreeMap<FindingId, Marked>, Error> {
        let query = "SELECT json_array(id, json_object('mark', mark, 'note', note)) FROM marks";
        Ok(self.documents(query)?.into_iter().collect())
    }

    pub fn mark(&self, id: &str, Marked { mark, note }: &Marked) -> Result<(), Error> {
        let known = self.db.query_row("SELECT 1 FROM findings WHERE id = ?1", [id], |_| Ok(())).optional()?;
        known.ok_or_else(|| Error::NoFinding(id.into()))?;
        self.db.execute("REPLACE INTO marks VALUES (?1, ?2, ?3, 0)", params![id, mark.name(), note])?;
        Ok(())
    }

    pub fn baseline(&self) -> Result<Option<Baseline>, Error> {
        Ok(self.documents("SELECT state FROM baseline")?.pop())
    }

    /// Replaces the baseline and the marks that came from it. A mark made here stays.
    pub fn set_baseline(
        &self,
        baseline: &Baseline,
        marks: &BTreeMap<FindingId, Marked>,
    ) -> Result<(), Error> {
        let change = self.db.unchecked_transaction()?;
        change.execute("REPLACE INTO baseline VALUES (1, ?1)", [to_string(baseline)?])?;
        change.execute("DELETE FROM marks WHERE inherited", [])?;
        for (id, Marked { mark, note }) in marks {
            let values = params![id.as_str(), mark.name(), note];
            change.execute("INSERT OR IGNORE INTO marks VALUES (?1, ?2, ?3, 1)", values)?;
        }
        Ok(change.commit()?)
    }

    /// The rows of a query whose one column is JSON.
    fn documents<T: DeserializeOwned>(&self, query: &str) -> Result<Vec<T>, Error> {
        let mut statement = self.db.prepare(query)?;
        statement.query_and_then([], |row| Ok(from_str(&row.get::<_, String>(0)?)?))?.collect()
    }
}
