//! The incidents, and the kernels that lost devices.

use rusqlite::params;
use serde_json::to_string;
use warpsmith_oracle::Finding;

use super::Store;
use crate::Error;
use crate::incident::Incident;

impl Store {
    /// Adds an incident, or replaces an earlier report of it. Says whether it is new.
    pub fn put_incident(&self, incident: &Incident, unconfirmed: Option<&Finding>) -> Result<bool, Error> {
        let time = humantime::format_rfc3339_nanos(incident.time).to_string();
        let (target, kind) = (&incident.target, to_string(&incident.kind)?);
        let mut same =
            self.db.prepare("SELECT 1 FROM incidents WHERE (time, target, kind) = (?1, ?2, ?3)")?;
        let is_new = !same.exists([&time, target, &kind])?;
        let values =
            params![time, target, kind, to_string(incident)?, unconfirmed.map(to_string).transpose()?];
        self.db.execute("REPLACE INTO incidents VALUES (?1, ?2, ?3, ?4, ?5)", values)?;
        Ok(is_new)
    }

    /// The earliest first.
    pub fn incidents(&self) -> Result<Vec<Incident>, Error> {
        self.documents("SELECT incident FROM incidents ORDER BY time")
    }

    /// The kernel that lost a device in this incident, with all that its report needs.
    pub fn unconfirmed(&self, incident: &Incident) -> Result<Option<Finding>, Error> {
        let time = humantime::format_rfc3339_nanos(incident.time).to_string();
        let query = "SELECT unconfirmed FROM incidents WHERE (time, target, kind) = (?1, ?2, ?3)";
        let values = [&time, &incident.target, &to_string(&incident.kind)?];
        let text: Option<String> = self.db.query_row(query, values, |row| row.get(0))?;
        Ok(text.as_deref().map(serde_json::from_str).transpose()?)
    }
}
