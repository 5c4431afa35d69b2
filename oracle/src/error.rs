//! Why the lab could not do its job. A compiler that crashes or hangs is an outcome, not an error.

use std::io;
use std::path::{Path, PathBuf};

use warpsmith_targets::Refusal;

use crate::TargetId;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error("no driver found; `warpsmith drivers` says why, and `warpsmith drivers install` fetches some")]
    NoDriver,
    #[error("none of the targets takes {0}; `warpsmith drivers` lists them")]
    NoTargetFor(warpsmith_gen::Language),
    #[error("no target's id starts with `{prefix}`; the targets are {known}")]
    UnknownTarget { prefix: String, known: String },
    #[error(
        "{harness} needs {needs}; `warpsmith drivers install` fetches one, and `warpsmith drivers` lists the rest"
    )]
    NothingToFuzz { harness: &'static str, needs: &'static str },
    #[error("{target} cannot be used: {reason}")]
    Unusable { target: TargetId, reason: String },
    /// Opening the lab again finds the new one.
    #[error("{0} has been changed or replaced since the lab was opened")]
    DriverChanged(TargetId),
    /// The launch does not fit the kernel's parameters. `key` is as in the launch file.
    #[error("the launch does not fit the kernel: `{key}`: {problem}")]
    Misfit { key: String, problem: String },
    #[error("{}: {problem}", path.display())]
    TargetsFile { path: PathBuf, problem: String },
    #[error("cannot install {driver}: {problem}")]
    Install { driver: String, problem: String },
    #[error(
        "a GPU runs only candidates that end cleanly on Oclgrind or on lavapipe, and this kernel was not seen to"
    )]
    UnfitForGpu,
    #[error("cannot start a worker process: {0}")]
    Spawn(io::Error),
    #[error(transparent)]
    CaseFile(#[from] crate::case_file::Error),
    #[error("{}: {error}", path.display())]
    File { path: PathBuf, error: io::Error },
}

impl From<warpsmith_targets::Error> for Error {
    fn from(error: warpsmith_targets::Error) -> Error {
        use warpsmith_targets::Error as Targets;
        match error {
            Targets::Interrupted => Error::Interrupted,
            Targets::Unusable { target, reason } => Error::Unusable { target, reason },
            Targets::DriverChanged(target) => Error::DriverChanged(target),
            Targets::TargetsFile { path, problem } => Error::TargetsFile { path, problem },
            Targets::Install { driver, problem } => Error::Install { driver, problem },
            Targets::Spawn(error) => Error::Spawn(error),
            Targets::File { path, error } => Error::File { path, error },
        }
    }
}

impl Error {
    pub(crate) fn refused(target: &TargetId, refusal: Refusal) -> Error {
        let reason = match refusal {
            Refusal::Misfit { key, problem } => return Error::Misfit { key, problem },
            Refusal::Broken(reason) => reason,
            Refusal::Withdrawn => "its GPU was lost".into(),
        };
        Error::Unusable { target: target.clone(), reason }
    }

    /// For `map_err`, on an operation on `path`.
    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::File { path: path.into(), error }
    }
}
