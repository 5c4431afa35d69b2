//! Small values for the unit tests, which need no driver.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use warpsmith_gen::case::Origin;
use warpsmith_gen::{Capabilities, Case, Config, Construct, Language, Launch, Profile};
use warpsmith_oracle::finding::{ReproRate, Signature};
use warpsmith_oracle::{Api, Attempt, Finding, Outcome, Route, Stage, Step, TargetId, TargetInfo, Verdict};

use crate::Description;
use crate::failure::{Kernel, Recipe, StoredFailure};
use crate::job::{Offer, TargetKey};
use crate::plan::TargetState;
use crate::store::{Entry, Records, Store};

pub fn target(id: &str) -> TargetInfo {
    TargetInfo {
        id: TargetId::new(id),
        api: Api::OpenCl,
        runs: true,
        hardware: false,
        device: "Test device".into(),
        version: id.into(),
        host: "here".into(),
        device_uuid: None,
        library_hash: None,
        capabilities: Capabilities::typical(Language::OpenCl),
        setup: Default::default(),
    }
}

/// Targets written `id:api`, with `:runs` or `:hardware` after those that run kernels.
pub fn described(targets: &str) -> Vec<TargetInfo> {
    let one = |text: &str| {
        let words: Vec<_> = text.split(':').collect();
        let (runs, hardware) = (words.len() > 2, words.get(2) == Some(&"hardware"));
        TargetInfo { api: words[1].to_owned().try_into().unwrap(), runs, hardware, ..target(words[0]) }
    };
    targets.split_whitespace().map(one).collect()
}

pub fn offer(id: &str) -> Offer {
    Offer::new(target(id), vec![Profile::Integer, Profile::Float, Profile::Mutants])
}

pub fn key(id: &str) -> TargetKey {
    TargetKey::of(&target(id))
}

pub fn route(id: &str) -> Route {
    Route::new(vec![Step::new(TargetId::new(id), Api::OpenCl)])
}

pub fn case() -> Case {
    let source = "kernel void k(global int *out) {\n    int gain = 3;\n    out[0] = gain * out[1];\n}\n";
    Case {
        language: Language::OpenCl,
        source: source.into(),
        launch: Launch::default(),
        origin: Origin::User,
    }
}

pub fn crash(id: &str, frame: &str) -> Attempt {
    let outcome =
        Outcome::Crashed { stage: Stage::Build, cause: "SIGSEGV".into(), frames: vec![frame.into()] };
    Attempt::new(route(id), outcome)
}

/// A crash that took a tenth of a second, and looks like nothing known.
pub fn stored_failure(id: &str, symptom: &str, seed: u64) -> StoredFailure {
    StoredFailure {
        config: Config::new(Language::OpenCl, target(id).capabilities),
        recipe: Recipe { seed, kernel: Kernel::Random, route: route(id) },
        verdict: Verdict::Crash,
        symptom: symptom.into(),
        novelty: 1.0,
        cost: Duration::from_millis(100),
    }
}

/// A crash of `id` in the function `frame`, which is also the operation to avoid.
pub fn finding(id: &str, frame: &str) -> Finding {
    let failure = crash(id, frame);
    Finding {
        signature: Signature {
            family: failure.target.family().into(),
            verdict: Verdict::Crash,
            detail: frame.into(),
        },
        summary: format!("crashes in {frame}"),
        culprits: [failure.target.clone()].into(),
        case: case(),
        program: None,
        avoid: BTreeSet::from([Construct::new("op", frame)]),
        failure,
        others: Vec::new(),
        targets: vec![target(id)],
        repro_rate: ReproRate { failures: 3, tries: 3 },
        needs_optimisation: None,
        clauses: Vec::new(),
        caveats: Vec::new(),
    }
}

/// Makes a campaign that has ended with these findings, each hit twice. Each culprit tried ten cases.
pub fn campaign(dir: &Path, findings: &[Finding]) {
    std::fs::create_dir_all(dir).unwrap();
    let (store, mut records) = (Store::open_or_create(dir).unwrap(), Records::default());
    records.totals.identity = dir.display().to_string();
    for finding in findings {
        let id = finding.failure.target.as_str();
        let target = records.targets.entry(key(id)).or_insert_with(|| TargetState::new(id.into(), offer(id)));
        target.tally.cases = 10;
        target.tally.hits.insert(finding.id(), 2);
        store.put_finding(&Entry::new(finding, records.now()), finding).unwrap();
    }
    store.save(&records, records.targets.keys()).unwrap();
    store.note_run(store.begin_run(&Description::default()).unwrap(), true).unwrap();
}
