//! `finding.json`: the part of a finding that the folder's other files do not hold. Whatever is
//! bulky lies beside it, and may be missing when only some files were attached to a report.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use warpsmith_gen::case::Origin;
use warpsmith_gen::{Case, Construct, Language};
use warpsmith_oracle::finding::{Assessment, Notes, ReproRate, Signature};
use warpsmith_oracle::{
    Attempt, Finding, FindingId, Outcome, Route, TargetId, TargetInfo, Verdict, case_file,
};

use super::Files;
use super::subject::{results, source_name, witness};
use crate::{Error, text};

pub const NAME: &str = "finding.json";
pub const MODULE: &str = "shader.spv";
pub const PROGRAM: &str = "program.json";
/// The buffers after the failing run, and after the witness's, one after another.
pub const ACTUAL: &str = "actual.bin";
pub const WITNESSED: &str = "witness.bin";

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    id: FindingId,
    title: String,
    signature: Signature,
    summary: String,
    culprits: BTreeSet<TargetId>,
    language: Language,
    origin: Origin,
    /// Of the source and the launch file. `origin` vouches for no others.
    sha256: String,
    repro_rate: ReproRate,
    needs_optimisation: Option<bool>,
    clauses: Vec<String>,
    caveats: Vec<String>,
    avoid: BTreeSet<Construct>,
    failure: Attempt,
    witness: Option<Route>,
    others: Vec<Other>,
    targets: Vec<TargetInfo>,
    #[serde(default)]
    notes: Notes,
}

/// The assessment is for scripts. It is never read back, since it follows from the rest.
#[derive(Serialize)]
struct Written {
    #[serde(flatten)]
    record: Record,
    #[serde(flatten)]
    assessment: Assessment,
}

#[derive(Serialize, Deserialize)]
struct Other {
    verdict: Verdict,
    route: Route,
    target: TargetId,
    outcome: Outcome,
}

/// A finding as its folder holds it today.
pub struct Stored {
    pub finding: Finding,
    /// Whether the source or the launch file is not the one that was written.
    pub edited: bool,
}

/// The files from which [`read`] gets the finding back.
pub fn files(finding: &Finding) -> Files {
    let Finding { case, failure, .. } = finding;
    let (name, launch) = (source_name(case.language), case.launch.to_json().into_bytes());
    let record = Record::of(finding, digest(&case.source, &launch));
    let mut bare = finding.clone();
    bare.set_notes(Notes::default());
    let mut files = vec![(name.into(), case.source.to_vec()), (format!("{name}.json"), launch)];
    let bulk = [
        (
            MODULE,
            failure.spirv.as_ref().map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect()),
        ),
        (ACTUAL, results(failure).map(<[_]>::concat)),
        (WITNESSED, witness(finding).and_then(results).map(<[_]>::concat)),
        (PROGRAM, bare.program.as_ref().map(|program| format!("{program}\n").into_bytes())),
    ];
    files.extend(bulk.into_iter().filter_map(|(name, bytes)| Some((name.into(), bytes?))));
    let json = serde_json::json!(Written { assessment: finding.assess(), record });
    files.push((NAME.into(), warpsmith_gen::case::readable_json(&json).into_bytes()));
    files
}

pub fn read(dir: &Path) -> Result<Stored, Error> {
    let record = Record::read(&dir.join(NAME))?;
    let source = dir.join(source_name(record.language));
    let mut case = case_file::read(&source)?;
    let edited = digest(&case.source, &optional(&case_file::launch_path(&source))?) != record.sha256;
    if !edited {
        case.origin = record.origin;
    }
    let mut failure = record.failure;
    let module = optional(&dir.join(MODULE))?;
    let words = module.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    failure.spirv = (!module.is_empty()).then(|| words.collect());
    restore_results(&mut failure, &case, &optional(&dir.join(ACTUAL))?);
    let mut others: Vec<_> = record.others.into_iter().map(Other::into_attempt).collect();
    if let Some((run, _)) = others.iter_mut().find(|(run, _)| Some(&run.route) == record.witness.as_ref()) {
        restore_results(run, &case, &optional(&dir.join(WITNESSED))?);
    }
    let mut finding = Finding {
        signature: record.signature,
        summary: record.summary,
        culprits: record.culprits,
        case,
        program: serde_json::from_slice(&optional(&dir.join(PROGRAM))?).ok().filter(|_| !edited),
        avoid: record.avoid,
        failure,
        others,
        targets: record.targets,
        repro_rate: record.repro_rate,
        needs_optimisation: record.needs_optimisation,
        clauses: record.clauses,
        caveats: record.caveats,
    };
    finding.set_notes(record.notes);
    Ok(Stored { finding, edited })
}

impl Record {
    fn of(finding: &Finding, sha256: String) -> Record {
        let failure = &finding.failure;
        let other = |(attempt, verdict): &(Attempt, Verdict)| Other {
            verdict: *verdict,
            route: attempt.route.clone(),
            target: attempt.target.clone(),
            outcome: without_results(&attempt.outcome),
        };
        Record {
            version: VERSION,
            id: finding.id(),
            title: finding.title(),
            signature: finding.signature.clone(),
            summary: finding.summary.clone(),
            culprits: finding.culprits.clone(),
            language: finding.case.language,
            origin: finding.case.origin,
            sha256,
            repro_rate: finding.repro_rate,
            needs_optimisation: finding.needs_optimisation,
            clauses: finding.clauses.clone(),
            caveats: finding.caveats.clone(),
            avoid: finding.avoid.clone(),
            failure: Attempt {
                outcome: without_results(&failure.outcome),
                log: if failure.log.len() > 16 << 10 {
                    text::excerpt(&failure.log, 40)
                } else {
                    failure.log.clone()
                },
                diagnostics: failure.diagnostics.iter().take(20).cloned().collect(),
                undefined: failure.undefined.iter().take(20).cloned().collect(),
                spirv: None,
                ..failure.clone()
            },
            witness: witness(finding).map(|run| run.route.clone()),
            others: finding.others.iter().map(other).collect(),
            targets: finding.targets.clone(),
            notes: finding.notes(),
        }
    }

    fn read(path: &Path) -> Result<Record, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let json = fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
        let malformed = |error| Error::Malformed(path.into(), error);
        match serde_json::from_slice::<Versioned>(&json).map_err(malformed)?.version {
            VERSION => serde_json::from_slice(&json).map_err(malformed),
            other => Err(Error::Version(path.into(), other)),
        }
    }
}

impl Other {
    fn into_attempt(self) -> (Attempt, Verdict) {
        let Other { verdict, route, target, outcome } = self;
        (Attempt { target, ..Attempt::new(route, outcome) }, verdict)
    }
}

fn without_results(outcome: &Outcome) -> Outcome {
    if matches!(outcome, Outcome::Ran(_)) { Outcome::Ran(Vec::new()) } else { outcome.clone() }
}

/// Splits `bytes` among the case's buffers, if it is as long as they are.
fn restore_results(attempt: &mut Attempt, case: &Case, mut bytes: &[u8]) {
    let sizes = case.launch.args.iter().map(|arg| arg.buffer().map_or(0, |buffer| buffer.bytes.len()));
    if let Outcome::Ran(results) = &mut attempt.outcome
        && sizes.clone().sum::<usize>() == bytes.len()
    {
        *results = sizes.map(|size| bytes.split_off(..size).unwrap_or_default().to_vec()).collect();
    }
}

fn digest(source: &[u8], launch: &[u8]) -> String {
    hex::encode(Sha256::new().chain_update(Sha256::digest(source)).chain_update(launch).finalize())
}

/// A missing file is an empty one.
fn optional(path: &Path) -> Result<Vec<u8>, Error> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        bytes => bytes.map_err(|error| Error::Read(path.into(), error)),
    }
}
