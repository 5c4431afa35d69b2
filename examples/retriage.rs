//! Puts repro folders through today's triage, which gives each its cause, title and extent anew.
//! A folder keeps its id. One that was not generated, or no longer fails, only has its files rewritten.

use std::path::{Path, PathBuf};

use clap::Parser;
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::triage::{Failure, Triaged, triage};
use warpsmith_oracle::{Finding, Lab, LabOptions};
use warpsmith_reports::repro;

#[derive(Parser)]
struct Args {
    /// The binary whose workers try the kernels
    #[arg(long)]
    warpsmith: PathBuf,
    folders: Vec<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let Args { warpsmith, folders } = Args::parse();
    let lab = Lab::open(LabOptions { worker_program: Some(warpsmith), ..LabOptions::default() })?;
    folders.iter().try_for_each(|folder| rewrite(&lab, folder))
}

fn rewrite(lab: &Lab, folder: &Path) -> anyhow::Result<()> {
    let old = repro::read(folder)?;
    let Some(mut new) = again(lab, &old)? else {
        println!("{}  as it was: {}", old.id(), old.title());
        return Ok(repro::write(&old, folder)?);
    };
    println!("{}  {}  [{}]", old.id(), new.title(), new.signature.detail);
    let mut notes = new.notes();
    notes.former_ids.clear();
    new.set_notes(notes);
    Ok(repro::write(&Finding { signature: old.signature, ..new }, folder)?)
}

fn again(lab: &Lab, old: &Finding) -> anyhow::Result<Option<Finding>> {
    let Some((lowered, program)) = old.ir().and_then(|it| Some((it.try_lower().ok()?, it))) else {
        return Ok(None);
    };
    let (case, attempt) = (lowered.case.clone(), lab.attempt(old.route(), &lowered.case)?);
    let verdict = judge_one(&case, &attempt);
    if verdict != old.verdict() {
        return Ok(None);
    }
    let results = triage(lab, Failure { case, program: Some(program), attempt, verdict }, &[])?;
    Ok(results.into_iter().find_map(|result| match result {
        Triaged::Found(new) if new.signature.family == old.signature.family => Some(*new),
        _ => None,
    }))
}
