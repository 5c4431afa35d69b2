//! What a user does the morning after: `findings`, `mark`, `merge`, and the page of a real campaign.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::browser::Browser;
use crate::campaign::{FRAIL, Running, campaign, findings, succeed, summary, wait_for};
use crate::support::{BINARY, declare_only, refusal, warpsmith};

const PLAN: &str = "--profile mutants --seed 3 --no-adapt --jobs 1";

/// A campaign's command, and its folder, for a compiler of this name that has two crashes.
fn frail(folder: &Path, name: &str, flags: &str) -> (Command, PathBuf) {
    let out = folder.join(name);
    let mut command = campaign(&out, &format!("{PLAN} {flags} --targets-file"));
    command
        .arg(declare_only(folder, &format!("[[target]]\nname = '{name}'\n{FRAIL}\n")))
        .env("TMPDIR", folder);
    command.stderr(Stdio::null());
    (command, out)
}

fn listed(out: &Path, flags: &[&str]) -> String {
    let listed = warpsmith().arg("findings").arg(out).args(flags).assert().success();
    String::from_utf8(listed.get_output().stdout.clone()).unwrap()
}

#[test]
fn two_machines_are_merged_and_their_findings_filtered_compared_and_marked() {
    let folder = tempdir().unwrap();
    let [old, new] = ["frail-1.0", "frail-2.0"].map(|name| {
        let (mut command, out) = frail(folder.path(), name, "--cases 24");
        succeed(&mut command);
        out
    });
    let is_in_new = |it: &&Value| findings(&new).iter().any(|other| other["id"] == it["id"]);
    let id = findings(&old).iter().find(is_in_new).unwrap()["id"].as_str().unwrap().to_owned();
    warpsmith().arg("mark").arg(&old).args([&id[..5], "fixed", "in 3.0"]).assert().success();
    let last = |out: &Path, flags: &[&str]| {
        serde_json::from_str::<Vec<Value>>(&listed(out, &[flags, &["--json"]].concat())).unwrap().pop()
    };
    let known = last(&new, &["--baseline", old.to_str().unwrap()]).unwrap();
    assert_eq!([&known["id"], &known["new"], &known["mark"]], [&json!(id), &json!(false), &json!("fixed")]);

    let both = folder.path().join("both");
    warpsmith().arg("merge").args([&new, &old]).arg("--out").arg(&both).assert().success();
    let shared = last(&both, &[]).unwrap();
    assert_eq!(
        [&shared["culprits"], &shared["note"]],
        [&json!(["frail-1.0", "frail-2.0"]), &json!("in 3.0")]
    );
    assert!(summary(&both)["cases"] == 48 && shared["cause"].is_string() && shared["rank"].is_u64());
    let text = listed(&both, &[]);
    assert!(text.starts_with("Ran from 20") && text.contains(", in 2 runs.\n"), "{text}");
    let kind = shared["kind"].as_str().unwrap();
    assert_eq!(last(&both, &["--targets", "frail-1,other", "--kind", kind]), Some(shared.clone()));
    for flags in [["--targets", "!frail"], ["--targets", "other"], ["--kind", "library"]] {
        assert!(listed(&both, &flags).ends_with("No findings.\n"), "{flags:?}");
    }
    assert!(refusal(warpsmith().arg("findings").arg(&both).args(["--kind", "odd"])).contains("miscompile"));
    warpsmith().arg("mark").arg(&both).args([&id, "none"]).assert().success();
    assert!(summary(&both)["findings"].as_array().unwrap().iter().all(|it| it["mark"].is_null()));
    succeed(
        Command::new(BINARY)
            .arg("triage")
            .arg(&both)
            .arg("--targets-file")
            .arg(folder.path().join("targets.toml")),
    );

    // Nobody reads the output.
    for (words, code) in [(["findings", both.to_str().unwrap()], 0), (["completions", "bash"], 141)] {
        let (_, unread) = io::pipe().unwrap();
        let output = Command::new(BINARY).args(words).stdout(unread).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(code), &b""[..]));
    }
}

#[test]
fn the_page_of_a_live_campaign_follows_it_to_its_death_and_its_end() {
    let (folder, mut browser) = (tempdir().unwrap(), Browser::start());
    let (mut command, out) = frail(folder.path(), "frail-1.0", "--cases 1000000");
    let (page, report) = (out.join("report.html"), || warpsmith().arg("report").arg(&out).assert().success());
    let state = "[one('#state').innerText, one('#overdue').hidden]";
    let running = Running::start(&mut command);
    wait_for("the page", || page.exists().then_some(()));
    browser.open(&page);
    assert_eq!(browser.eval(state), json!(["running", true]));
    let id = wait_for("a finding", || findings(&out).pop())["id"].as_str().unwrap().to_owned();
    wait_for("its folder", || out.join("findings").join(&id).exists().then_some(()));
    report();
    browser.load_by("later(31)");
    assert_eq!(browser.eval(state), json!(["running", true]));
    let links = browser.eval(&format!("all('[id=\"{id}\"] .files a', 'href')"));
    let links = Vec::from_iter(links.as_array().unwrap().iter().map(|link| out.join(link.as_str().unwrap())));
    assert!(links.len() > 4 && links.iter().all(|link| link.exists()), "{links:?}");
    assert_eq!(browser.eval("choose('target', 'frail-1.0') > 0"), true);

    // No page can be written of a kill, so the open one tells by the clock.
    drop(running);
    browser.load_by("window.name = 86_400_000; later(31)");
    assert_eq!(browser.eval(state), json!(["stopped", false]));
    report();
    browser.load_by("later(31)");
    assert_eq!(browser.eval(state), json!(["killed", true]));
    assert!(listed(&out, &[]).starts_with("It was killed"));

    // Repro folders that are deleted while it runs are there again when it ends.
    let mut running = Running::start(&mut command);
    wait_for("the second run", || summary(&out)["runs"].get(1).cloned());
    fs::rename(out.join("findings"), folder.path().join("gone")).unwrap();
    running.signal("INT");
    assert_eq!(running.exit_code(), Some(0));
    browser.open(&page);
    assert!(browser.eval(state) == json!(["ended", true]) && links.iter().all(|link| link.exists()));
}

#[test]
fn a_file_without_end_is_refused_with_its_limit() {
    for (words, limit) in [
        ("drivers --targets-file /dev/zero", "1 MiB"),
        ("campaign --out nowhere --config /dev/zero", "1 MiB"),
        ("explain /dev/zero", "16 MiB"),
    ] {
        assert!(refusal(warpsmith().args(words.split(' '))).contains(limit), "{words}");
    }
}

#[test]
fn a_compiler_that_could_not_write_its_version_is_missing_and_is_not_remembered() {
    let folder = tempdir().unwrap();
    let (ocloc, version) = (folder.path().join("ocloc"), folder.path().join("version"));
    succeed(
        Command::new("sh")
            .args(["-c", r#"echo "$1" >"$0" && chmod +x "$0""#])
            .arg(&ocloc)
            .arg(format!("#!/bin/sh\ncat {} >OCL_DRIVER_VERSION", version.display())),
    );
    let path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
    let drivers = |answer: &str| {
        fs::write(&version, answer).unwrap();
        String::from_utf8(warpsmith().arg("drivers").env("PATH", &path).output().unwrap().stdout).unwrap()
    };
    assert!(drivers("").contains("it gives no version"));
    assert!(drivers("1.2.3").contains("ocloc-1.2"));
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_baseline_as_it_was() {
    let folder = tempdir().unwrap();
    declare_only(folder.path(), "[[target]]\nname = 'strict'\ncommand = ['false', '{source}']\n");
    let known = serde_json::Map::from_iter((0..5000).map(|number| (format!("{number}.cl"), json!([]))));
    let before = json!({"version": 1, "known": known}).to_string();
    fs::write(folder.path().join("known.json"), &before).unwrap();
    fs::write(folder.path().join("k.cl"), "kernel void k() {}").unwrap();
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    let script =
        r#"trap "" XFSZ; ulimit -f 32; exec "$0" check k.cl --baseline known.json --update-baseline"#;
    let output = Command::new("sh").args(["-c", script, BINARY]).current_dir(&folder).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write known.json"), "{output:?}");
    assert_eq!(fs::read_to_string(folder.path().join("known.json")).unwrap(), before);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}
