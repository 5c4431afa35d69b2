//! The objections that a project has decided to live with, so that only new ones fail its CI.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Objection, Report};
use crate::{Error, TargetId, case_file};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 16 << 20;

pub struct Baseline {
    path: PathBuf,
    /// The real path of the file's folder, which kernels are named from.
    folder: PathBuf,
    form: Form,
    /// What has been recorded since the file was read.
    updates: Vec<Update>,
}

struct Update {
    key: String,
    tried: Tried,
    objections: Vec<Objection>,
}

/// What a report can speak for.
struct Tried {
    targets: Vec<TargetId>,
    variants: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    version: u32,
    /// By the kernel's path, followed by its `--define` values if it has any.
    known: BTreeMap<String, Vec<Objection>>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline, Error> {
        let read = || {
            let form: Form = serde_json::from_slice(&case_file::read_within(path, MAX_BYTES)?)?;
            if form.version != VERSION {
                return Err(io::Error::other(format!(
                    "this release reads version {VERSION}, not {}",
                    form.version
                )));
            }
            Ok(Baseline { path: path.into(), folder: real_folder(path)?, form, updates: Vec::new() })
        };
        read().map_err(Error::file(path))
    }

    /// The baseline in this file, or an empty one if there is no file yet.
    pub fn read_or_new(path: &Path) -> Result<Baseline, Error> {
        if path.exists() {
            return Baseline::read(path);
        }
        let folder = real_folder(path).map_err(Error::file(path))?;
        Ok(Baseline {
            path: path.into(),
            folder,
            form: Form { version: VERSION, known: BTreeMap::new() },
            updates: Vec::new(),
        })
    }

    /// Moves the report's known objections to its `excused`.
    pub fn excuse(&self, report: &mut Report) {
        let known = self.form.known.get(&self.key(report)).map(Vec::as_slice).unwrap_or_default();
        let excused = report.objections.extract_if(.., |seen| known.iter().any(|entry| entry.covers(seen)));
        report.excused.extend(excused);
        let is_gone = |entry: &&Objection| {
            Tried::of(report).covers(entry) && !report.excused.iter().any(|seen| entry.covers(seen))
        };
        let gone = known.iter().filter(is_gone).join(", ");
        if !gone.is_empty() {
            report.notes.push(format!("in the baseline, and no longer seen: {gone}"));
        }
    }

    /// Makes the report's objections the known ones. Those of targets that were not tried are kept.
    pub fn record(&mut self, report: &Report) {
        let update =
            Update { key: self.key(report), tried: Tried::of(report), objections: report.objections.clone() };
        self.form.apply(&update);
        self.updates.push(update);
    }

    /// Replaces the file whole. It is read again under a lock, so that what another run has recorded
    /// meanwhile is kept. The lock is the folder's, which outlasts the file.
    pub fn write(&self) -> Result<(), Error> {
        let lock = fs::File::open(&self.folder).map_err(Error::file(&self.folder))?;
        lock.lock().map_err(Error::file(&self.folder))?;
        let mut form = Baseline::read_or_new(&self.path)?.form;
        self.updates.iter().for_each(|update| form.apply(update));
        let text = format!("{:#}\n", serde_json::json!(form));
        if text.len() > MAX_BYTES {
            let problem =
                format!("it would be over the limit of {} MiB, and is left as it was", MAX_BYTES >> 20);
            return Err(Error::file(&self.path)(io::Error::other(problem)));
        }
        Ok(case_file::replace(&self.path, text.as_bytes())?)
    }

    /// The same from whichever folder the command is run, and wherever the project is checked out.
    fn key(&self, report: &Report) -> String {
        let kernel =
            real_folder(&report.path).unwrap_or_default().join(report.path.file_name().unwrap_or_default());
        let shared =
            self.folder.components().zip(kernel.components()).take_while(|(ours, its)| ours == its).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let relative: PathBuf = up.chain(kernel.components().skip(shared)).collect();
        [relative.display().to_string()].iter().chain(&report.defines).chain(&report.entry).join(" ")
    }
}

impl Form {
    fn apply(&mut self, Update { key, tried, objections }: &Update) {
        let mut known = self.known.remove(key).unwrap_or_default();
        known.retain(|entry| !tried.covers(entry));
        known.extend(objections.iter().cloned());
        known.sort();
        if !known.is_empty() {
            self.known.insert(key.clone(), known);
        }
    }
}

impl Tried {
    fn of(report: &Report) -> Tried {
        Tried {
            targets: report.results.iter().map(|row| row.target.clone()).collect(),
            variants: report.variants.is_some(),
        }
    }

    fn covers(&self, entry: &Objection) -> bool {
        let was_tried = |prefix: &String| self.targets.iter().any(|id| id.as_str().starts_with(prefix));
        entry.target.as_ref().is_none_or(was_tried)
            && (self.variants || entry.rule.as_deref() != Some(Objection::VARIANT))
    }
}

fn real_folder(file: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(Path::new(".").join(file.parent().unwrap_or(file)))
}
