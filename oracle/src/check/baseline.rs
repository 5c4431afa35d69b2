//! The objections that a project has decided to live with, so that only new ones fail its CI.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Objection, Report};
use crate::Error;

const VERSION: u32 = 1;

pub struct Baseline {
    path: PathBuf,
    /// The real path of the file's folder, which kernels are named from.
    folder: PathBuf,
    form: Form,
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
            let form: Form = serde_json::from_slice(&fs::read(path)?)?;
            if form.version != VERSION {
                return Err(io::Error::other(format!(
                    "this release reads version {VERSION}, not {}",
                    form.version
                )));
            }
            Ok(Baseline { path: path.into(), folder: real_folder(path)?, form })
        };
        read().map_err(Error::file(path))
    }

    /// The baseline in this file, or an empty one if there is no file yet.
    pub fn read_or_new(path: &Path) -> Result<Baseline, Error> {
        if path.exists() {
            return Baseline::read(path);
        }
        let folder = real_folder(path).map_err(Error::file(path))?;
        Ok(Baseline { path: path.into(), folder, form: Form { version: VERSION, known: BTreeMap::new() } })
    }

    /// Moves the report's known objections to its `excused`.
    pub fn excuse(&self, report: &mut Report) {
        let known = self.form.known.get(&self.key(report)).map(Vec::as_slice).unwrap_or_default();
        let excused = report.objections.extract_if(.., |seen| known.iter().any(|entry| entry.covers(seen)));
        report.excused.extend(excused);
        let is_gone = |entry: &&Objection| {
            was_tried(entry, report) && !report.excused.iter().any(|seen| entry.covers(seen))
        };
        let gone = known.iter().filter(is_gone).join(", ");
        if !gone.is_empty() {
            report.notes.push(format!("in the baseline, and no longer seen: {gone}"));
        }
    }

    /// Makes the report's objections the known ones. Those of targets that were not tried are kept.
    pub fn record(&mut self, report: &Report) {
        let key = self.key(report);
        let mut known = self.form.known.remove(&key).unwrap_or_default();
        known.retain(|entry| !was_tried(entry, report));
        known.extend(report.objections.iter().cloned());
        known.sort();
        if !known.is_empty() {
            self.form.known.insert(key, known);
        }
    }

    pub fn write(&self) -> Result<(), Error> {
        fs::write(&self.path, format!("{:#}\n", serde_json::json!(self.form)))
            .map_err(Error::file(&self.path))
    }

    /// The same from whichever folder the command is run, and wherever the project is checked out.
    fn key(&self, report: &Report) -> String {
        let kernel =
            real_folder(&report.path).unwrap_or_default().join(report.path.file_name().unwrap_or_default());
        let shared =
            self.folder.components().zip(kernel.components()).take_while(|(ours, its)| ours == its).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let relative: PathBuf = up.chain(kernel.components().skip(shared)).collect();
        [relative.display().to_string()].iter().chain(&report.defines).join(" ")
    }
}

fn was_tried(entry: &Objection, report: &Report) -> bool {
    let tried = |prefix: &String| report.results.iter().any(|row| row.target.as_str().starts_with(prefix));
    entry.target.as_ref().is_none_or(tried)
}

fn real_folder(file: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(Path::new(".").join(file.parent().unwrap_or(file)))
}
