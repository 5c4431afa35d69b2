//! Why a target could not be found, installed or asked. One that crashes or hangs is no error.

use std::io;
use std::path::{Path, PathBuf};

use crate::TargetId;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error("{target} cannot be used: {reason}")]
    Unusable { target: TargetId, reason: String },
    #[error("{0} has been changed or replaced since the lab was opened")]
    DriverChanged(TargetId),
    #[error("{}: {problem}", path.display())]
    TargetsFile { path: PathBuf, problem: String },
    #[error("cannot install {driver}: {problem}")]
    Install { driver: String, problem: String },
    #[error("cannot start a worker process: {0}")]
    Spawn(io::Error),
    #[error("{}: {error}", path.display())]
    File { path: PathBuf, error: io::Error },
}

impl Error {
    /// For `map_err`, on an operation on `path`.
    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::File { path: path.into(), error }
    }
}
