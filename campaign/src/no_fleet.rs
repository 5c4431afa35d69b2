//! The fleet's entry points in a build without the `fleet` feature. Each says how to get it.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use warpsmith_oracle::LabOptions;

use crate::{Description, Error, Listed, Observer};

/// Nothing is ever measured.
#[derive(Debug, serde::Serialize)]
pub enum Load {}

fn absent<T>() -> Result<T, Error> {
    Err(Error::Database("this build has no fleet; `cargo build --release` makes one that has".into()))
}

pub fn run_with_workers(
    _: &str,
    _: &Path,
    _: &Description,
    _: LabOptions,
    _: Observer,
) -> Result<Vec<Listed>, Error> {
    absent()
}

pub fn work(_: &str, _: Option<usize>, _: LabOptions, _: Observer) -> Result<(), Error> {
    absent()
}

pub fn simulate_workers(_: &str, _: usize, _: Duration, _: &AtomicBool, _: Observer) -> Result<Load, Error> {
    absent()
}
