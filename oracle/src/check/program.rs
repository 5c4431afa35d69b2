//! What a host program gives a compiler at once: one or more files, under each of some sets of defines.

use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::Itertools;
use warpsmith_gen::Language;
use warpsmith_targets::places;

use super::lines::{Joined, unwrapped};
use crate::Error;
use crate::case_file::{self, MAX_LAUNCH_BYTES, MAX_SOURCE_BYTES, read_within};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// What reports, the baseline and launch files call it.
    pub path: PathBuf,
    /// Joined in this order.
    pub files: Vec<PathBuf>,
    /// By default, the one that the last file's extension names.
    pub language: Option<Language>,
    /// The marks round the code in each file, such as those of a raw string literal.
    pub strip: Option<[String; 2]>,
    pub options: String,
    pub include: Vec<PathBuf>,
    /// One build for each list of `NAME=VALUE`.
    pub builds: Vec<Vec<String>>,
    /// The source that its launch files are named after, and lie beside.
    pub launches: PathBuf,
}

impl Program {
    pub fn of_file(path: &Path) -> Program {
        Program {
            path: path.into(),
            files: vec![path.into()],
            language: None,
            strip: None,
            options: String::new(),
            include: Vec::new(),
            builds: vec![Vec::new()],
            launches: path.into(),
        }
    }

    pub(super) fn language(&self) -> Result<Language, Error> {
        Ok(self
            .language
            .map_or_else(|| case_file::language_of(self.files.last().unwrap_or(&self.path)), Ok)?)
    }

    pub(super) fn source(&self) -> Result<Joined, Error> {
        let mut joined = Joined::default();
        for path in &self.files {
            let refuse = |problem: String| Error::file(path)(io::Error::other(problem));
            let mut text = case_file::read_source(path)?;
            if let Some(marks @ [open, close]) = &self.strip {
                text = unwrapped(&text, marks)
                    .ok_or_else(|| refuse(format!("no {close} follows its {open}")))?;
            }
            joined.push(&text, path, 1);
            if joined.text.len() > MAX_SOURCE_BYTES {
                return Err(refuse(format!(
                    "with it the source is over the limit of {} MiB",
                    MAX_SOURCE_BYTES >> 20
                )));
            }
        }
        Ok(joined)
    }

    /// `NAME.cl.json`, with the defines and then the kernel before `.json` where it is only for those.
    pub(super) fn launch_path(&self, defines: &[String], entry: Option<&str>) -> PathBuf {
        let mut name = self.launches.clone().into_os_string();
        let defines = defines.join(",").replace(['/', ' '], "_");
        for part in [defines.as_str(), entry.unwrap_or_default(), "json"].iter().filter(|it| !it.is_empty()) {
            name.push(format!(".{part}"));
        }
        name.into()
    }

    /// The launch file of the whole source, which need not exist, and then those of single kernels. One
    /// that is for these defines comes before one that is for any.
    pub(super) fn launch_files(&self, defines: &[String]) -> Vec<(Option<String>, PathBuf)> {
        let own = Some(self.launch_path(defines, None)).filter(|path| path.exists());
        let whole = own.unwrap_or_else(|| self.launch_path(&[], None));
        let beside = places::entries(&Path::new(".").join(self.launches.parent().unwrap_or(Path::new(""))));
        let of_kernels = |defines: &[String]| {
            let named = beside.iter().filter_map(|found| {
                let entry = found.file_name()?.to_str()?.strip_suffix(".json")?.rsplit_once('.')?.1;
                let path = self.launch_path(defines, Some(entry));
                (path.file_name() == found.file_name() && names_entry(&path, entry))
                    .then(|| (Some(entry.to_owned()), path))
            });
            named.collect_vec()
        };
        let all = [(None, whole)].into_iter().chain(of_kernels(defines)).chain(of_kernels(&[]));
        all.unique_by(|(entry, _)| entry.clone()).collect()
    }
}

/// `k.cl.old.json` may be anything.
fn names_entry(path: &Path, entry: &str) -> bool {
    read_within(path, MAX_LAUNCH_BYTES)
        .is_ok_and(|json| json.contains_str("\"entry\"") && json.contains_str(format!("\"{entry}\"")))
}
