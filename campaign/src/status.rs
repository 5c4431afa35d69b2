//! Whether a campaign is running, has ended, or was killed.

use std::path::Path;

use serde::Serialize;

use crate::Error;
use crate::folder::Lock;
use crate::store::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Running,
    Ended,
    /// Its last run never saved its end, and no process holds the folder.
    Killed,
}

pub(crate) fn of(dir: &Path, store: &Store) -> Result<Status, Error> {
    // The lock is looked at first, since a run saves its end before it lets go.
    let is_held = Lock::is_held(dir);
    Ok(match store.runs()?.last().is_none_or(|run| run.ended) {
        true => Status::Ended,
        false if is_held => Status::Running,
        false => Status::Killed,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Description;

    #[test]
    fn a_run_that_let_go_of_its_folder_without_ending_was_killed() {
        let dir = tempfile::tempdir().unwrap();
        let (lock, store) = (Lock::take(dir.path()).unwrap(), Store::open_or_create(dir.path()).unwrap());
        let run = store.begin_run(&Description::default()).unwrap();
        assert_eq!(of(dir.path(), &store).unwrap(), Status::Running);
        drop(lock);
        assert_eq!(of(dir.path(), &store).unwrap(), Status::Killed);
        store.note_run(run, true).unwrap();
        assert_eq!(of(dir.path(), &store).unwrap(), Status::Ended);
    }
}
