//! Seeds and mutants on the real compilers, and `warpsmith mutate`.

#[path = "../../examples/label-sweep/sweep.rs"]
mod sweep;

use std::fs;
use std::path::Path;

use warpsmith_gen::case::{Demand, Optimisation};
use warpsmith_gen::mutate::MUTATORS;
use warpsmith_gen::{Case, Language, corpus};
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::{Outcome, Route, Verdict, case_file};

use crate::support::{case_path, lab, opencl, refusal, target, warpsmith, write_kernel};

#[test]
fn every_seed_gives_its_results_without_a_message_or_a_race() {
    let glsl = Route::Glsl {
        front_end: target("shaderc"),
        optimisation: Optimisation::None,
        driver: Some(target("lavapipe-26")),
    };
    for (name, seed) in corpus::seeds() {
        let route = match seed.language {
            Language::OpenCl => opencl("oclgrind"),
            Language::Glsl => glsl.clone(),
            Language::Cuda => crate::cuda::route("nvrtc-13.5 + ptx-sim"),
        };
        let attempt = lab().attempt(&route, &seed).unwrap();
        assert!(matches!(attempt.outcome, Outcome::Ran(_)), "{name}: {:?}\n{}", attempt.outcome, attempt.log);
        assert_eq!(
            (judge_one(&seed, &attempt), &attempt.diagnostics[..]),
            (Verdict::Agree, &[][..]),
            "{name}\n{}",
            attempt.log
        );
    }
}

#[test]
fn a_slice_of_the_sweep_finds_no_wrong_label() {
    let seeds: Vec<_> = corpus::seeds().into_iter().map(|(_, seed)| seed).collect();
    let (mut plain, mut decided) = (0, 0);
    for mutator in MUTATORS {
        let tally = sweep::sweep(lab(), &seeds, mutator, 10, usize::MAX).unwrap();
        assert!(tally.mutants == 10 && tally.compiled > 0, "{}", mutator.name);
        assert!(tally.wrong.is_empty(), "{:?}\n{}", tally.wrong[0].launch.label, tally.wrong[0].source);
        (plain, decided) = (plain + tally.plain, decided + tally.plain_decided);
    }
    assert!(decided * 5 >= plain * 4, "{decided} of {plain}");
}

fn mutate(file: &Path, out: &Path, args: &[&str]) -> Vec<Case> {
    let printed = warpsmith().arg("mutate").arg(file).arg("--out").arg(out).args(args).assert().success();
    let paths = String::from_utf8(printed.get_output().stdout.clone()).unwrap();
    paths.lines().map(|path| case_file::read(Path::new(path)).unwrap()).collect()
}

#[test]
fn mutants_are_written_with_labels_and_depend_only_on_the_seed() {
    let folder = tempfile::tempdir().unwrap();
    let file = write_kernel(
        folder.path(),
        "mon é.CL",
        b"// \xe9\r\nkernel void k(global T *p) { p[0] = (T)1; }",
        r#"{"options": "-D T=int"}"#,
    );
    let out = folder.path().join("new/out");
    let five = mutate(&file, &out, &["--mutator", "drop-type", "--seed", "3", "--count", "5"]);
    assert_eq!((five.len(), fs::read_dir(&out).unwrap().count()), (5, 10));
    for mutant in &five {
        let label = mutant.launch.label.as_ref().unwrap();
        assert_eq!(
            (&*label.rule, label.demands, label.line),
            ("missing-type", Demand::MustDiagnose, Some(2))
        );
        assert!(mutant.source.starts_with(b"// \xe9\r\n") && mutant.launch.options == "-D T=int");
    }
    assert_eq!(mutate(&file, &out, &["--mutator", "drop-type", "--seed", "7"]), five[4..]);
}

#[test]
fn only_a_kernel_that_is_vouched_for_has_mutants_that_must_be_accepted() {
    let (out, file) = (tempfile::tempdir().unwrap(), case_path("strided-max-then-tree-reduce.cl"));
    let demands = |args| mutate(&file, out.path(), args)[0].launch.label.as_ref().unwrap().demands;
    assert_eq!(demands(&["--mutator", "dead-code"]), Demand::Unknown);
    assert_eq!(demands(&["--mutator", "dead-code", "--valid"]), Demand::MustAccept);
}

#[test]
fn a_mutator_that_does_not_apply_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (file, out) = (case_path("recursive-helper.cl"), folder.path().join("out"));
    let message =
        refusal(warpsmith().arg("mutate").arg(file).args(["--mutator", "mix-coopmat", "--out"]).arg(&out));
    assert!(message.contains("mix-coopmat finds nothing to change in this OpenCL C source"), "{message}");
    assert!(!out.exists());
}
