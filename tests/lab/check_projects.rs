//! `warpsmith.toml`, its cache and baseline, and the formats for CI.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::check::{check, reports, text};
use crate::support::{BINARY, declare_only, refusal, warpsmith};

const MANIFEST: &str = r#"
targets = ["oclgrind"]
cache = "cache"
baseline = "known.json"
prelude = ["src/common.inc"]
strip = ['R"(', ')"']
lang = "opencl"
include = ["headers"]

[[kernels]]
files = ["src/*.inc"]
exclude = ["src/part*"]
defines = { T = ["int", "float"] }
sets = [{ N = 1 }, { N = 2, FAST = true }]

[[kernels]]
name = "both"
join = ["src/part1.inc", "src/part, 2.inc"]
defines = { T = "int" }
"#;

fn project() -> TempDir {
    let folder = tempdir().unwrap();
    let wrapped = |code: &str| format!("// Included by the host.\nR\"(\n{code}\n)\"\n");
    for (path, text) in [
        ("warpsmith.toml", MANIFEST.to_owned()),
        ("headers/gain.h", "#define GAIN 3\n".into()),
        ("src/common.inc", wrapped("#include \"gain.h\"\ntypedef T real;")),
        ("src/scale.inc", wrapped("kernel void scale(global real *x) { x[get_global_id(0)] *= GAIN * N; }")),
        ("src/part1.inc", wrapped("real twice(real x) { return 2 * x; }")),
        (
            "src/part, 2.inc",
            wrapped("kernel void k(global real *x) {\n  x[0] = twice(x[0] < 1 & missing);\n}"),
        ),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn within(folder: &Path, args: &[&str]) -> assert_cmd::Command {
    let mut command = warpsmith();
    command.current_dir(folder).args(args);
    command
}

/// A slow machine may print its progress.
fn lines_of(folder: &Path) -> Vec<Value> {
    text(within(folder, &["check", "--json"]))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn column(all: &[Value], key: &str) -> Value {
    all.iter().map(|report| report[key].clone()).collect()
}

#[test]
fn a_project_is_built_as_its_host_builds_it_and_only_what_changed_is_built_again() {
    let folder = project();
    let first = lines_of(folder.path());
    let defines = json!([
        ["N=1", "T=int"],
        ["N=1", "T=float"],
        ["FAST", "N=2", "T=int"],
        ["FAST", "N=2", "T=float"],
        ["T=int"]
    ]);
    assert_eq!(column(&first, "defines"), defines);
    assert_eq!(column(&first, "verdict"), json!(["agree", "agree", "agree", "agree", "rejected"]));
    let said = &first[4]["results"][0]["diagnostics"][0];
    assert_eq!(json!([first[4]["file"], said["path"], said["line"]]), json!(["both", "src/part, 2.inc", 4]));

    let again = lines_of(folder.path());
    assert_eq!(
        (column(&again, "cached"), column(&again, "results")),
        (json!(vec![true; 5]), column(&first, "results"))
    );
    fs::write(folder.path().join("src/part1.inc"), "real missing_too;").unwrap();
    assert_eq!(column(&lines_of(folder.path()), "cached"), json!([true, true, true, true, false]));
    fs::write(folder.path().join("headers/gain.h"), "#define GAIN }\n").unwrap();
    assert_eq!(column(&lines_of(folder.path()), "verdict"), json!(vec!["rejected"; 5]));
}

#[test]
fn ci_is_told_the_users_own_line_until_the_baseline_excuses_it() {
    let folder = project();
    let as_format = |format| text(within(folder.path(), &["check", "--format", format]));
    let sarif: Value = serde_json::from_str(&as_format("sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    let place = json!({"artifactLocation": {"uri": "src/part%2C%202.inc"}, "region": {"startLine": 4}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    assert_eq!(
        json!([sarif["version"], result["level"], result["ruleId"]]),
        json!(["2.1.0", "error", "undeclared-identifier"])
    );
    assert_eq!(sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
    assert!(sarif["runs"][0]["tool"]["driver"]["rules"][0]["fullDescription"]["text"].is_string());
    let github = as_format("github");
    assert!(
        github.starts_with("::error file=src/part%2C 2.inc,line=4,title=undeclared-identifier::"),
        "{github}"
    );
    assert_eq!(github.lines().count(), 2);
    let junit = as_format("junit");
    assert!(
        junit.contains(r#"tests="5" failures="1" errors="0""#) && junit.contains("src/part, 2.inc:4: "),
        "{junit}"
    );

    assert!(text(within(folder.path(), &["check", "--quiet"])).starts_with("both T=int: rejected"));
    within(folder.path(), &["check", "--update-baseline"]).assert().success();
    within(folder.path(), &["check", "--quiet"]).assert().success().stdout("");
}

#[test]
fn a_bad_manifest_gets_its_key_line_and_remedy() {
    let folder = project();
    for (good, bad, parts) in [
        ("exclude", "exlude", ["line 12", "`exlude`", "expected one of"]),
        ("[\"src/*.inc\"]", "[\"*.none\"]", ["line 11", "`files`", "paths start at"]),
        ("[\"headers\"]", "\"headers\"", ["line 8", "`include`", "expected a sequence"]),
        ("\"opencl\"", "\"metal\"", ["line 7", "`lang`", "\"glsl\""]),
        ("N = 1", "N = 1.5", ["line 14", "`N`", "write a string"]),
        ("lang = \"opencl\"", "", ["line 10", "`lang`", "set it to"]),
        ("name = ", "cache = ", ["line 17", "`cache`", "move it"]),
    ] {
        fs::write(folder.path().join("warpsmith.toml"), MANIFEST.replace(good, bad)).unwrap();
        let line = refusal(&mut within(folder.path(), &["check"]));
        assert!(line.contains("warpsmith.toml") && parts.iter().all(|part| line.contains(part)), "{line}");
    }
}

#[test]
fn updates_of_one_baseline_at_once_all_count() {
    let folder = tempdir().unwrap();
    let start = |name: &str| {
        fs::write(folder.path().join(name), "}").unwrap();
        let args = ["check", name, "--targets", "oclgrind", "--baseline", "known.json", "--update-baseline"];
        Command::new(BINARY).current_dir(folder.path()).args(args).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut run in ["a.cl", "b.cl", "c.cl"].map(start) {
        assert!(run.wait().unwrap().success());
    }
    let baseline: Value =
        serde_json::from_slice(&fs::read(folder.path().join("known.json")).unwrap()).unwrap();
    assert_eq!(baseline["known"].as_object().unwrap().len(), 3);

    File::create(folder.path().join("huge")).unwrap().set_len((16 << 20) + 1).unwrap();
    assert!(
        refusal(&mut check(folder.path(), "oclgrind", &["a.cl", "--baseline", "huge"])).contains("16 MiB")
    );
    assert!(refusal(&mut within(folder.path(), &["explain", "huge"])).contains("16 MiB"));
}

#[test]
fn a_back_end_that_only_compiles_is_left_out_until_it_is_asked_for() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.cl"), "kernel void k() {}").unwrap();
    let declare = |name| format!("[[target]]\nname = '{name}'\ncommand = ['true', '{{source}}']\n");
    declare_only(folder.path(), &(declare("mine") + &declare("llvm-back-1")));
    let tried = |args: &[&str]| {
        reports(within(folder.path(), &[&["check", "k.cl", "--targets-file=targets.toml"], args].concat())).1
            [0]["results"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([tried(&[]), tried(&["--targets", "mine,llvm"]), tried(&["--all-targets"])], [1, 2, 2]);
}
