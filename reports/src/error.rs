//! Why a repro folder could not be written, read or retested.

use std::io;
use std::path::PathBuf;

/// Each message is whole, with its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, io::Error),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    #[error("{0} is not a finding: {1}")]
    Malformed(PathBuf, serde_json::Error),
    #[error("{0} is of version {1}, which this release cannot read")]
    Version(PathBuf, u32),
    #[error("{0} exists outside a repro folder and would be overwritten: choose another folder")]
    InTheWay(PathBuf),
    #[error("{0} holds no repro folder: there is no finding.json in it or below it")]
    NoRepro(PathBuf),
    #[error("no front end here makes a valid module of the shader: {0}")]
    NoModule(String),
    #[error("with {0} written into it, the kernel is over the limit of 16 MiB or of 200 nested headers")]
    TooManyHeaders(PathBuf),
    #[error(transparent)]
    Lab(#[from] warpsmith_oracle::Error),
    #[error(transparent)]
    Case(#[from] warpsmith_oracle::case_file::Error),
}
