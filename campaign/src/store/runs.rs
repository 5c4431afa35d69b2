//! When the campaign ran: one row for each time that it was started.

use std::time::SystemTime;

use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::to_string;
use warpsmith_gen::config::GENERATOR_VERSION;

use super::Store;
use crate::{Description, Error, LAB_VERSION};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    #[serde(with = "humantime_serde")]
    pub started: SystemTime,
    /// When it ended or was last alive. The first format of the store did not record that.
    #[serde(with = "humantime_serde")]
    pub last_saved: Option<SystemTime>,
    /// False while it runs, and for good if it was killed.
    pub ended: bool,
    pub lab_version: String,
    pub generator_version: u32,
    pub description: serde_json::Value,
}

impl Store {
    /// Records that a run begins, and gives its number.
    pub fn begin_run(&self, description: &Description) -> Result<u32, Error> {
        let values = params![now(), LAB_VERSION, GENERATOR_VERSION, to_string(description)?];
        self.db.execute("INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?1, 0)", values)?;
        Ok(self.db.last_insert_rowid() as u32)
    }

    /// Records that a run is alive, or has just ended.
    pub fn note_run(&self, number: u32, ended: bool) -> Result<(), Error> {
        let values = params![number, now(), ended];
        self.db.execute("UPDATE runs SET last_saved = ?2, ended = ?3 WHERE number = ?1", values)?;
        Ok(())
    }

    /// Adds another campaign's runs. Here they have ended, whatever becomes of them there.
    pub fn copy_runs_from(&self, other: &Store) -> Result<(), Error> {
        for Run { started, last_saved, lab_version, generator_version, description, .. } in other.runs()? {
            let (started, last_saved) = (timestamp(started), last_saved.map(timestamp));
            let values =
                params![started, lab_version, generator_version, description.to_string(), last_saved];
            self.db.execute("INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, 1)", values)?;
        }
        Ok(())
    }

    pub fn runs(&self) -> Result<Vec<Run>, Error> {
        self.documents(
            "SELECT json_object('started', started, 'last_saved', last_saved,
                    'ended', json(iif(ended, 'true', 'false')), 'lab_version', lab_version,
                    'generator_version', generator_version, 'description', json(description))
             FROM runs ORDER BY number",
        )
    }
}

fn now() -> String {
    timestamp(SystemTime::now())
}

fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}
