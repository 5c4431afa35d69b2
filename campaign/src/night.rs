//! How a campaign went, from its store.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use warpsmith_reports::page::{self, Night, State, Suspect, Work};

use crate::incident::{Incident, IncidentKind};
use crate::status::{self, Status};
use crate::store::{Records, Store};
use crate::{Error, folder};

/// When the campaign in `dir` ran, what stopped its targets, and what still waits.
pub fn night(dir: &Path) -> Result<Night, Error> {
    let store = Store::read(dir)?;
    of(dir, &store, &store.load()?)
}

pub(crate) fn of(dir: &Path, store: &Store, records: &Records) -> Result<Night, Error> {
    let (mut night, waiting) = (Night::default(), store.waiting()?);
    night.state = match status::of(dir, store)? {
        Status::Running => State::Running,
        Status::Ended => State::Ended,
        Status::Killed => State::Killed,
    };
    night.runs = store.runs()?.iter().map(|run| page::Run::new(run.started, run.last_saved)).collect();
    night.targets.extend(records.targets.iter().map(|(key, target)| {
        let mut work = Work::default();
        work.target.clone_from(&target.name);
        work.at_work = records.at_work(key);
        work.swept = target.swept();
        work.waiting = waiting.get(key).copied().unwrap_or(0);
        work
    }));
    night.incidents = store.incidents()?.into_iter().map(incident).collect();
    night.waiting = waiting.values().sum();
    night.suspects = suspects(dir);
    Ok(night)
}

fn incident(incident: Incident) -> page::Incident {
    let mut shown = page::Incident::default();
    shown.kind = match incident.kind {
        IncidentKind::Rest => "rest",
        IncidentKind::Loss => "device lost",
        IncidentKind::SetAside => "job set aside",
    }
    .into();
    (shown.target, shown.host, shown.reason) = (incident.target, incident.host, incident.reason);
    (shown.time, shown.length) = (Some(incident.time), incident.length);
    shown.files = incident.kernel.into_iter().chain(incident.report).collect();
    shown
}

/// In the order of their numbers. The user may have deleted any of them.
fn suspects(dir: &Path) -> Vec<Suspect> {
    let mut places = folder::files(dir, Path::new("suspects"));
    places.sort_by_key(|place| place.as_os_str().len());
    places.iter().filter_map(|place| suspect(dir, place)).collect()
}

fn suspect(dir: &Path, place: &Path) -> Option<Suspect> {
    let mut suspect = Suspect::default();
    let files: Vec<PathBuf> = folder::files(dir, place);
    let reason = fs::read_to_string(dir.join(place).join("reason.txt")).ok()?;
    suspect.reason = reason.lines().take(1).join("");
    suspect.files = files;
    Some(suspect)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suspect_that_was_deleted_hides_no_later_one() {
        let dir = tempfile::tempdir().unwrap();
        for number in ["0", "2", "10"] {
            let place = dir.path().join("suspects").join(number);
            fs::create_dir_all(&place).unwrap();
            fs::write(place.join("reason.txt"), number).unwrap();
        }
        let reasons = suspects(dir.path()).into_iter().map(|suspect| suspect.reason).collect_vec();
        assert_eq!(reasons, ["0", "2", "10"]);
    }
}
