//! `warpsmith check`, as a kernel's author uses it.

use std::fs::{self, File};
use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{case_path, refusal, warpsmith, write_kernel};

const STORE: &str = "kernel void k(global int *out) { out[0] = X; }\n";
const SHADER: &str =
    "#version 450\nlayout(binding = 0) buffer Data { int d[]; };\nvoid main() { d[0] = X; }\n";

/// The launch for either, with these options, expecting 1.
fn launch(name: &str, options: &str) -> String {
    let size = if name.ends_with(".comp") { "groups" } else { "global" };
    json!({"options": options, size: [1], "args": [{"type": "int", "len": 1, "expect": [1]}]}).to_string()
}

pub fn check(folder: &Path, targets: &str, args: &[&str]) -> Command {
    let mut command = warpsmith();
    command.current_dir(folder).args(["check", "--targets", targets]).args(args);
    command
}

/// The exit status, and one report for each line.
pub fn reports(mut command: Command) -> (i32, Vec<Value>) {
    let output = command.arg("--json").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let lines = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

pub fn text(mut command: Command) -> String {
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

pub fn outcomes(report: &Value) -> Vec<&str> {
    report["results"].as_array().unwrap().iter().map(|row| row["outcome"].as_str().unwrap()).collect()
}

#[test]
fn sources_and_options_work_as_in_the_users_own_program() {
    let folder = tempdir().unwrap();
    let inner = folder.path().join("mes noyaux é");
    fs::create_dir(&inner).unwrap();
    for (ending, source) in [("cl", STORE), ("comp", SHADER)] {
        let variants = [
            ("crlf", source.replace('\n', "\r\n").into_bytes(), "-DX=1"),
            ("latin-1", [source.as_bytes(), b"// caf\xe9\n"].concat(), "-D X=1"),
            ("no final newline", source.trim_end().into(), "-D X=3-2"),
        ];
        for (name, source, options) in variants {
            let name = format!("{name}.{ending}");
            write_kernel(&inner, &name, source, &launch(&name, options));
        }
    }
    write_kernel(&inner, "BOM.CL", format!("\u{feff}{STORE}"), &format!("\u{feff}{}", launch("", "-DX=1")));
    let (status, all) = reports(check(folder.path(), "pocl-7,intel-cpu,rusticl,shaderc,lavapipe-26", &["."]));
    assert_eq!(all.len(), 7);
    for report in &all {
        assert_eq!(
            (&report["verdict"], outcomes(report).pop()),
            (&json!("agree"), Some("ran")),
            "{report:#}"
        );
    }
    assert_eq!(status, 0);
}

#[test]
fn a_quoted_value_with_spaces_reaches_the_driver() {
    let folder = tempdir().unwrap();
    write_kernel(folder.path(), "k.cl", STORE, &launch("k.cl", ""));
    write_kernel(folder.path(), "k.comp", SHADER, &launch("k.comp", ""));
    let args = [".", "--options", "-D X=\"3 - 2\""];
    let (status, all) = reports(check(folder.path(), "pocl-7,shaderc,swiftshader", &args));
    assert_eq!((status, outcomes(&all[0]), outcomes(&all[1])), (0, vec!["ran"], vec!["accepted", "ran"]));
}

#[test]
fn headers_are_found_beside_the_kernel_and_by_every_kind_of_include_option() {
    let folder = tempdir().unwrap();
    let headers = [("my src/a.h", "A"), ("my src/own/b.h", "B"), ("by option/c.h", "C"), ("flag/d.h", "D")];
    for (path, name) in headers {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("#define {name} 1\n")).unwrap();
    }
    let includes =
        "#include \"a.h\"\n#include \"b.h\"\n#include \"c.h\"\n#include <d.h>\n#define X (A * B * C * D)\n";
    let shader = SHADER.replace(
        "450\n",
        &format!(
            "450\n#extension GL_GOOGLE_include_directive : require\n{}",
            includes.replace("<d.h>", "\"d.h\"")
        ),
    );
    let sources = folder.path().join("my src");
    write_kernel(&sources, "k.cl", format!("{includes}{STORE}"), &launch("k.cl", "-I own"));
    write_kernel(&sources, "k.comp", shader, &launch("k.comp", "-Iown"));
    let args = ["my src", "--options", "-I \"by option\"", "-I", "flag"];
    let (status, all) =
        reports(check(folder.path(), "pocl-7,ocl,rusticl,shaderc,glslang-16,swiftshader", &args));
    assert_eq!((status, all.len()), (0, 2), "{all:#?}");

    fs::write(sources.join("own/b.h"), "#define B 1\n}\n").unwrap();
    for report in reports(check(folder.path(), "rusticl,shaderc", &args)).1 {
        let found = &report["results"][0]["diagnostics"][0];
        assert_eq!(
            [&found["path"], &found["line"], &found["source_line"]],
            [&json!("my src/own/b.h"), &json!(2), &json!("}")]
        );
    }
}

#[test]
fn a_matrix_of_defines_is_one_report_for_each_combination() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.cl"), "kernel void k(global T *out) { out[0] *= N; }").unwrap();
    let args = ["k.cl", "--define", "T=unsigned int,double", "--define", "N=1,4"];
    let (status, all) = reports(check(folder.path(), "oclgrind,rusticl", &args));
    let seen: Vec<_> =
        all.iter().map(|report| format!("{} {}", report["defines"], report["verdict"])).collect();
    let wanted = [
        r#"["T=unsigned int","N=1"] "agree""#,
        r#"["T=unsigned int","N=4"] "agree""#,
        r#"["T=double","N=1"] "portability""#,
        r#"["T=double","N=4"] "portability""#,
    ];
    assert_eq!((status, seen), (1, wanted.map(String::from).into()));
}

#[test]
fn the_report_shows_targets_line_macro_rule_and_fix() {
    let shown = text(check(&case_path(""), "oclgrind,rusticl", &["double-literal-without-fp64.cl"]));
    let parts = [
        "double-literal-without-fp64.cl: portability\n",
        "rejected     double-without-fp64\n",
        "double-literal-without-fp64.cl:3: double-without-fp64\n",
        "3 |   out[get_global_id(0)] = (uint)(x * GAIN);\n",
        ": -D GAIN=12.5\n",
        "fix: A literal without a suffix",
    ];
    assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn code_is_generated_without_a_launch_file() {
    let folder = tempdir().unwrap();
    fs::copy(case_path("union-compound-literal-return.cl"), folder.path().join("k.cl")).unwrap();
    let (status, all) = reports(check(folder.path(), "oclgrind,rusticl", &["k.cl"]));
    assert_eq!((status, outcomes(&all[0])), (1, vec!["accepted", "crashed"]));
}

#[test]
fn where_all_agree_against_expect_that_is_said_first() {
    let folder = tempdir().unwrap();
    write_kernel(folder.path(), "k.cl", STORE, &launch("k.cl", "-DX=2"));
    let shown = text(check(folder.path(), "oclgrind,rusticl", &["k.cl"]));
    assert!(shown.starts_with("k.cl: `expect` may be wrong: every target that ran gives 2"), "{shown}");
    let one_is_right = text(check(&case_path(""), "oclgrind,rusticl", &["add-sat-of-constants.cl"]));
    assert!(one_is_right.starts_with("add-sat-of-constants.cl: wrong-value in rusticl"), "{one_is_right}");
}

#[test]
fn floats_meet_expect_within_ulps() {
    let folder = tempdir().unwrap();
    let source = "kernel void k(global float *out) { out[0] = as_float(0x3f800002); }";
    for ulps in [1, 2] {
        let launch =
            json!({"global": [1], "args": [{"type": "float", "len": 1, "expect": [1], "ulps": ulps}]});
        write_kernel(folder.path(), &format!("{ulps}.cl"), source, &launch.to_string());
    }
    let (_, all) = reports(check(folder.path(), "rusticl", &["."]));
    assert_eq!([&all[0]["verdict"], &all[1]["verdict"]], ["wrong-value", "agree"]);
}

#[test]
fn a_known_fault_is_excused_and_hides_no_other() {
    let folder = tempdir().unwrap();
    for name in ["add-sat-of-constants.cl", "add-sat-of-constants.cl.json"] {
        fs::copy(case_path(name), folder.path().join(name)).unwrap();
    }
    let kernel = folder.path().join("add-sat-of-constants.cl");
    let status =
        |args: &[&str]| reports(check(folder.path(), "oclgrind,ocloc,rusticl", &[&["."], args].concat())).0;
    assert_eq!(status(&["--fail-on", "wrong-value"]), 1);
    assert_eq!(status(&["--fail-on", "rejected,portability"]), 0);
    assert_eq!(status(&["--baseline", "known.json", "--update-baseline"]), 0);
    let baseline = folder.path().join("known.json");
    let from_elsewhere = [kernel.to_str().unwrap(), "--baseline", baseline.to_str().unwrap()];
    assert_eq!(reports(check(&case_path(""), "rusticl", &from_elsewhere)).0, 0);

    // Ambiguous where there are doubles: on Oclgrind, and not on rusticl.
    let refused = "float at_least(float x) { return fmax(x, 4.0); }\n";
    fs::write(&kernel, fs::read_to_string(&kernel).unwrap() + refused).unwrap();
    assert_eq!(status(&["--baseline", "known.json"]), 1);
    assert_eq!(status(&["--fail-on", "rejected,portability"]), 1);
}

#[test]
fn a_bad_launch_is_refused_with_its_key() {
    let folder = tempdir().unwrap();
    let buffer = json!({"type": "int", "len": 1});
    let valid = json!({"rule": "valid-kernel", "demands": "must-accept"});
    let launches = [
        ("k.cl", json!({"global": [1], "args": [buffer, buffer], "label": valid}), "`args`"),
        ("k.cl", json!({"globl": [1]}), "k.cl.json: globl: unknown field"),
        ("k.cl", json!({"groups": [1]}), "k.cl.json: groups: "),
        ("k.cl", json!({"args": [{"type": "int", "len": 1, "expect": [1]}]}), "k.cl.json: global: "),
        ("k.cl", json!({"global": [1], "args": [{"type": "int", "len": 1_u64 << 40}]}), "args[0].len: "),
        ("k.cl", json!({"global": [1], "args": [buffer, buffer]}), "`args`"),
        ("k.cl", json!({"global": [1], "args": [{"type": "int", "value": 1}]}), "`args[0]`"),
        ("k.cl", json!({"global": [1], "entry": "other", "args": [buffer]}), "`entry`"),
        ("k.cl", json!({"global": [3], "local": [2], "args": [buffer]}), "`local`"),
        ("k.comp", json!({"groups": [1], "args": [buffer, buffer]}), "`args"),
        ("k.comp", json!({"front_end": "other"}), "`front_end`"),
    ];
    for (name, launch, key) in launches {
        write_kernel(folder.path(), name, if name == "k.cl" { STORE } else { SHADER }, &launch.to_string());
        let line = refusal(&mut check(folder.path(), "rusticl,shaderc", &[name, "--options", "-DX=1"]));
        assert!(line.contains(key) && line.contains(".json"), "{launch}: {line}");
    }
}

/// The target does not exist, so these refusals come before any driver is looked for.
#[test]
fn input_past_a_limit_is_refused_before_the_lab_opens() {
    let folder = tempdir().unwrap();
    File::create(folder.path().join("long.cl")).unwrap().set_len((16 << 20) + 1).unwrap();
    fs::write(folder.path().join("deep.cl"), "(".repeat(1001)).unwrap();
    write_kernel(folder.path(), "wide.cl", STORE, r#"{"args": [{"type": "uchar", "len": 1073741825}]}"#);
    for (name, limit) in [("long.cl", "16 MiB"), ("deep.cl", "limit of 1000"), ("wide.cl", "1 GiB")] {
        assert!(refusal(&mut check(folder.path(), "none", &[name])).contains(limit), "{name}");
    }
}

#[test]
fn nothing_passes_unchecked_and_one_bad_file_does_not_stop_the_rest() {
    let folder = tempdir().unwrap();
    assert!(refusal(&mut check(folder.path(), "rusticl", &["."])).contains("no .cl or .comp"));
    let shader = case_path("coopmat-mixed-operands.comp");
    let shader = shader.to_str().unwrap();
    assert!(refusal(&mut check(folder.path(), "rusticl", &[shader])).contains("takes GLSL"));
    assert!(
        refusal(&mut check(folder.path(), "naga", &[shader])).contains("none of the targets supports it")
    );
    fs::write(folder.path().join("k.cl"), STORE).unwrap();
    let mut both = check(folder.path(), "rusticl", &["absent.cl", "k.cl", "-DX=1"]);
    assert!(refusal(&mut both).contains("absent.cl"));
    assert!(text(both).starts_with("k.cl X=1: agree"));
}
