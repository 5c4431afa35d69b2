//! `warpsmith explain`, and the script that records the logs it is tested on.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{BINARY, case_path, refusal, warpsmith};

const PASTED: &str = "It fails here:\r\n\r\n> <program source>:3:38: error: double precision constant requires \
                      cl_khr_fp64, casting to single precision\r\n> <command line>:1:14: note: expanded from here\r\n";

#[test]
fn a_pasted_log_gives_rule_line_and_macro() {
    let mut explain = warpsmith();
    explain.args(["explain", "-", "--options", "-DGAIN=12.5", "--source"]);
    explain.arg(case_path("double-literal-without-fp64.cl")).write_stdin(PASTED);
    let shown = String::from_utf8(explain.assert().success().get_output().stdout.clone()).unwrap();
    let parts = [".cl:3: double-without-fp64\n", "(x * GAIN);\n", "-D GAIN=12.5\n", "fix: "];
    assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn json_has_the_promised_keys_even_from_powershells_utf16() {
    let utf16: Vec<u8> = format!("\u{feff}{PASTED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let output = warpsmith().args(["explain", "-", "--json"]).write_stdin(utf16).output().unwrap();
    let all: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [found] = all["diagnostics"].as_array().unwrap().as_slice() else { panic!("{all}") };
    let message = "double precision constant requires cl_khr_fp64, casting to single precision";
    let values = ["severity", "line", "message", "rule"].map(|key| &found[key]);
    assert_eq!(json!(values), json!(["error", 3, message, "double-without-fp64"]));
}

#[test]
fn a_log_that_cannot_be_read_is_refused() {
    assert!(refusal(warpsmith().args(["explain", "absent.log"])).contains("absent.log"));
}

#[test]
fn recording_gives_the_log_that_is_kept() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempdir().unwrap());
    let mut record = Command::new(root.join("scripts/record-logs"));
    record
        .env("WARPSMITH", BINARY)
        .env("WARPSMITH_TARGETS_FILE", crate::support::FEW_TARGETS)
        .arg(folder.path())
        .arg("naga")
        .assert()
        .success();
    let [now, kept] = [folder.path(), &root.join("corpora/logs")]
        .map(|it| fs::read_to_string(it.join("naga-31.0.log")).unwrap());
    assert_eq!(now, kept);
}
