//! A campaign's folder: its lock, where things are in it, and how they are written.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use nix::sys::statvfs::statvfs;
use warpsmith_oracle::FindingId;

use crate::Error;

/// A campaign stops while there is still this much room, so that it can save what it has, and so
/// that no driver fails for want of a temporary file and gets the blame.
const LEAST_FREE_BYTES: u64 = 8 << 20;

/// The right to run a campaign in a folder. The kernel takes it back however the process ends.
pub(crate) struct Lock {
    _held: File,
}

impl Lock {
    /// Makes the folder if need be.
    pub fn take(dir: &Path) -> Result<Lock, Error> {
        fs::create_dir_all(dir).map_err(Error::writing(dir))?;
        let file = File::create(dir.join("campaign.lock")).map_err(Error::writing(dir))?;
        match file.try_lock() {
            Ok(()) => Ok(Lock { _held: file }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(dir.into())),
            Err(TryLockError::Error(cause)) => Err(Error::writing(dir)(cause)),
        }
    }
}

/// Relative to the campaign's folder.
pub(crate) fn repro_folder(id: &FindingId) -> PathBuf {
    Path::new("findings").join(id.as_str())
}

/// Replaces a file, so that a reader sees the old or the new and never half.
pub(crate) fn replace(path: &Path, contents: &str) -> Result<(), Error> {
    let draft = path.with_added_extension("new");
    fs::write(&draft, contents).and_then(|()| fs::rename(&draft, path)).map_err(Error::writing(path))
}

pub(crate) fn check_room(dir: &Path) -> Result<(), Error> {
    let disk = statvfs(dir).map_err(|errno| Error::writing(dir)(errno.into()))?;
    let reports_size = disk.blocks() > 0;
    if reports_size && disk.blocks_available().saturating_mul(disk.fragment_size()) < LEAST_FREE_BYTES {
        return Err(Error::DiskFull(dir.into()));
    }
    Ok(())
}

/// What to call a campaign, without giving away where it is.
pub(crate) fn name(dir: &Path) -> String {
    let dir = dir.canonicalize().unwrap_or_else(|_| dir.into());
    dir.file_name().unwrap_or_default().to_string_lossy().into()
}
