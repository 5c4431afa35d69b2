//! The faults that a folder of repros records, for a fuzzer to pass over.

use std::path::Path;

use warpsmith_oracle::triage::KnownFault;

use crate::{Error, replay, repro};

/// A folder that is empty, or not there yet, records none.
pub fn faults(dir: &Path) -> Result<Vec<KnownFault>, Error> {
    if !dir.exists() {
        return Ok(Vec::new());
    }
    match replay::folders(dir) {
        Err(Error::NoRepro(_)) => Ok(Vec::new()),
        folders => folders?.iter().map(|folder| Ok(KnownFault::from(&repro::read(folder)?))).collect(),
    }
}
