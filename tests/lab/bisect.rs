//! `warpsmith bisect`, and the scripts that show a fault of one step among several.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::tempdir;
use warpsmith_gen::Case;
use warpsmith_oracle::bisect::bisect;
use warpsmith_oracle::{Finding, Lab, LabOptions, Route, Verdict, case_file};

use crate::back_ends::{adding_to, everything, route, shader};
use crate::repros::{finding_on, printed, written};
use crate::support::{kernel, options, refusal, warpsmith, write_kernel};

const AMPLE: Duration = Duration::from_secs(600);

/// With `--break` after `--prepare`, it turns additions into subtractions, but for those of a loop's counter.
const OPTIMISER: &str = r#"#!/bin/sh
input=$1 output=$2
case "$*" in *--prepare*--break*) edit='/%int_1$/!s/OpIAdd/OpISub/' ;; esac
spirv-dis "$input" | sed "${edit:-}" | spirv-as --target-env spv1.3 -o "$output" -
"#;

/// It dies in its fifth pass.
const COMPILER: &str = r#"#!/bin/sh
limit=${2:---limit=9}
for pass in $(seq "${limit#*=}"); do
    echo "running pass ($pass) step$pass on k"
    [ "$pass" != 5 ] || kill -SEGV $$
done
"#;

fn declare(folder: &Path, script: &str, entry: &str, prefixes: &[&str]) -> Lab {
    let (program, file) = (folder.join("acme"), folder.join("targets.toml"));
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let skip = fs::read_to_string(crate::support::FEW_TARGETS).unwrap();
    fs::write(&file, format!("{skip}[[target]]\nname = 'acme-1.0'\n{entry}")).unwrap();
    Lab::open(LabOptions { targets_file: Some(file), ..options(prefixes) }).unwrap()
}

/// The finding against step `at` of a route, once that step has been given `options`.
fn against(lab: &Lab, case: Case, route: &Route, at: usize, options: &[&str]) -> Finding {
    let mut steps = route.steps();
    steps[at].options.extend(options.iter().map(|option| option.to_string()));
    let culprit = steps[at].target.clone();
    finding_on(lab, case, Route::new(steps), &culprit, &[])
}

fn assert_script_ends(folder: &Path, arguments: &[&Path], status: i32, words: &str) {
    let output = Command::new("sh").arg(folder.join("repro.sh")).args(arguments).output().unwrap();
    let said = printed(&output);
    assert!(output.status.code() == Some(status) && said.contains(words), "{said}");
    let checked = Command::new("shellcheck").arg("-Swarning").arg(folder.join("repro.sh")).output().unwrap();
    assert!(checked.status.success(), "{}", printed(&checked));
}

fn user_shader(source: &str, launch: Value) -> Case {
    case_file::read(&write_kernel(tempdir().unwrap().path(), "k.comp", source, &launch.to_string())).unwrap()
}

#[test]
fn a_declared_pass_is_named_in_the_report_and_its_script_needs_no_lab() {
    let home = tempdir().unwrap();
    let entry = "takes = 'spirv'\ngives = 'spirv'\ncommand = ['./acme', '{source}', '{output}', '{options}']
        passes = ['--one', '--prepare', '--two', '--break', '--three']";
    let lab = declare(home.path(), OPTIMISER, entry, &["glslc-2023", "acme", "lavapipe-26"]);
    let case = shader();
    let whole = lab.routes(case.language).into_iter().find(|it| it.to_string().contains("--three")).unwrap();
    let finding = against(&lab, case, &whole, 1, &[]);
    assert_eq!(finding.verdict(), Verdict::WrongValue);
    let folder = written(&finding);

    let mut command = warpsmith();
    command
        .args(["bisect", "--json", "--targets-file"])
        .arg(home.path().join("targets.toml"))
        .arg(folder.path());
    let found: Value = serde_json::from_slice(&command.assert().success().get_output().stdout).unwrap();
    assert_eq!(found["pass"], json!({"name": "--break", "number": 2, "options": ["--prepare", "--break"]}));
    let report = fs::read_to_string(folder.path().join("report.md")).unwrap().replace('\\', "");
    assert!(report.contains("--break (pass 2") && !report.contains("--three"), "{report}");

    let mended = home.path().join("mended");
    fs::copy(home.path().join("acme"), &mended).unwrap();
    fs::write(&mended, "#!/bin/sh\ncp \"$1\" \"$2\"\n").unwrap();
    assert_script_ends(folder.path(), &[&home.path().join("acme")], 1, "wrong-value");
    assert_script_ends(folder.path(), &[&mended], 0, "pass");
    assert_script_ends(folder.path(), &[], 2, "acme is not installed");

    fs::copy(&mended, home.path().join("acme")).unwrap();
    assert!(refusal(&mut command).contains("does not show"));
}

#[test]
fn a_declared_limit_is_searched_within_the_budget() {
    let home = tempdir().unwrap();
    let entry = "command = ['./acme', '{source}', '{options}']\nlimit = '--limit={n}'";
    let (lab, case) = (declare(home.path(), COMPILER, entry, &["acme"]), adding_to(8));
    let finding = against(&lab, case.clone(), &lab.routes(case.language)[0], 0, &[]);
    let found = bisect(&lab, &finding, AMPLE).unwrap().unwrap();
    assert_eq!(found.account().unwrap(), "step5 (pass 5, with --limit=5)");
    let hurried = bisect(&lab, &finding, Duration::ZERO).unwrap().unwrap();
    assert!(!hurried.complete && hurried.pass.is_none());
}

/// Freezing a specialization constant changes the result, as a faulty pass would.
#[test]
fn spirv_opts_list_shrinks_to_the_pass_that_matters() {
    let source = "#version 450\nlayout(constant_id = 0) const int N = 1;
        layout(binding = 0) buffer Data { int data[]; };\nvoid main() { data[0] = N; }";
    let launch = json!({"groups": [1], "spec_constants": [{"id": 0, "type": "int", "value": 2}],
        "args": [{"type": "int", "values": [0], "expect": [2]}]});
    let (lab, case) = (everything(), user_shader(source, launch));
    let route = route(&case, &["shaderc", "spirv-opt", "lavapipe-26"]);
    let mut finding = against(lab, case, &route, 1, &["--ccp", "-O", "--freeze-spec-const", "--vector-dce"]);
    let found = warpsmith_oracle::bisect::annotate(lab, &mut finding, AMPLE).unwrap().unwrap();
    assert_eq!(found.pass.unwrap().name, "--freeze-spec-const");
    let steps = finding.route().steps();
    assert_eq!(
        (steps[0].target.family(), &steps[1].options[..]),
        ("glslc", &["--freeze-spec-const".into()][..])
    );
    assert_script_ends(written(&finding).path(), &[], 1, "wrong-value");
}

/// Whether a variable counts as constant depends on the passes that have run, and on no fault.
#[test]
fn llvms_first_pass_that_changes_a_result_is_named() {
    let launch = r#"{"global": [1], "local": [1], "args": [{"type": "int", "values": [7], "expect": [0]}]}"#;
    let case = kernel("kernel void k(global int *o) { int x = 3; o[0] = __builtin_constant_p(x); }", launch);
    let lab = everything();
    let finding = against(lab, case.clone(), &route(&case, &["llvm-spirv", "intel-cpu"]), 0, &["-O2"]);
    let pass = bisect(lab, &finding, AMPLE).unwrap().unwrap().pass.unwrap();
    assert!(pass.name.to_lowercase().contains("sroa") && pass.number > 1, "{pass}");
    assert_script_ends(written(&finding).path(), &[], 1, "wrong-value");
}

#[test]
fn a_drivers_variable_that_mends_a_result_is_named_and_one_that_brings_it_is_in_the_repro() {
    let source = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require
        layout(binding = 0) buffer Data { uint data[]; };\nvoid main() { data[0] = gl_SubgroupSize; }";
    let expecting = |size: u32| {
        user_shader(
            source,
            json!({"groups": [1], "args": [{"type": "uint", "values": [0], "expect": [size]}]}),
        )
    };
    let (lab, narrow) = (everything(), "LP_NATIVE_VECTOR_WIDTH=128");
    let route = route(&expecting(4), &["shaderc", "lavapipe-26"]);
    let found = bisect(lab, &against(lab, expecting(4), &route, 1, &[]), AMPLE).unwrap().unwrap();
    assert_eq!(found.goes_with, [narrow]);
    let finding = against(lab, expecting(8), &route, 1, &[narrow]);
    assert_eq!(bisect(lab, &finding, AMPLE).unwrap().unwrap().needs, [narrow]);
    assert!(fs::read_to_string(written(&finding).path().join("report.md")).unwrap().contains(narrow));
}

#[test]
fn the_script_of_each_installed_compiler_reaches_that_compiler() {
    let on_a_chip = |family: &str| {
        let chip = everything().targets().iter().rfind(|info| info.id.family() == family).unwrap();
        chip.id.as_str()
    };
    let routes: [(Case, &[&str], usize, &str); 6] = [
        (shader(), &["shaderc", "nvk"], 1, "driver: NVK"),
        (shader(), &["glslang-16", "spirv-cross", "lavapipe-26"], 1, "spirv-cross --vulkan-semantics"),
        (shader(), &["slang", "lavapipe-26"], 0, "slangc -allow-glsl"),
        (adding_to(8), &["llvm-amdgpu"], 0, "--target=amdgcn"),
        (adding_to(8), &[on_a_chip("ocloc")], 0, "Build succeeded"),
        (adding_to(8), &[on_a_chip("rusticl")], 0, "radeonsi"),
    ];
    for (case, starts, at, words) in routes {
        let finding = against(everything(), case.clone(), &route(&case, starts), at, &[]);
        assert_script_ends(written(&finding).path(), &[], 0, words);
    }
}
