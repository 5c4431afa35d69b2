//! The environment variables that steer a run. libFuzzer keeps the command line to itself.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;
use warpsmith_oracle::{Lab, LabOptions};

/// The checkout that the target was built from.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("fuzz/ is inside the checkout")
}

/// Where recorded faults are, each in a repro folder.
pub fn findings() -> PathBuf {
    env::var_os("WARPSMITH_FINDINGS").map_or(checkout().join("fuzz/findings"), Into::into)
}

/// Whether a new fault is recorded, rather than ending the run.
pub fn keep_going() -> bool {
    env::var_os("WARPSMITH_KEEP_GOING").is_some_and(|value| !value.is_empty() && value != "0")
}

pub fn open_lab() -> anyhow::Result<Lab> {
    let targets = env::var("WARPSMITH_TARGETS").unwrap_or_default();
    Ok(Lab::open(LabOptions {
        targets: targets.split_terminator(',').map(Into::into).collect(),
        targets_file: env::var_os("WARPSMITH_TARGETS_FILE").map(Into::into),
        worker_program: Some(worker_program()?),
        ..LabOptions::default()
    })?)
}

/// Workers are the ordinary binary, so that a driver meets no sanitizer, and behaves as it will for
/// `warpsmith import`.
fn worker_program() -> anyhow::Result<PathBuf> {
    let target = env::var_os("CARGO_TARGET_DIR").map_or(checkout().join("target"), Into::into);
    let built = ["release", "debug"].map(|profile| target.join(profile).join("warpsmith"));
    let dated = built.into_iter().filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
    let named = env::var_os("WARPSMITH_BIN").map(Into::into);
    named
        .or(dated.max().map(|(_, path)| path))
        .context("the workers need the warpsmith binary: run `cargo build --release`")
}
