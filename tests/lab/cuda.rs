//! NVRTC, ptxas and the PTX interpreter. None of this needs a GPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use tempfile::tempdir;
use warpsmith_gen::case::Origin;
use warpsmith_gen::{Case, Config, Language, Profile, Program, bytes_of_seed, generate};
use warpsmith_oracle::fuzz::Harness;
use warpsmith_oracle::judge::{blame, judge, judge_one};
use warpsmith_oracle::triage::{Failure, Triaged, triage};
use warpsmith_oracle::{Attempt, Error, Outcome, Route, Verdict, case_file};
use warpsmith_reports::repro;

use crate::support::{lab, target, warpsmith, write_kernel};

/// The version that `drivers install` pins.
const NVRTC: &str = "nvrtc-13.5";

/// The folder with its `bin`, `lib` and `include`.
pub fn toolkit() -> PathBuf {
    let library = lab().info(&target(NVRTC)).unwrap().setup.library.clone().unwrap();
    Path::new(&library).ancestors().nth(2).unwrap().into()
}

pub fn route(text: &str) -> Route {
    let (_, routes) = (target(NVRTC), lab().routes(Language::Cuda));
    routes.into_iter().find(|route| route.to_string() == text).unwrap_or_else(|| panic!("no route {text}"))
}

fn users(source: &str, launch: &str) -> Case {
    let folder = tempdir().unwrap();
    case_file::read(&write_kernel(folder.path(), "k.cu", source, launch)).unwrap()
}

fn guarded_subtraction() -> Case {
    case_file::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/cuda/guarded-subtract.cu")).unwrap()
}

fn interpreted(case: &Case) -> Attempt {
    lab().attempt(&route("nvrtc-13.5 + ptx-sim"), case).unwrap()
}

#[test]
fn the_pinned_nvrtc_gives_a_wrong_value_and_is_blamed_for_it() {
    let mut case = Case { origin: Origin::Generated, ..guarded_subtraction() };
    case.launch.options.clear();
    let failed = interpreted(&case);
    assert_eq!(case.launch.mismatches(results(&failed)).next().unwrap().actual, i32::MAX as u64);
    let mut attempts = blame::fan_out(lab(), &case, &failed).unwrap();
    attempts.push(failed);
    let judgement = judge(&case, &attempts);
    assert_eq!(judgement.verdict, Verdict::WrongValue);
    assert!(judgement.culprits.contains(&target(NVRTC)) && !judgement.culprits.contains(&target("ptx-sim")));
    for right in ["nvrtc-13.5 -G + ptx-sim", "nvrtc-13.5 -arch=compute_120 + ptx-sim"] {
        assert_eq!(case.launch.mismatches(results(&lab().attempt(&route(right), &case).unwrap())).count(), 0);
    }
}

fn results(attempt: &Attempt) -> &[Vec<u8>] {
    let Outcome::Ran(results) = &attempt.outcome else { panic!("{:?}\n{}", attempt.outcome, attempt.log) };
    results
}

#[test]
fn a_value_that_is_wrong_unoptimised_too_blames_nobody() {
    let source = "extern \"C\" __global__ void k(int *out) { out[0] = 1; }";
    let users = users(source, r#"{"global": [1], "args": [{"type": "int", "len": 1, "expect": [2]}]}"#);
    assert_eq!(judge_one(&users, &interpreted(&users)), Verdict::WrongValue);
    assert_eq!(interpreted(&Case { origin: Origin::Generated, ..users }).outcome.name(), "unsupported");
}

#[test]
fn what_the_isa_leaves_open_is_unsupported_and_never_wrong() {
    let launch = r#"{"global": [1], "args": [{"type": "int", "values": [0, 0], "expect": [12345]}]}"#;
    for value in ["7 / out[1]", "__expf(out[1])", "clock()"] {
        let case = users(&format!("__global__ void k(int *out) {{ out[0] = {value}; }}"), launch);
        assert_eq!(interpreted(&case).outcome.name(), "unsupported", "{value}");
    }
}

#[test]
fn a_stray_access_and_a_runaway_are_the_kernels_own_faults() {
    let launch = r#"{"global": [8], "local": [4], "args": [{"type": "int", "len": 4}]}"#;
    for (body, words) in [
        ("out[blockIdx.x * 4 + threadIdx.x] = 1;", "a stray store of 4 bytes at offset 16 of args[0]"),
        ("for (unsigned i = 1; i != out[0]; i += 2) out[1] = i;", "still running"),
    ] {
        let case = users(&format!("__global__ void k(volatile int *out) {{ {body} }}"), launch);
        let attempt = interpreted(&case);
        assert!(attempt.undefined.concat().contains(words), "{attempt:?}");
        assert_eq!(judge_one(&case, &attempt), Verdict::Undefined);
    }
}

#[test]
fn values_dynamic_shared_memory_and_mangled_names_reach_the_kernel() {
    let source = "extern __shared__ int tile[];
        __global__ void other() {}
        __global__ void reverse(int add, int *out) {
            tile[threadIdx.x] = threadIdx.x + add;
            __syncthreads();
            out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
        }";
    let launch = r#"{"entry": "reverse", "global": [3], "args": [
        {"kind": "local", "type": "int", "len": 3}, {"type": "int", "value": 10}, {"type": "int", "len": 3, "expect": [12, 11, 10]}]}"#;
    let mut case = users(source, launch);
    assert_eq!(results(&interpreted(&case))[2], [12, 0, 0, 0, 11, 0, 0, 0, 10, 0, 0, 0]);
    case.launch.args.pop();
    assert!(matches!(lab().attempt(&route("nvrtc-13.5 + ptx-sim"), &case), Err(Error::Misfit { .. })));
}

#[test]
fn ptxas_takes_the_ptx_of_its_architecture_and_earlier_ones_at_every_level() {
    let routes: Vec<_> = lab().routes(Language::Cuda).iter().map(Route::to_string).collect();
    assert!(
        !routes.iter().any(|it| it.contains("compute_120 + ptxas-13.5/sm_90") || it.contains("-G + ptxas"))
    );
    let case = guarded_subtraction();
    for (ptxas, outcome) in
        [("sm_90 -O0", "accepted"), ("sm_120 -O3", "accepted"), ("sm_80 -O1", "unsupported")]
    {
        let start = format!("nvrtc-13.5 + ptxas-13.5/{ptxas}");
        let route =
            lab().routes(Language::Cuda).into_iter().find(|it| it.to_string().starts_with(&start)).unwrap();
        let trace = lab().trace(&route.compilers().unwrap(), &case).unwrap();
        assert_eq!(trace.attempt.outcome.name(), outcome, "{ptxas}");
        assert_eq!(trace.artifacts.last().unwrap().bytes.starts_with(b"\x7fELF"), outcome == "accepted");
    }
}

#[test]
fn generated_kernels_are_right_on_the_interpreter_without_optimisation() {
    let plain = route("nvrtc-13.5 -G + ptx-sim");
    for (seed, profile) in
        (0..9).zip([Profile::Integer, Profile::Memory, Profile::Barrier].into_iter().cycle())
    {
        let config = Config {
            profile: Some(profile),
            bodies: 2,
            ..Config::new(Language::Cuda, lab().capabilities(&plain))
        };
        let case = generate(&bytes_of_seed(seed), &config).lower().case;
        assert_eq!(
            case.launch.mismatches(results(&lab().attempt(&plain, &case).unwrap())).count(),
            0,
            "{seed}"
        );
    }
}

#[test]
fn the_fuzz_target_takes_each_optimising_level_and_each_ptxas_once() {
    let routes = Harness::CudaDiff.routes(lab()).unwrap();
    let count = |words: &str| {
        routes.iter().filter(|it| it.first() == &target(NVRTC) && it.to_string().contains(words)).count()
    };
    assert_eq!([count("ptx-sim"), count("-G"), count("ptxas-13.5/sm_100")], [3, 0, 1]);
}

#[test]
fn a_wrong_program_becomes_a_finding_against_nvvm_whose_repro_builds() {
    let route = route("nvrtc-13.5 + ptx-sim");
    let program: Program =
        serde_json::from_str(include_str!("../../corpora/cuda/guarded-subtract.ir.json")).unwrap();
    let lowered = program.lower();
    let attempt = lab().attempt(&route, &lowered.case).unwrap();
    let failure =
        Failure { case: lowered.case, program: Some(program), attempt, verdict: Verdict::WrongValue };
    let findings = triage(lab(), failure, &[]).unwrap().into_iter().filter_map(|triaged| match triaged {
        Triaged::Found(finding) => Some(finding),
        _ => None,
    });
    let finding = findings.exactly_one().ok().unwrap();
    assert_eq!((finding.signature.family.as_str(), finding.assess().stage.as_str()), ("nvrtc", "NVVM"));

    let folder = tempdir().unwrap();
    repro::write(&finding, folder.path()).unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let report = read("report.md");
    let pointed_at = report.split("These instructions").nth(1).unwrap().split("```").nth(1).unwrap();
    assert!(pointed_at.contains("sub.s") && pointed_at.contains("max.s"), "{report}");
    assert!(read("kernel.ptx").contains(".entry k"));
    warpsmith().arg("replay").arg(folder.path()).args(["--targets", "nvrtc-13.5,ptx-sim"]).assert().code(1);

    let toolkit = toolkit();
    let build = report.lines().find(|line| line.starts_with("nvcc ")).unwrap();
    let mut nvcc = Command::new(toolkit.join("bin/nvcc"));
    nvcc.args(build.split(' ').skip(1)).env("LIBRARY_PATH", toolkit.join("lib")).current_dir(&folder);
    let built = nvcc.output().unwrap();
    assert!(built.status.success() && built.stderr.is_empty(), "{built:?}");
    let ran = Command::new(folder.path().join("repro")).env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    assert!(ran.status.code() == Some(2) && ran.stdout.starts_with(b"result: unsupported"), "{ran:?}");

    // The same finding, as it would be had ptxas been at fault.
    let (mut finding, ptxas) = (*finding, target("ptxas-13.5/sm_90"));
    let step = lab().steps_of(&ptxas).pop().unwrap();
    finding.failure.route = Route::new(vec![finding.route().steps().remove(0), step]);
    finding.targets.extend(lab().info(&ptxas).cloned());
    (finding.failure.target, finding.culprits) = (ptxas.clone(), [ptxas].into());
    finding.signature.family = "ptxas".into();
    repro::write(&finding, folder.path()).unwrap();
    let report = read("report.md");
    assert!(
        report.contains("The stage at fault is ptxas.") && !report.contains("These instructions"),
        "{report}"
    );
    assert!(report.contains("nvcc -arch=compute_80 -code=sm_90 -Xptxas=-O3 repro.cu -o repro\n"), "{report}");
    let assemble = report.lines().find_map(|line| line.strip_prefix("ptxas ")).unwrap().split(' ');
    assert!(
        Command::new(toolkit.join("bin/ptxas"))
            .args(assemble)
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
}
