//! The report page, in headless Chromium.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use warpsmith_gen::Construct;
use warpsmith_oracle::{TargetId, Verdict};
use warpsmith_reports::page::{self, Baseline, FindingRow, MutantCounts, Overview, SlowKernel, TargetRow};

const HOSTILE: &str = r#""></template></pre><script>document.body.dataset.injected = 1</script><img src=x onerror="document.body.dataset.injected = 1">"#;

fn report(number: u64) -> String {
    format!(
        "# fault {number}\n\n```c\n// {HOSTILE}\n```\n\n| Output | Expected | Actual |\n| --- | --- | --- |\n\
         | `out[0]` | 1 | 2 |\n\nLog: {HOSTILE}\n\n## To reproduce\n\ncc repro.c\n"
    )
}

/// Every text in it is hostile. Only the last finding is new.
fn overview(findings: u64) -> Overview {
    let (hostile, second) = (TargetId::new(HOSTILE), Duration::from_secs(1));
    let finding = |number: u64| FindingRow {
        id: format!("id{number}"),
        verdict: if number.is_multiple_of(5) { Verdict::Crash } else { Verdict::WrongValue },
        culprits: [
            hostile.clone(),
            TargetId::new(if number.is_multiple_of(2) { "b-2.0" } else { "b-2.0.1" }),
        ]
        .into(),
        title: format!("fault {number} {HOSTILE}"),
        hits: number,
        found_after: second * number as u32,
        new: number == findings - 1,
        mark: number.is_multiple_of(25).then(|| "filed".into()),
        note: Some(format!("https://{HOSTILE}")),
        dir: HOSTILE.into(),
        report: report(number),
    };
    let (device, trouble) = (HOSTILE.into(), Some(HOSTILE.into()));
    let target = TargetRow {
        id: hostile.clone(),
        device,
        cases: 9,
        cpu: second,
        p50: second,
        p99: second,
        max: second,
        trouble,
    };
    let slow = SlowKernel {
        target: hostile.clone(),
        kernel: HOSTILE.into(),
        bytes: 1,
        took: second,
        predicted: second,
    };
    Overview {
        name: HOSTILE.into(),
        facts: vec![(HOSTILE.into(), HOSTILE.into())],
        findings: (0..findings).map(finding).collect(),
        targets: vec![target],
        mutants: [((HOSTILE.into(), hostile), MutantCounts { tried: 8, rejected: 2, faults: 3 })].into(),
        constructs: [(Construct::new("op", HOSTILE), 0), (Construct::new("op", "abs"), 4)].into(),
        slow_kernels: vec![slow],
        baseline: Some(Baseline {
            name: HOSTILE.into(),
            targets: [].into(),
            not_seen: [(HOSTILE.into(), HOSTILE.into())].into(),
        }),
        ..Overview::default()
    }
}

/// Opens the page with `page.js` added to it, and returns what that saw.
fn seen_in_chromium(html: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.html");
    fs::write(
        &path,
        html.replace("</body>", &format!("<script>{}</script></body>", include_str!("page.js"))),
    )
    .unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium's sandbox does not start as root.
    chromium.args((folder.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}/profile", folder.path().display())).arg(&path);
    let output = chromium.output().expect("this test needs Chromium (Debian: chromium)");
    let dom = String::from_utf8(output.stdout).unwrap();
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let body = body.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).0;
    serde_json::from_str(&body.replace("&lt;", "<").replace("&gt;", ">"))
        .unwrap_or_else(|_| panic!("{body:.300}"))
}

#[test]
fn five_thousand_hostile_findings_are_text_and_can_be_filtered_and_copied() {
    let expected = json!({
        "first": "id4999",
        "kernel": format!("// {HOSTILE}\n"),
        "cells": ["out[0]", "1", "2"],
        "copied": report(4999),
        "injected": false,
        "elements": [2, 0],
        "heat": "25% 3",
        "never": format!("never: {HOSTILE}"),
        "shown": [2500, 500, 100, 1],
        "address": ["#words=FAULT+4950", "target=b-2.0", "verdict=crash", "mark=filed"],
    });
    assert_eq!(seen_in_chromium(&page::render(&overview(5000))), expected);
}

#[test]
fn a_campaign_that_has_done_nothing_has_a_page() {
    let html = page::render(&Overview { running: true, ..Overview::default() });
    assert!(html.contains("None so far.") && !html.contains("NaN"));
}
