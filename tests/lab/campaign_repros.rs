//! Every finding of a real campaign can be filed as it is.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use warpsmith_oracle::{Finding, Outcome, TargetId, Verdict};
use warpsmith_reports::repro;

use crate::repros::{build, ends, on_driver, piglit};
use crate::support::warpsmith;

/// The drivers that ran the finding's kernel and were right.
fn right_drivers(finding: &Finding) -> impl Iterator<Item = &TargetId> {
    let right = finding.others.iter().filter(|(_, verdict)| *verdict == Verdict::Agree);
    right
        .filter(|(attempt, _)| matches!(attempt.outcome, Outcome::Ran(_)))
        .map(|(attempt, _)| &attempt.target)
}

fn tells_apart(finding: &Finding, command: impl Fn(&TargetId) -> Command) {
    // A driver that reads stray memory may fail every try in the lab, and still pass now and then.
    let fails = |_| !command(&finding.failure.target).output().unwrap().status.success();
    assert!((0..20).any(fails), "{}", finding.title());
    for driver in right_drivers(finding).take(1) {
        ends(&mut command(driver), true, "pass");
    }
}

#[test]
fn each_findings_repro_fails_on_its_culprit_and_passes_on_a_right_driver() {
    let out = tempfile::tempdir().unwrap();
    let config = tempfile::NamedTempFile::new().unwrap();
    fs::write(&config, "tuning.bodies = { rusticl = 2, oclgrind = 2 }").unwrap();
    let steady_after = |cases: u32| -> Vec<(PathBuf, Finding)> {
        let flags =
            format!("campaign --profile integer --seed 2 --cases {cases} --targets rusticl,oclgrind --out");
        warpsmith()
            .args(flags.split(' '))
            .arg(out.path())
            .arg("--config")
            .arg(config.path())
            .assert()
            .success();
        let folders = fs::read_dir(out.path().join("findings"))
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path());
        let findings = folders.map(|folder| (folder.clone(), repro::read(&folder).unwrap()));
        findings.filter(|(_, finding)| finding.repro_rate.failures == finding.repro_rate.tries).collect()
    };
    // How soon a fault turns up changes with the generator.
    let mut rounds = (1..=20).map(|round| steady_after(24 * round));
    let steady =
        rounds.find(|steady| steady.iter().any(|(_, finding)| right_drivers(finding).count() > 0)).unwrap();
    for (folder, finding) in &steady {
        let program = build(folder, "repro", "-lOpenCL");
        tells_apart(finding, |driver| on_driver(&program, folder, driver));
        // piglit reads no stderr, which is where Oclgrind reports a crash.
        if finding.verdict() == Verdict::WrongValue {
            tells_apart(finding, |driver| piglit(folder, driver));
        }
    }
    warpsmith().arg("replay").arg(out.path()).args(["--targets", "rusticl,oclgrind"]).assert().code(1);
}
