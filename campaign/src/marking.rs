//! `warpsmith mark`: finds the finding that the user means, and records what became of it.

use std::collections::BTreeMap;
use std::iter;
use std::path::Path;

use itertools::Itertools;
use warpsmith_oracle::FindingId;

use crate::mark::{Mark, Marked};
use crate::store::Store;
use crate::{Error, Listed, findings, overview};

/// Records what became of a finding, in place of any earlier mark. `id` is any start of an id that only
/// one finding has. Without a note the saved one stays, and an empty note removes it.
pub fn mark(dir: &Path, id: &str, mark: Mark, note: Option<String>) -> Result<(), Error> {
    change(dir, id, |finding, all, store| {
        let note = note.or_else(|| finding.note.clone()).filter(|note| !note.trim().is_empty());
        let note = if mark == Mark::Duplicate { Some(original(finding, note, all, store)?) } else { note };
        Ok(Some(Marked { mark, note }))
    })
}

/// Takes away a finding's mark and its note.
pub fn unmark(dir: &Path, id: &str) -> Result<(), Error> {
    change(dir, id, |_, _, _| Ok(None))
}

fn change(
    dir: &Path,
    id: &str,
    decide: impl FnOnce(&Listed, &[Listed], &Store) -> Result<Option<Marked>, Error>,
) -> Result<(), Error> {
    let store = Store::open(dir)?;
    let records = store.load()?;
    let all = findings::list(&store, &records, &records.findings)?;
    let finding = find(id, &all)?;
    store.set_mark(&finding.id, decide(finding, &all, &store)?.as_ref())?;
    overview::write_with_summary(dir, &store, &records)
}

/// A former id counts only if no finding has such an id now.
fn find<'a>(start: &str, all: &'a [Listed]) -> Result<&'a Listed, Error> {
    let fits = |id: &FindingId| !start.is_empty() && id.as_str().starts_with(start);
    let mut found = all.iter().filter(|finding| fits(&finding.id)).collect_vec();
    if found.is_empty() {
        found.extend(all.iter().filter(|finding| finding.former_ids.iter().any(fits)));
    }
    match found[..] {
        [] => Err(Error::NoFinding(start.into())),
        [finding] => Ok(finding),
        _ => Err(Error::Ambiguous(start.into(), found.iter().take(8).map(|it| &it.id).join(", "))),
    }
}

/// The note of a duplicate, which must name another finding or a URL. A bare id is written out in full.
fn original(finding: &Listed, note: Option<String>, all: &[Listed], store: &Store) -> Result<String, Error> {
    let note = note.ok_or(Error::NoOriginal)?;
    let earlier = store.baseline()?.unwrap_or_default().titles;
    let is_elsewhere = |id: &FindingId| *id != finding.id && note.contains(id.as_str());
    let named = |finding: &&Listed| note.contains(finding.id.as_str());
    let (original, note) = match all.iter().find(named) {
        Some(original) => (original, note.clone()),
        None if note.contains("://") || earlier.keys().any(is_elsewhere) => return Ok(note),
        None if note.contains(' ') => return Err(Error::NoOriginal),
        None => find(&note, all).map(|original| (original, original.id.to_string()))?,
    };
    let duplicates = all.iter().filter(|it| it.mark == Some(Mark::Duplicate));
    let originals: BTreeMap<_, _> =
        duplicates.filter_map(|it| Some((it.id.as_str(), it.note.as_deref()?))).collect();
    let chain = iter::successors(Some(original.id.as_str()), |id| originals.get(id).copied());
    match chain.take(all.len()).contains(&finding.id.as_str()) {
        true => Err(Error::OwnDuplicate(finding.id.to_string())),
        false => Ok(note),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::fixtures::{campaign, finding};

    /// Seventeen findings, so that two ids start with the same digit.
    fn marked_campaign() -> (tempfile::TempDir, Vec<String>) {
        let dir = tempfile::tempdir().unwrap();
        let found = (0..17).map(|number| finding("acme-1.0", &format!("pass{number}"))).collect_vec();
        campaign(dir.path(), &found);
        (dir, found.iter().map(|finding| finding.id().to_string()).collect())
    }

    fn first(dir: &Path) -> (Option<Mark>, Option<String>) {
        let first = findings::findings(dir).unwrap().remove(0);
        (first.mark, first.note)
    }

    #[test]
    fn a_note_stays_until_it_is_replaced_and_the_page_and_summary_follow() {
        let (dir, ids) = marked_campaign();
        let dir = dir.path();
        let is_shown = |text| {
            ["report.html", "summary.json"]
                .map(|name| fs::read_to_string(dir.join(name)).unwrap().contains(text))
        };
        mark(dir, &ids[0][..6], Mark::Filed, Some("ticket-7".into())).unwrap();
        mark(dir, &ids[0], Mark::Fixed, None).unwrap();
        assert_eq!(
            (first(dir), is_shown("ticket-7")),
            ((Some(Mark::Fixed), Some("ticket-7".into())), [true; 2])
        );
        mark(dir, &ids[0], Mark::Fixed, Some(String::new())).unwrap();
        assert_eq!((first(dir), is_shown("ticket-7")), ((Some(Mark::Fixed), None), [false; 2]));

        unmark(dir, &ids[0]).unwrap();
        let inherited = (finding("acme-1.0", "pass0").id(), Marked { mark: Mark::Filed, note: None });
        Store::open(dir).unwrap().set_baseline(&Default::default(), &[inherited].into()).unwrap();
        assert_eq!(first(dir), (None, None));
    }

    #[test]
    fn an_id_must_mean_one_finding_and_a_duplicate_must_be_of_another() {
        let (dir, ids) = marked_campaign();
        let duplicate =
            |id: &str, note: Option<&str>| mark(dir.path(), id, Mark::Duplicate, note.map(Into::into));
        let shared = ids.iter().map(|id| &id[..1]).duplicates().next().unwrap();
        assert!(matches!(unmark(dir.path(), shared), Err(Error::Ambiguous(..))));
        assert!(matches!(unmark(dir.path(), ""), Err(Error::NoFinding(_))));
        assert!(matches!(duplicate(&ids[0], None), Err(Error::NoOriginal)));
        assert!(matches!(duplicate(&ids[0], Some("nonesuch")), Err(Error::NoFinding(_))));
        assert!(matches!(duplicate(&ids[0], Some(&ids[0][..6])), Err(Error::OwnDuplicate(_))));
        assert_eq!(first(dir.path()), (None, None));

        duplicate(&ids[0], Some(&ids[1][..6])).unwrap();
        assert_eq!(first(dir.path()), (Some(Mark::Duplicate), Some(ids[1].clone())));
        assert!(matches!(duplicate(&ids[1], Some(&ids[0])), Err(Error::OwnDuplicate(_))));
        duplicate(&ids[1], Some("https://tracker.example/7")).unwrap();
    }
}
