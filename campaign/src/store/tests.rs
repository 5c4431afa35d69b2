//! The store: what it keeps, and what a full disk does to it.

use std::fs;
use std::path::Path;

use super::*;
use crate::baseline::Inheritance;
use crate::fixtures::{finding, key, offer};
use crate::plan::TargetState;
use crate::{Mark, findings};

fn store_with(dir: &Path, frames: &[&str]) -> Store {
    let store = Store::open_or_create(dir).unwrap();
    for found in frames.iter().map(|frame| finding("pocl-3.1", frame)) {
        store.put_finding(&Entry::new(&found, Default::default()), &found).unwrap();
    }
    store
}

#[test]
fn a_full_disk_refuses_the_change_and_loses_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let store = store_with(dir.path(), &["first"]);
    let mut records = store.load().unwrap();
    records.totals.seed = 5;
    store.save(&records, []).unwrap();
    // SQLite treats this limit just as it does ENOSPC.
    store.db.query_row("PRAGMA max_page_count = 1", [], |_| Ok(())).unwrap();
    records.totals.seed = 6;
    records.targets.insert(key("a"), TargetState::new("a".repeat(100_000), offer("a")));
    let complaint = store.save(&records, records.targets.keys()).unwrap_err().to_string();
    assert!(complaint.ends_with("disk is full"), "{complaint}");
    let after = Store::open(dir.path()).unwrap().load().unwrap();
    assert_eq!((after.totals.seed, after.targets.len(), after.findings.len()), (5, 0, 1));
}

#[test]
fn marks_pass_down_a_chain_of_baselines_and_ones_own_win() {
    let dirs = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let [monday, tuesday, wednesday] = dirs.each_ref().map(|dir| dir.path());
    let [hidden, steady] = ["hidden", "steady"].map(|frame| finding("pocl-3.1", frame).id());
    let inherit = |store: &Store, from| {
        Inheritance::read(from).unwrap().pass_to(store, &store.load().unwrap()).unwrap()
    };
    store_with(monday, &["hidden", "steady"]);
    crate::mark(monday, hidden.as_str(), Mark::Filed, Some("it's '; DROP TABLE marks; --".into())).unwrap();
    crate::mark(monday, steady.as_str(), Mark::Filed, None).unwrap();
    inherit(&store_with(tuesday, &["steady"]), monday);
    let last = store_with(wednesday, &["hidden", "steady", "fresh"]);
    crate::mark(wednesday, steady.as_str(), Mark::NotABug, None).unwrap();
    inherit(&last, tuesday);

    let listed = findings::findings(wednesday).unwrap();
    let states: Vec<_> = listed.iter().map(|it| (it.new, it.mark, it.needs_attention())).collect();
    assert_eq!(
        states,
        [(true, Some(Mark::Filed), false), (false, Some(Mark::NotABug), false), (true, None, true)]
    );
    assert_eq!(listed[0].note.as_deref(), Some("it's '; DROP TABLE marks; --"));
    assert!(matches!(crate::mark(tuesday, hidden.as_str(), Mark::Filed, None), Err(Error::NoFinding(_))));
}

#[test]
fn a_store_that_is_gone_empty_or_damaged_is_named_and_is_no_new_campaign() {
    let dir = tempfile::tempdir().unwrap();
    let (file, repro) = (dir.path().join("campaign.sqlite"), dir.path().join("findings/0123456789"));
    drop(store_with(dir.path(), &["first", "second"]));
    fs::create_dir_all(repro).unwrap();
    let whole = fs::read(&file).unwrap();
    let garbled = [&whole[..4096], &vec![0xa5; whole.len() - 4096]].concat();
    for (contents, problem) in [
        (Some(&b"not a database, but long enough to be taken for one"[..]), "is damaged"),
        (Some(&whole[..whole.len() / 2]), "is damaged"),
        (Some(&garbled[..]), "is damaged"),
        (Some(&[][..]), "is empty"),
        (None, "is missing"),
    ] {
        contents.map_or_else(|| fs::remove_file(&file), |bytes| fs::write(&file, bytes)).unwrap();
        for open in [Store::open_or_create, Store::open, Store::read] {
            let complaint = open(dir.path()).err().expect(problem).to_string();
            let named = [file.to_str().unwrap(), problem, "restore"];
            assert!(named.iter().all(|words| complaint.contains(words)), "{complaint}");
        }
        assert_eq!(fs::read(&file).ok().as_deref(), contents);
    }
}
