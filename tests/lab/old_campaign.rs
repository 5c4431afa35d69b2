//! A campaign that release 0.1.0 made, in the first format of the store. `corpora/campaigns/format-1`
//! is its folder, less the page, the suspects and four of its six repro folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::tempdir;

use crate::campaign::{campaign, findings, succeed, summary};
use crate::support::warpsmith;

fn original() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/campaigns/format-1")
}

fn copy_into(folder: &Path) -> PathBuf {
    succeed(Command::new("cp").arg("-r").arg(original()).arg(folder));
    folder.join("format-1")
}

/// Asserts that each finding is listed as it was then, with the mark that it was given afterwards.
fn assert_whole(out: &Path) {
    let (now, then) = (findings(out), summary(&original()));
    let listed = |id: &Value| now.iter().find(|finding| finding["id"] == *id).expect("an old id is kept");
    for old in then["findings"].as_array().unwrap() {
        for key in ["verdict", "title", "dir", "found_after_cases"] {
            assert_eq!(listed(&old["id"])[key], old[key]);
        }
        assert!(listed(&old["id"])["hits"].as_u64() >= old["hits"].as_u64());
    }
    for (id, mark, note) in [
        ("d5f99f2b70", "filed", "https://example.org/issues/12"),
        ("eec3734919", "not-a-bug", "it's the simulator's set-up"),
        ("341585d2a8", "duplicate", "a5a133732b"),
    ] {
        assert_eq!([&listed(&id.into())["mark"], &listed(&id.into())["note"]], [mark, note]);
    }
}

/// Asserts that `now` has every key of `then`, at any depth.
fn assert_has_keys(now: &Value, then: &Value) {
    for (key, value) in then.as_object().into_iter().flatten().filter(|(key, _)| *key != "exercised") {
        assert_has_keys(now.get(key).unwrap_or_else(|| panic!("{key} is gone")), value);
    }
}

#[test]
fn it_is_read_without_being_changed() {
    let folder = tempdir().unwrap();
    let out = copy_into(folder.path());
    assert_whole(&out);
    warpsmith().arg("report").arg(&out).assert().success();
    assert!(fs::read_to_string(out.join("report.html")).unwrap().contains("d5f99f2b70"));
    let [copy, kept] = [out, original()].map(|dir| fs::read(dir.join("campaign.sqlite")).unwrap());
    assert!(copy == kept);
}

#[test]
fn it_resumes_with_its_ids_marks_and_counts() {
    let folder = tempdir().unwrap();
    let (out, then) = (copy_into(folder.path()), summary(&original()));
    let cases = then["cases"].as_u64().unwrap() + 6;
    succeed(&mut campaign(&out, &format!("--targets naga --profile mutants --jobs 1 --cases {cases}")));
    assert_whole(&out);
    let now = summary(&out);
    assert_has_keys(&now, &then);
    assert_eq!([&now["cases"], &now["seed"]], [cases, 2]);
    assert_eq!(now["runs"].as_array().unwrap().len(), 3);
    assert_eq!(
        [&now["failures"]["dropped"], &now["failures"]["untriaged"]],
        [&then["failures"]["untriaged"], &0.into()]
    );
    for finding in findings(&out) {
        assert!(out.join(finding["dir"].as_str().unwrap()).join("report.md").is_file());
    }
}
