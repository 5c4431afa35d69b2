//! From a fuzzer's input to a repro folder.

use std::fs;

use warpsmith_gen::case::Optimisation;
use warpsmith_gen::config::bytes_of_seed;
use warpsmith_gen::sketch::sketch;
use warpsmith_oracle::fuzz::{Harness, InProcess, shader_of, signals};
use warpsmith_oracle::{Error, Outcome, Route};
use warpsmith_reports::known;

use crate::support::{lab, lab_of, refusal, warpsmith};

/// As long as libFuzzer's inputs are by default.
fn input(seed: u64) -> Vec<u8> {
    bytes_of_seed(seed)[..4096].to_vec()
}

#[test]
fn an_artifact_becomes_a_repro_folder_and_then_a_known_fault() {
    let (lab, harness) = (lab_of(&["rusticl"]), Harness::OpenclDiff);
    let routes = harness.routes(&lab).unwrap();
    let fails = |input: &Vec<u8>| {
        let trial = harness.trials(&lab, &routes, input).remove(0);
        trial.failure(lab.attempt(&routes[0], &trial.case).unwrap()).is_some()
    };
    let artifact = (0..100).map(input).find(fails).expect("rusticl has many faults");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("crash"), &artifact).unwrap();

    let import = ["import", "opencl_diff", "crash", "--out", "fuzz/findings/a", "--targets", "rusticl"];
    warpsmith().current_dir(&folder).args(import).assert().success();
    let repro = folder.path().join("fuzz/findings/a");
    assert!(["kernel.cl", "repro.c", "report.md"].iter().all(|name| repro.join(name).is_file()));
    let known = known::faults(&folder.path().join("fuzz/findings")).unwrap();
    assert_eq!(harness.findings(&lab, &artifact, &known).unwrap(), []);
}

#[test]
fn what_is_no_artifact_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("empty"), "").unwrap();
    for (target, artifact, said) in [
        ("parsers", "empty", "opencl_diff"),
        ("coopmat", "absent", "absent"),
        ("glsl_frontend", "empty", "no fault"),
    ] {
        let line =
            refusal(warpsmith().current_dir(&folder).args(["import", target, artifact, "--out", "out"]));
        assert!(line.contains(said), "{line}");
    }
    assert!(!folder.path().join("out").exists());
}

#[test]
fn routes_take_in_each_driver_and_a_missing_one_is_named() {
    let routes = Harness::VulkanDiff.routes(lab()).unwrap();
    for family in ["lavapipe", "swiftshader", "radv", "naga", "shaderc"] {
        let uses = |route: &Route| {
            route.front_end().into_iter().chain([route.last()]).any(|id| id.family() == family)
        };
        assert!(routes.iter().any(uses), "{family}");
    }
    let refused = Harness::Coopmat.routes(&lab_of(&["swiftshader"]));
    assert!(
        matches!(refused, Err(error @ Error::NothingToFuzz { .. }) if error.to_string().contains("drivers install"))
    );
}

#[test]
fn the_compiler_in_process_does_what_a_worker_does() {
    let shaderc = InProcess::new().unwrap();
    let mut seen = Vec::new();
    for seed in 0..8 {
        let (trial, level) = shader_of(&input(seed));
        let here = shaderc.attempt(&trial.case, level).unwrap();
        let there = lab().attempt(&here.route, &trial.case).unwrap();
        assert_eq!((&here.outcome, &here.spirv), (&there.outcome, &there.spirv));
        seen.push(signals(&trial, &there));
    }
    assert!(seen.iter().any(|signals| signals.len() > 100), "an optimised module has many pairs of opcodes");
}

#[test]
fn sketches_reach_both_the_optimiser_and_the_diagnostics() {
    let route = InProcess::new().unwrap().route(Optimisation::Performance);
    let outcome = |seed| lab().attempt(&route, &sketch(&input(seed))).unwrap().outcome;
    let outcomes: Vec<_> = (0..100).map(outcome).collect();
    let accepted = outcomes.iter().filter(|outcome| **outcome == Outcome::Accepted).count();
    let refused = outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Rejected { .. })).count();
    assert!(accepted > 30 && refused > 20, "{accepted} accepted, {refused} refused");
}
