//! A campaign's folder: its lock, where things are in it, and how they are written.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;
use nix::sys::statvfs::statvfs;
use warpsmith_oracle::FindingId;

use crate::Error;
use crate::threads::NAP;

const LOCK: &str = "campaign.lock";
/// [`Lock::is_held`] holds the lock for an instant, which must not turn a campaign away.
const A_READERS_LOOK: Duration = Duration::from_millis(300);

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
        let file = File::create(dir.join(LOCK)).map_err(Error::writing(dir))?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock { _held: file }),
                Err(TryLockError::WouldBlock) if start.elapsed() < A_READERS_LOOK => thread::sleep(NAP),
                Err(TryLockError::WouldBlock) => return Err(Error::InUse(dir.into())),
                Err(TryLockError::Error(cause)) => return Err(Error::writing(dir)(cause)),
            }
        }
    }

    pub fn is_held(dir: &Path) -> bool {
        File::open(dir.join(LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Relative to the campaign's folder.
pub(crate) fn repro_folder(id: &FindingId) -> PathBuf {
    Path::new("findings").join(id.as_str())
}

/// The repro folder of a kernel that lost a device. It is apart from the findings, which are run
/// on every target and by `replay`.
pub(crate) fn unconfirmed_folder(id: &FindingId) -> PathBuf {
    Path::new("unconfirmed").join(id.as_str())
}

/// Replaces a file, so that a reader sees the old or the new and never half.
pub(crate) fn replace(path: &Path, contents: &str) -> Result<(), Error> {
    let written = AtomicWriteFile::open(path).and_then(|mut file| {
        file.write_all(contents.as_bytes())?;
        file.commit()
    });
    written.map_err(Error::writing(path))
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
