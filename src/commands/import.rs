//! `warpsmith import`

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use warpsmith_oracle::fuzz::Harness;
use warpsmith_reports::{known, repro};

use super::lab_args::LabArgs;
use crate::Status;

/// Far more than the generator reads.
const MAX_ARTIFACT_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The fuzz target that made the artifact, such as opencl_diff
    target: Harness,
    /// The file that `cargo fuzz` wrote
    artifact: PathBuf,
    /// The repro folder to write. Further faults of the same artifact get folders inside it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Leaves out the faults recorded here, unless the artifact shows no other
    #[arg(long, value_name = "DIR", env = "WARPSMITH_FINDINGS", default_value = "fuzz/findings")]
    known: PathBuf,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let artifact = args.artifact.display();
    let input = read(&args.artifact).with_context(|| artifact.to_string())?;
    let known = known::faults(&args.known)?;
    let lab = args.lab.open(false)?;
    let mut findings = args.target.findings(&lab, &input, &known)?;
    if findings.is_empty() && !known.is_empty() {
        findings = args.target.findings(&lab, &input, &[])?;
    }
    ensure!(
        !findings.is_empty(),
        "{artifact} shows no fault as an input to {} on these targets",
        args.target.name()
    );
    for (nth, finding) in findings.iter().enumerate() {
        let folder = if nth == 0 { args.out.clone() } else { args.out.join(finding.id().as_str()) };
        repro::write(finding, &folder)?;
        writeln!(io::stdout(), "{}  {}  {}", folder.display(), finding.verdict(), finding.title())?;
    }
    Ok(Status::NothingToObject)
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = fs::metadata(path)?;
    ensure!(file.is_file() && file.len() <= MAX_ARTIFACT_BYTES, "an artifact is a file of at most 1 MiB");
    Ok(fs::read(path)?)
}
