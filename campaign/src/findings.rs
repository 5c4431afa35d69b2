//! A campaign's findings as users list them, mark them and carry them to the next campaign. All of
//! it works while the campaign runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;
use warpsmith_oracle::finding::{Assessment, Kind};
use warpsmith_oracle::{Finding, FindingId, Outcome, TargetId, Verdict, is_named};

use crate::mark::Mark;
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
    /// These eight are the finding's [`Assessment`].
    pub cause: String,
    pub kind: Kind,
    pub stage: String,
    pub rank: u32,
    pub current: bool,
    pub tracker: Option<String>,
    pub extent: Vec<String>,
    pub former_ids: Vec<FindingId>,
    /// The names of the devices that have the fault.
    pub devices: BTreeSet<String>,
    /// For a split, which has no culprits: the targets that it is among.
    pub sides: BTreeSet<TargetId>,
}

/// The findings of the campaign in `dir`, in the order found.
pub fn findings(dir: &Path) -> Result<Vec<Listed>, Error> {
    let store = Store::read(dir)?;
    let records = store.load()?;
    list(&store, &records, &records.findings)
}

/// Like [`findings`], but compared with the campaign in `baseline`, whose marks show where there are none here.
pub fn findings_since(dir: &Path, baseline: &Path) -> Result<Vec<Listed>, Error> {
    let (store, before) = (Store::read(dir)?, Store::read(baseline)?);
    let (records, marks) = (store.load()?, before.marks()?);
    let earlier = before.load()?.findings.into_iter().map(|entry| Ok((before.finding(&entry.id)?, entry.id)));
    let earlier = earlier.collect::<Result<Vec<_>, Error>>()?;
    let mut listed = list(&store, &records, &records.findings)?;
    for row in &mut listed {
        let finding = store.finding(&row.id)?;
        let same = earlier.iter().find(|(_, id)| *id == row.id);
        let same = same.or_else(|| earlier.iter().find(|(it, _)| finding.is_same_fault(it)));
        row.new = same.is_none();
        if let (None, Some(marked)) = (row.mark, marks.get(same.map_or(&row.id, |(_, id)| id))) {
            (row.mark, row.note) = (Some(marked.mark), marked.note.clone());
        }
    }
    Ok(listed)
}

pub(crate) fn list(store: &Store, records: &Records, entries: &[Entry]) -> Result<Vec<Listed>, Error> {
    let (mut marks, baseline) = (store.marks()?, store.baseline()?.unwrap_or_default());
    let listed = entries.iter().map(|entry| {
        let (mark, note) = marks.remove(&entry.id).map(|marked| (marked.mark, marked.note)).unzip();
        let finding = store.finding(&entry.id)?;
        let Assessment { cause, kind, stage, rank, current, tracker, extent, former_ids, .. } =
            finding.assess();
        let aliases = entry.aliases.iter().map(|alias| alias.signature.id());
        let at_fault = finding.targets.iter().filter(|target| finding.culprits.contains(&target.id));
        Ok(Listed {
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
            cause,
            kind,
            stage,
            rank,
            current,
            tracker,
            extent,
            former_ids: former_ids.into_iter().chain(aliases).filter(|id| *id != entry.id).unique().collect(),
            devices: at_fault.map(|target| target.device.clone()).collect(),
            sides: sides(&finding),
        })
    });
    listed.collect()
}

fn sides(finding: &Finding) -> BTreeSet<TargetId> {
    let attempts = finding.others.iter().map(|(attempt, _)| attempt).chain([&finding.failure]);
    let taking_part = attempts.filter(|it| !matches!(it.outcome, Outcome::Unsupported { .. }));
    taking_part.filter(|_| finding.culprits.is_empty()).map(|attempt| attempt.target.clone()).collect()
}

impl Listed {
    /// Whether `--fail-on-new` objects to it.
    pub fn needs_attention(&self) -> bool {
        self.new && self.mark.is_none()
    }

    /// Sorts the most worth filing first: those that nobody has dealt with, of those the new, and then by rank.
    pub fn precedence(&self) -> (bool, bool, u32) {
        (self.mark.is_some(), !self.new, self.rank)
    }

    /// Whether it is of a target that `--targets` names with these prefixes.
    pub fn concerns(&self, prefixes: &[String]) -> bool {
        prefixes.is_empty() || self.culprits.iter().chain(&self.sides).any(|id| is_named(id, prefixes))
    }
}
