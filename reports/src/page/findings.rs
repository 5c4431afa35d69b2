//! The list of findings and its filters.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use itertools::Itertools;

use super::{FindingRow, account, links};

/// In the order of the filters.
const FACETS: [&str; 8] = ["kind", "stage", "extent", "tracker", "target", "device", "verdict", "mark"];
const MOST_EXTENTS: usize = 20;

/// What is known of a finding besides its [`FindingRow`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cause {
    pub sentence: String,
    pub kind: Option<String>,
    pub stage: Option<String>,
    /// From 1. The lower, the more it is worth filing.
    pub rank: Option<u32>,
    /// Whether the newest version here is right.
    pub superseded: bool,
    /// Sentences, such as `It is right without optimisation.`
    pub extent: Vec<String>,
    pub tracker: Option<String>,
    /// Those that have the fault.
    pub devices: Vec<String>,
    /// The targets that a split is among. It has no culprits.
    pub sides: Vec<String>,
    pub former_ids: Vec<String>,
    /// Those in its repro folder, relative to the page.
    pub files: Vec<PathBuf>,
}

pub struct Listed<'a> {
    pub row: &'a FindingRow,
    pub cause: &'a Cause,
    pub targets: Vec<&'a str>,
    /// The report's account of the fault, as HTML.
    pub account: String,
}

/// The values that findings have for one facet, each with how many have it.
pub struct Filter {
    pub name: &'static str,
    pub counts: BTreeMap<String, usize>,
}

/// Those that nobody has dealt with first, and of those the new ones; then by rank.
pub fn listed<'a>(rows: &'a [FindingRow], causes: &'a BTreeMap<String, Cause>) -> Vec<Listed<'a>> {
    static UNKNOWN: LazyLock<Cause> = LazyLock::new(Cause::default);
    let listed = rows.iter().map(|row| {
        let cause = causes.get(&row.id).unwrap_or(&UNKNOWN);
        let culprits = row.culprits.iter().map(|culprit| culprit.as_str());
        let targets = culprits.chain(cause.sides.iter().map(String::as_str)).collect();
        Listed { row, cause, targets, account: account::of(&row.report) }
    });
    listed.sorted_by_key(|it| (it.row.mark.is_some(), !it.row.new, it.cause.rank)).collect()
}

impl Listed<'_> {
    /// Each facet's name, with this finding's values for it.
    pub fn facets(&self) -> impl Iterator<Item = (&'static str, Vec<&str>)> {
        fn all<'a>(values: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
            values.into_iter().map(String::as_str).collect()
        }
        let Listed { row, cause, .. } = self;
        let values = [
            all(&cause.kind),
            all(&cause.stage),
            all(&cause.extent),
            Vec::from_iter(self.tracker_name()),
            self.targets.clone(),
            all(&cause.devices),
            vec![row.verdict.name()],
            vec![row.mark.as_deref().unwrap_or("unmarked")],
        ];
        FACETS.into_iter().zip(values).filter(|(_, values)| !values.is_empty())
    }

    /// The shortest first, since a closed row has one line for them.
    pub fn extent(&self) -> impl Iterator<Item = &String> {
        self.cause.extent.iter().sorted_by_key(|sentence| sentence.len())
    }

    pub fn tracker(&self) -> Option<&str> {
        self.cause.tracker.as_deref().filter(|url| links::is_web_address(url))
    }

    pub fn tracker_name(&self) -> Option<&str> {
        Some(self.tracker()?.split_once("://")?.1.trim_end_matches('/'))
    }
}

pub fn filters(findings: &[Listed]) -> Vec<Filter> {
    let mut filters = FACETS.map(|name| Filter { name, counts: BTreeMap::new() });
    for (name, values) in findings.iter().flat_map(Listed::facets) {
        for filter in filters.iter_mut().filter(|filter| filter.name == name) {
            values.iter().unique().for_each(|&value| *filter.counts.entry(value.into()).or_default() += 1);
        }
    }
    // Most sentences on extent are about one finding, and the search finds those.
    for filter in filters.iter_mut().filter(|it| it.name == "extent" && it.counts.len() > MOST_EXTENTS) {
        filter.counts.retain(|_, count| *count > 1);
    }
    filters.into()
}
