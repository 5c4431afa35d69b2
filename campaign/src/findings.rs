//! A campaign's findings as users list them, mark them and carry them to the next campaign. All of
//! it works while the campaign runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use warpsmith_oracle::{FindingId, TargetId, Verdict};

use crate::store::{Baseline, Entry, Ledger, Store};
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

/// What became of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mark {
    Filed,
    NotABug,
    Duplicate,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Marked {
    pub mark: Mark,
    pub note: Option<String>,
}

/// The findings of the campaign in `dir`, in the order found.
pub fn findings(dir: &Path) -> Result<Vec<Listed>, Error> {
    let store = Store::open(dir)?;
    let ledger = store.load()?;
    list(&store, &ledger, &ledger.findings)
}

/// Records what became of a finding, in place of any earlier mark.
pub fn mark(dir: &Path, id: &str, mark: Mark, note: Option<String>) -> Result<(), Error> {
    Store::open(dir)?.mark(id, &Marked { mark, note })
}

pub(crate) fn list(store: &Store, ledger: &Ledger, entries: &[Entry]) -> Result<Vec<Listed>, Error> {
    let (mut marks, baseline) = (store.marks()?, store.baseline()?.unwrap_or_default());
    let listed = entries.iter().map(|entry| {
        let (mark, note) = marks.remove(&entry.id).map(|marked| (marked.mark, marked.note)).unzip();
        Listed {
            id: entry.id.clone(),
            verdict: entry.fault.signature.verdict,
            culprits: entry.fault.culprits.clone(),
            title: entry.title.clone(),
            hits: ledger.hits(&entry.id),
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

/// What a later campaign takes from the one in `dir`. The marks include those that it inherited,
/// so a fault that hides for a night keeps its mark.
pub(crate) fn read_baseline(dir: &Path) -> Result<(Baseline, BTreeMap<FindingId, Marked>), Error> {
    let store = Store::open(dir)?;
    let Ledger { lanes, findings, .. } = store.load()?;
    let baseline = Baseline {
        name: folder::name(dir),
        targets: lanes.into_values().map(|lane| TargetId::new(lane.name)).collect(),
        titles: findings.into_iter().map(|entry| (entry.id, entry.title)).collect(),
    };
    Ok((baseline, store.marks()?))
}

impl Listed {
    /// Whether `--fail-on-new` objects to it.
    pub fn needs_attention(&self) -> bool {
        self.new && self.mark.is_none()
    }
}

impl Mark {
    const ALL: [Mark; 3] = [Mark::Filed, Mark::NotABug, Mark::Duplicate];

    pub const fn name(self) -> &'static str {
        match self {
            Mark::Filed => "filed",
            Mark::NotABug => "not-a-bug",
            Mark::Duplicate => "duplicate",
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Mark {
    type Err = String;

    fn from_str(name: &str) -> Result<Mark, String> {
        let known = Mark::ALL.into_iter().find(|mark| mark.name() == name);
        known.ok_or_else(|| format!("the marks are {}", Mark::ALL.map(Mark::name).join(", ")))
    }
}
