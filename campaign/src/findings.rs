//! A campaign's findings as users list them, mark them and carry them to the next campaign. All of
//! it works while the campaign runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use warpsmith_oracle::{FindingId, TargetId, Verdict};

use crate::mark::{Mark, Marked};
use crate::store::{Entry, Records, Store};
use crate::{Error, folder};

/// One row of `warpsmith findings`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    pub id: FindingId,
    pub verdict: Verdict,
    pub culprits: BTreeSet<TargetId>,
    pub title: String,
    pub hits: u64,
    /// The repro folder, relative to the campaign's.
    pub dir: PathBuf,
    /// Whether it is absent from the baseline.
    pub new: bool,
    pub mark: Option<Mark>,
    pub note: Option<String>,
    /// How far the campaign had got when it was confirmed.
    pub found_after_seconds: f64,
    pub found_after_cpu_seconds: f64,
    pub found_after_cases: u64,
}

/// The findings of the campaign in `dir`, in the order found.
pub fn findings(dir: &Path) -> Result<Vec<Listed>, Error> {
    let store = Store::read(dir)?;
    let records = store.load()?;
    list(&store, &records, &records.findings)
}

/// Records what became of a finding, in place of any earlier mark.
pub fn mark(dir: &Path, id: &str, mark: Mark, note: Option<String>) -> Result<(), Error> {
    Store::open(dir)?.mark(id, &Marked { mark, note })
}

pub(crate) fn list(store: &Store, records: &Records, entries: &[Entry]) -> Result<Vec<Listed>, Error> {
    let (mut marks, baseline) = (store.marks()?, store.baseline()?.unwrap_or_default());
    let listed = entries.iter().map(|entry| {
        let (mark, note) = marks.remove(&entry.id).map(|marked| (marked.mark, marked.note)).unzip();
        Listed {
            id: entry.id.clone(),
            verdict: entry.fault.signature.verdict,
            culprits: entry.fault.culprits.clone(),
            title: entry.title.clone(),
            hits: records.hits(&entry.id),
            dir: folder::repro_folder(&entry.id),
            new: !baseline.titles.contains_key(&entry.id),
            mark,
            note: note.flatten(),
            found_after_seconds: entry.first_seen.elapsed.as_secs_f64(),
            found_after_cpu_seconds: entry.first_seen.cpu.as_secs_f64(),
            found_after_cases: entry.first_seen.cases,
        }
    });
    Ok(listed.collect())
}

impl Listed {
    /// Whether `--fail-on-new` objects to it.
    pub fn needs_attention(&self) -> bool {
        self.new && self.mark.is_none()
    }
}
