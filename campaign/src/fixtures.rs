//! Small values for the unit tests, which need no driver.

use std::collections::BTreeSet;
use std::time::Duration;

use warpsmith_gen::case::Origin;
use warpsmith_gen::{Capabilities, Case, Config, Construct, Language, Launch, Profile};
use warpsmith_oracle::finding::{ReproRate, Signature};
use warpsmith_oracle::{Api, Attempt, Finding, Outcome, Route, Stage, Step, TargetId, TargetInfo, Verdict};

use crate::failure::{Kernel, Recipe, StoredFailure};
use crate::job::{Offer, TargetKey};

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
