//! Current GPU compilers and translators. Their versions move, so no test here expects a fault of theirs.

use std::sync::OnceLock;

use itertools::Itertools;
use tempfile::tempdir;
use warpsmith_gen::case::Constant;
use warpsmith_gen::{Case, Feature, Scalar};
use warpsmith_oracle::judge::{judge, judge_one};
use warpsmith_oracle::{Form, Lab, LabOptions, Outcome, Route, Step, Verdict, case_file};

use crate::support::{declare_only, kernel, options, write_kernel};

const SHADER: &str = "#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int data[]; };
void main() { for (int i = 1; i < 3; i++) data[0] += data[i]; }
";
const DISPATCH: &str = r#"{"groups": [1], "args": [{"type": "int", "values": [0, 5, 3], "expect": [8]}]}"#;

pub fn shader() -> Case {
    case_file::read(&write_kernel(tempdir().unwrap().path(), "k.comp", SHADER, DISPATCH)).unwrap()
}

/// A kernel that gives 8, and is expected to give `sum`.
pub fn adding_to(sum: i32) -> Case {
    kernel(
        "kernel void k(global int *data) { data[get_global_id(0)] = max(data[1], 0) + data[2]; }",
        &format!(
            r#"{{"global": [1], "local": [1], "args": [{{"type": "int", "values": [0, 5, 3], "expect": [{sum}]}}]}}"#
        ),
    )
}

/// A lab of all that is installed.
pub fn everything() -> &'static Lab {
    static LAB: OnceLock<Lab> = OnceLock::new();
    LAB.get_or_init(|| Lab::open(LabOptions { targets_file: None, ..options(&[]) }).unwrap())
}

/// The first route whose steps start so.
pub fn route(case: &Case, starts: &[&str]) -> Route {
    let fits = |route: &Route| {
        let steps = route.steps();
        steps.len() == starts.len()
            && steps.iter().zip(starts).all(|(it, start)| it.to_string().starts_with(start))
    };
    let found = everything().routes(case.language).into_iter().find(fits);
    found.unwrap_or_else(|| panic!("no route {starts:?}: run `warpsmith drivers install all`"))
}

fn assert_right(route: &Route, case: &Case) {
    let attempt = everything().attempt(route, case).unwrap();
    assert!(matches!(attempt.outcome, Outcome::Ran(_)), "{route}: {:?}\n{}", attempt.outcome, attempt.log);
    assert_eq!(judge_one(case, &attempt), Verdict::Agree, "{route}");
}

#[test]
fn each_chip_compiles_and_none_runs_or_counts_as_hardware() {
    let lab = everything();
    for (family, least) in
        [("radv", 4), ("nvk", 5), ("turnip", 3), ("honeykrisp", 1), ("rusticl", 1), ("ocloc", 5)]
    {
        let is_chip = |id: &str| id.contains('/') && id.starts_with(family);
        let chips =
            lab.targets().iter().filter(|info| is_chip(info.id.as_str()) && !info.hardware).collect_vec();
        assert!(chips.len() >= least, "{family}: run `warpsmith drivers install all`: {:#?}", lab.missing());
        for info in chips {
            let (case, front_end) = if info.api.takes() == Form::Spirv {
                (shader(), Some("shaderc"))
            } else {
                (adding_to(8), None)
            };
            let route = route(&case, &front_end.into_iter().chain([info.id.as_str()]).collect_vec());
            let attempt = lab.attempt(&route, &case).unwrap();
            assert_eq!(
                (info.runs, &attempt.outcome),
                (false, &Outcome::Accepted),
                "{route}: {}",
                attempt.log
            );
        }
    }
    let with_matrices = lab.targets().iter().filter(|info| !info.capabilities.matrix_shapes.is_empty());
    let families = with_matrices.map(|info| info.id.family()).collect_vec();
    assert!(families.contains(&"radv") && families.contains(&"nvk"), "{families:?}");
}

#[test]
fn a_shim_that_a_user_declares_is_no_hardware_either() {
    let (folder, nvk) = (tempdir().unwrap(), route(&shader(), &["shaderc", "nvk"]));
    let setup = &everything().info(nvk.last()).unwrap().setup;
    let env = setup.environment.iter().map(|(name, value)| format!("{name} = '{value}'")).join(", ");
    let mine =
        format!("[[target]]\nname = 'mine'\nicd = '{}'\nenv = {{ {env} }}", setup.library.as_ref().unwrap());
    let lab =
        Lab::open(LabOptions { targets_file: Some(declare_only(folder.path(), &mine)), ..options(&[]) });
    let lab = lab.unwrap();
    let mine = &lab.targets()[0];
    assert_eq!((mine.id.as_str(), mine.runs, mine.hardware), ("mine", false, false));
}

#[test]
fn current_rusticl_runs_a_kernel_that_needs_its_own_libclc() {
    let newest =
        everything().targets().iter().rfind(|info| info.id.family() == "rusticl" && info.runs).unwrap();
    assert!(
        newest.setup.library.as_ref().unwrap().contains("/mesa/"),
        "run `warpsmith drivers install mesa`"
    );
    let launch = r#"{"global": [1], "args": [{"type": "float", "values": [8.0], "expect": [3.0]}]}"#;
    let case = kernel("kernel void k(global float *x) { x[0] = logb(x[0]); }", launch);
    assert_right(&Route::OpenCl(newest.id.clone()), &case);
}

#[test]
fn llvms_code_runs_through_a_later_step_and_amdgpu_takes_each_switch() {
    let (lab, case) = (everything(), adding_to(8));
    assert_right(&route(&case, &["llvm-spirv", "intel-cpu"]), &case);
    assert_right(&route(&case, &["llvm-nvptx", "ptx-sim"]), &case);
    let amdgpu = route(&case, &["llvm-amdgpu"]).steps().remove(0);
    assert!(lab.info(&amdgpu.target).unwrap().capabilities.has(Feature::Half));
    for word in lab.switches(&amdgpu.target).iter().flat_map(|switch| switch.words()) {
        let attempt =
            lab.attempt(&Route::new(vec![amdgpu.clone().with_options(vec![word.clone()])]), &case).unwrap();
        assert_eq!((&attempt.outcome, &*attempt.log), (&Outcome::Accepted, ""), "{word}");
    }
}

#[test]
fn each_translator_keeps_a_shaders_meaning() {
    let case = shader();
    for translator in ["spirv-opt", "spirv-cross", "naga-wgsl"] {
        assert_right(&route(&case, &["shaderc", translator, "lavapipe-26"]), &case);
    }
    assert_right(&route(&case, &["slang", "lavapipe-26"]), &case);
}

#[test]
fn slang_may_specialize_a_groups_size() {
    let mut case = shader();
    case.source = SHADER.replace("local_size_x = 1", "local_size_x_id = 0").into();
    case.launch.spec_constants.insert(0, Constant { scalar: Scalar::U32, bits: 1 });
    assert_right(&route(&case, &["slang", "lavapipe-26"]), &case);
}

#[test]
fn slang_lays_matrices_out_as_glsl_does() {
    let source = "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer Data { mat2 m; };\n\
                  void main() { m = mat2(1, 2, 3, 4); }\n";
    let launch = r#"{"groups": [1], "args": [{"type": "float", "len": 4, "expect": [1, 2, 3, 4]}]}"#;
    let case = case_file::read(&write_kernel(tempdir().unwrap().path(), "k.comp", source, launch)).unwrap();
    assert_right(&route(&case, &["slang", "lavapipe-26"]), &case);
}

#[test]
fn a_barrier_that_a_front_end_narrows_is_not_laid_on_the_driver() {
    let source = "#version 450\nlayout(local_size_x = 8) in;\nlayout(binding = 0) buffer Data { uint data[8]; };\n\
                  shared uint passed[8];\nvoid main() {\n  uint at = gl_LocalInvocationIndex;\n\
                  passed[at] = data[at];\n  barrier();\n  data[at] = passed[4];\n}\n";
    let launch =
        r#"{"groups": [1], "args": [{"type": "uint", "len": 8, "fill": "index", "expect": [4, 4, 4, 4]}]}"#;
    let case = case_file::read(&write_kernel(tempdir().unwrap().path(), "k.comp", source, launch)).unwrap();
    let attempts = [["naga-31", "swiftshader"], ["naga-31", "lavapipe-26"], ["shaderc", "swiftshader"]]
        .map(|steps| everything().attempt(&route(&case, &steps), &case).unwrap());
    assert_eq!(judge(&case, &attempts).culprits.iter().map(|id| id.family()).collect_vec(), ["naga"]);
}

#[test]
fn spirv_opt_knows_every_pass_and_gets_another_list_for_each_seed() {
    let (lab, case) = (everything(), shader());
    let mut steps = route(&case, &["shaderc", "spirv-opt", "lavapipe-26"]).steps();
    let lists = (0..8).map(|seed| lab.vary(&Route::new(steps.clone()), seed).steps().remove(1).options);
    assert!(lists.collect_vec().iter().all_unique());
    steps[1].options = lab.switches(&steps[1].target)[0].words().to_vec();
    assert_right(&Route::new(steps), &case);
}

#[test]
fn what_a_translator_does_not_take_is_unsupported() {
    let mut case = shader();
    let carrying = "{ uint carry; data[0] = int(uaddCarry(1u, uint(data[i]), carry)); }";
    let falling_through = "switch (data[i]) { case 5: data[0] += 2; default: data[0] += 3; }";
    for statement in [carrying, falling_through] {
        case.source = SHADER.replace("data[0] += data[i];", statement).into();
        let attempt =
            everything().attempt(&route(&case, &["shaderc", "naga-wgsl", "lavapipe-26"]), &case).unwrap();
        assert_eq!(
            (attempt.target.family(), attempt.outcome.name()),
            ("naga-wgsl", "unsupported"),
            "{}",
            attempt.log
        );
    }
}

#[test]
fn a_cpu_driver_is_right_with_each_of_its_switches() {
    let (lab, case) = (everything(), adding_to(8));
    for driver in ["pocl-7", "intel-cpu"] {
        let step: Step = route(&case, &[driver]).steps().remove(0);
        let words = lab.switches(&step.target).iter().map(|switch| switch.words()[0].clone()).collect_vec();
        assert!(!words.is_empty(), "{driver}");
        assert_right(&Route::new(vec![step.with_options(words)]), &case);
    }
}
