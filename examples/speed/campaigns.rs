//! Runs a campaign as a user would, and reads its `summary.json`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::ensure;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Summary {
    pub seed: u64,
    pub cases: u64,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub lab_cpu_seconds: f64,
    pub timeout_cpu_seconds: f64,
    pub peak_memory_bytes: u64,
    pub findings: Vec<Finding>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub found_after_cpu_seconds: f64,
}

pub fn run(
    warpsmith: &Path,
    out: &Path,
    seed: u64,
    length: Duration,
    jobs: usize,
) -> anyhow::Result<Summary> {
    let settings =
        [format!("--seed={seed}"), format!("--for={}ms", length.as_millis()), format!("--jobs={jobs}")];
    let ended = Command::new(warpsmith).args(["campaign", "--out"]).arg(out).args(settings).output()?;
    ensure!(ended.status.success(), "the campaign failed: {}", String::from_utf8_lossy(&ended.stderr));
    Ok(serde_json::from_slice(&fs::read(out.join("summary.json"))?)?)
}
