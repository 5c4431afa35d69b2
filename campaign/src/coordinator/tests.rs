//! The coordinator, fed with reports by hand.

use std::fs;

use warpsmith_oracle::{Finding, TargetId, Verdict};
use warpsmith_reports::repro;

use super::*;
use crate::baseline::Inheritance;
use crate::corpus::Corpus;
use crate::fixtures::{crash, finding, key, offer, target};
use crate::job::{Job, Offer, Work};
use crate::queue::{Checked, LocalQueue, Report};
use crate::{Description, Mark, run};

/// One run in `dir`: takes in the reports, plans for the offers' targets and ends. Returns the jobs.
fn one_run(dir: &Path, offers: Vec<Offer>, reports: Vec<Report>) -> Vec<Job> {
    let (description, queue) = (Description::default(), LocalQueue::new());
    let store = Store::open_or_create(dir).unwrap();
    let records = run::reopen(&store, &description, &Corpus::default()).unwrap();
    let planner = Planner::new(&description, 1, 0, SAVE_EVERY, store.begin_run(&description).unwrap());
    let ready: BTreeSet<_> = offers.iter().map(|offer| TargetKey::of(&offer.target)).collect();
    [Report::Joined(offers)].into_iter().chain(reports).for_each(|report| queue.post(report).unwrap());
    let mut coordinator = Coordinator::new(dir, &store, records, &queue, planner, &|_| {}).unwrap();
    coordinator.resume().unwrap();
    coordinator.take_reports().unwrap();
    coordinator.statuses = vec![RunnerStatus { slots: 1, ready: ready.clone(), ..RunnerStatus::default() }];
    coordinator.dispatch().unwrap();
    coordinator.finish().unwrap();
    let targets = Vec::from_iter(ready);
    std::iter::from_fn(|| queue.lease(&targets).unwrap()).collect()
}

fn found(id: &str, frame: &str) -> Report {
    Report::Found { target: key(id), profile: None, finding: Box::new(finding(id, frame)) }
}

fn culprits_on_disk(dir: &Path, frame: &str) -> Vec<String> {
    let folder = dir.join(folder::repro_folder(&finding("pocl-3.1", frame).id()));
    repro::read(&folder).unwrap().culprits.iter().map(TargetId::to_string).collect()
}

#[test]
fn failures_that_are_set_aside_stay_in_the_store_for_the_next_run() {
    let dir = tempfile::tempdir().unwrap();
    let failure = crate::fixtures::stored_failure("pocl-3.1", "crash", 1);
    Store::open_or_create(dir.path()).unwrap().add_failure(&key("pocl-3.1"), &failure).unwrap();
    let triage = |reports| {
        let jobs = one_run(dir.path(), vec![offer("pocl-3.1")], reports);
        jobs.into_iter().filter(|job| job.work.is_urgent()).map(|job| job.id).collect::<Vec<_>>()
    };
    let first = triage(Vec::new());
    let given_up = Report::SetAside { target: key("pocl-3.1"), job: first[0], reason: "it kills".into() };
    // The second run offers the first's job again before it hears of its end, and makes no other.
    assert_eq!(triage(vec![given_up]), first);
    assert!(matches!(triage(Vec::new())[..], [again] if again != first[0]));
}

#[test]
fn one_fault_found_thrice_is_one_finding_with_both_versions_as_culprits() {
    let dir = tempfile::tempdir().unwrap();
    let reports = vec![found("pocl-3.1", "fold"), found("pocl-7.1", "fold"), found("pocl-3.1", "fold")];
    one_run(dir.path(), vec![offer("pocl-3.1"), offer("pocl-7.1")], reports);
    assert_eq!(crate::findings(dir.path()).unwrap().len(), 1);
    assert_eq!(culprits_on_disk(dir.path(), "fold"), ["pocl-3.1", "pocl-7.1"]);
}

#[test]
fn a_fault_is_cross_checked_on_the_targets_that_have_not_seen_it() {
    let dir = tempfile::tempdir().unwrap();
    let jobs =
        one_run(dir.path(), vec![offer("pocl-3.1"), offer("pocl-7.1")], vec![found("pocl-3.1", "fold")]);
    let mut checks = Vec::new();
    for Job { target, work, .. } in jobs {
        if let Work::CrossCheck(check) = work {
            checks.push((target, check.signature.id()));
        }
    }
    assert_eq!(checks, [(key("pocl-7.1"), finding("pocl-3.1", "fold").id())]);

    let checked = Checked {
        finding: checks[0].1.clone(),
        attempt: crash("pocl-7.1", "fold"),
        verdict: Verdict::Crash,
        targets: vec![target("pocl-7.1")],
        culprit: Some(TargetId::new("pocl-7.1")),
    };
    one_run(dir.path(), Vec::new(), vec![Report::Checked(Box::new(checked))]);
    assert_eq!(culprits_on_disk(dir.path(), "fold"), ["pocl-3.1", "pocl-7.1"]);
}

#[test]
fn a_resumed_run_offers_the_same_open_jobs_and_restores_a_lost_repro_folder() {
    let dir = tempfile::tempdir().unwrap();
    let ids = |jobs: Vec<Job>| Vec::from_iter(jobs.iter().map(|job| job.id));
    let before = ids(one_run(dir.path(), vec![offer("pocl-3.1")], vec![found("pocl-3.1", "fold")]));
    fs::remove_dir_all(dir.path().join("findings")).unwrap();
    assert_eq!(ids(one_run(dir.path(), vec![offer("pocl-3.1")], Vec::new())), before);
    assert_eq!(culprits_on_disk(dir.path(), "fold"), ["pocl-3.1"]);
}

#[test]
fn a_damaged_repro_file_is_written_again_and_nothing_of_the_users_is_lost() {
    let dir = tempfile::tempdir().unwrap();
    one_run(dir.path(), vec![offer("pocl-3.1")], vec![found("pocl-3.1", "fold")]);
    let folder = dir.path().join(folder::repro_folder(&finding("pocl-3.1", "fold").id()));
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let ours = ["report.md", "kernel.cl", "finding.json"];
    let before = ours.map(read);
    fs::write(folder.join("report.md"), "my wording").unwrap();
    fs::write(folder.join("kernel.cl"), "").unwrap();
    fs::write(folder.join("notes.txt"), "mine").unwrap();
    fs::remove_file(folder.join("finding.json")).unwrap();
    one_run(dir.path(), Vec::new(), Vec::new());
    assert_eq!(ours.map(read), before);
    fs::write(folder.join("notes.txt"), "mine too").unwrap();
    one_run(dir.path(), Vec::new(), Vec::new());
    assert_eq!(["report.md.changed", "notes.txt"].map(read), ["my wording", "mine too"]);
    assert!(!folder.join("notes.txt.changed").exists());
}

#[test]
fn a_new_build_under_the_same_id_is_a_new_target() {
    let dir = tempfile::tempdir().unwrap();
    for hash in ["aaaaaaaaaaaa", "bbbbbbbbbbbb", "aaaaaaaaaaaa"] {
        let mut build = offer("pocl-3.1");
        build.target.library_hash = Some(hash.into());
        one_run(dir.path(), vec![build], Vec::new());
    }
    let summary: serde_json::Value =
        serde_json::from_slice(&fs::read(dir.path().join("summary.json")).unwrap()).unwrap();
    let names: Vec<_> = summary["targets"].as_object().unwrap().keys().collect();
    assert_eq!(names, ["pocl-3.1", "pocl-3.1+bbbbbbbb"]);
}

/// The same crash, as a release that made its ids otherwise stored it.
fn under_an_old_id(frame: &str) -> Finding {
    let mut old = finding("pocl-3.1", frame);
    old.signature.detail = "an old detail".into();
    old
}

fn found_as(finding: Finding) -> Report {
    Report::Found { target: key("pocl-3.1"), profile: None, finding: Box::new(finding) }
}

#[test]
fn a_fault_that_is_found_again_under_a_new_id_keeps_its_old_one() {
    let (dir, old) = (tempfile::tempdir().unwrap(), under_an_old_id("fold"));
    one_run(dir.path(), vec![offer("pocl-3.1")], vec![found_as(old.clone()), found("pocl-7.1", "fold")]);
    let mut records = Store::open(dir.path()).unwrap().load().unwrap();
    let hits = [(old.id(), 2), (finding("pocl-7.1", "fold").id(), 3)];
    records.targets.values_mut().for_each(|target| target.tally.hits = hits.clone().into());
    let [entry] = &records.findings[..] else { panic!("{:?}", records.findings) };
    assert_eq!((&entry.id, entry.fault.culprits.len(), records.hits(&entry.id)), (&old.id(), 2, 5));
}

#[test]
fn an_old_baseline_knows_its_fault_under_a_new_id_and_hides_no_other() {
    let dirs = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let [monday, tuesday, wednesday] = dirs.each_ref().map(|dir| dir.path());
    let old = under_an_old_id("fold");
    one_run(monday, Vec::new(), vec![found_as(old.clone())]);
    crate::mark(monday, old.id().as_str(), Mark::Filed, None).unwrap();
    let standing = |dir, baseline| {
        let store = Store::open_or_create(dir).unwrap();
        Inheritance::read(baseline).unwrap().pass_to(&store, &store.load().unwrap()).unwrap();
        one_run(dir, Vec::new(), vec![found("pocl-3.1", "fold"), found("pocl-3.1", "unroll")]);
        let listed = |frame| {
            let all = crate::findings(dir).unwrap();
            all.into_iter().find(|it| it.id == finding("pocl-3.1", frame).id()).map(|it| (it.new, it.mark))
        };
        ["fold", "unroll"].map(|frame| listed(frame).unwrap())
    };
    assert_eq!(standing(tuesday, monday), [(false, Some(Mark::Filed)), (true, None)]);
    assert_eq!(standing(wednesday, tuesday), [(false, Some(Mark::Filed)), (false, None)]);
}
