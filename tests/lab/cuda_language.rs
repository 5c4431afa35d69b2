//! What the generator, the mutators and the commands make of CUDA C, held against NVRTC.

use std::fs;

use arbitrary::Unstructured;
use tempfile::tempdir;
use warpsmith_gen::case::{Demand, Origin};
use warpsmith_gen::mutate::{MUTATORS, Parent};
use warpsmith_gen::sweep::Sweep;
use warpsmith_gen::{Capabilities, Case, Config, Language, Profile, bytes_of_seed, corpus, generate};
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::{Outcome, Verdict};

use crate::cuda::route;
use crate::support::{lab, warpsmith, write_kernel};

/// Says whether it ran. As a user's kernel, it is not excused for being wrong at every level.
fn is_right_unoptimised(case: Case) -> bool {
    let case = Case { origin: Origin::User, ..case };
    let attempt = lab().attempt(&route("nvrtc-13.5 -G + ptx-sim"), &case).unwrap();
    assert_eq!(judge_one(&case, &attempt), Verdict::Agree, "{:?}\n{}", attempt.outcome.name(), attempt.log);
    matches!(attempt.outcome, Outcome::Ran(_))
}

#[test]
fn floats_and_fragments_compile_and_are_right_where_the_interpreter_knows() {
    for profile in [Profile::Float, Profile::Coopmat] {
        let capabilities = Capabilities::typical(Language::Cuda);
        let config =
            Config { profile: Some(profile), bodies: 2, ..Config::new(Language::Cuda, capabilities) };
        let case = |seed| {
            let mut program = generate(&bytes_of_seed(seed), &config);
            // Under `--ftz=true`, NVIDIA's `log` of a tiny negative double is -inf.
            program.options.denorms_are_zero = false;
            program.lower().case
        };
        let ran = (0..8).filter(|&seed| is_right_unoptimised(case(seed)));
        assert!(ran.count() > 0, "{profile}");
    }
}

#[test]
fn the_reference_and_the_interpreter_agree_on_every_integer_operation_and_instruction() {
    let sweep = Sweep::new(Language::Cuda, &Capabilities::typical(Language::Cuda));
    for stage in ["integer operations", "machine operations"] {
        let kernels: Vec<_> = (0..sweep.kernels()).filter(|&index| sweep.stage(index) == stage).collect();
        assert!(!kernels.is_empty(), "{stage}");
        for index in kernels {
            assert!(is_right_unoptimised(sweep.kernel(index).lower().case), "{stage} {index}");
        }
    }
}

#[test]
fn nvrtc_bears_out_the_label_of_every_mutator() {
    let seeds: Vec<_> =
        corpus::seeds().into_iter().filter(|(_, seed)| seed.language == Language::Cuda).collect();
    let interpreted = route("nvrtc-13.5 + ptx-sim");
    for (mutator, first) in MUTATORS.iter().zip((0..).step_by(seeds.len())) {
        let mut decided = 0;
        for ((name, seed), dice) in seeds.iter().zip(first..) {
            let mutant = Parent::of(seed).mutate(mutator, &mut Unstructured::new(&bytes_of_seed(dice)));
            let is_decided = |case: &Case| case.launch.label.as_ref().unwrap().demands != Demand::Unknown;
            let Some(mutant) = mutant.filter(is_decided) else { continue };
            let attempt = lab().attempt(&interpreted, &mutant).unwrap();
            let verdict = judge_one(&mutant, &attempt);
            assert!(
                matches!(verdict, Verdict::Agree | Verdict::Rejected),
                "{name}: {verdict}\n{}",
                mutant.source
            );
            decided += 1;
        }
        assert!(decided > 0, "{}", mutator.name);
    }
}

const HAYSTACK: &str = r#"#define TWICE(x) ((x) + (x))
struct Pair { int a, b; };
__device__ int spare(int x) { return TWICE(x) / 3; }
__device__ int excess(Pair p) { return p.a > p.b ? p.a - p.b : 0; }
extern "C" __global__ void k(const int *in, int *out) {
  out[1] = spare(in[1]);
  for (int i = 0; i < in[1]; i++) out[2] += i;
  out[0] = excess(Pair{in[0], in[1]});
}
"#;
const LAUNCH: &str = r#"{"global": [1], "local": [1], "args": [
    {"type": "int", "values": [-2147483648, 1]}, {"type": "int", "len": 3, "expect": [0, 0, 0]}]}"#;

#[test]
fn a_cuda_kernel_is_reduced_to_its_fault() {
    let folder = tempdir().unwrap();
    let (file, out) = (write_kernel(folder.path(), "k.cu", HAYSTACK, LAUNCH), folder.path().join("out"));
    warpsmith()
        .arg("reduce")
        .arg(file)
        .args(["--targets", "nvrtc-13.5,ptx-sim", "--out"])
        .arg(&out)
        .assert()
        .success();
    let reduced = fs::read_to_string(out.join("kernel.cu")).unwrap();
    assert!(reduced.contains('-') && !reduced.contains("spare") && !reduced.contains("for"), "{reduced}");
}

#[test]
fn a_bundle_holds_the_kernel_its_own_headers_and_the_command_that_builds_it() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("own.cuh"), "#define OWN 1\n").unwrap();
    let source = format!("#include <cuda_fp16.h>\n#include \"own.cuh\"\n{HAYSTACK}");
    let file = write_kernel(folder.path(), "k.cu", source, LAUNCH);
    let printed = warpsmith().arg("bundle").arg(file).args(["--options", "-DN='1 + 1'"]).assert().success();
    let bundle = String::from_utf8(printed.get_output().stdout.clone()).unwrap();
    let command = "nvcc -arch=native '-DN=1 + 1' bundle.cu -o bundle";
    for part in [command, "#include <cuda_fp16.h>", "#define OWN 1", HAYSTACK, "cudaLaunchKernel"] {
        assert!(bundle.contains(part), "no {part} in\n{bundle}");
    }
}
