//! Finding targets, declaring them and installing them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;
use warpsmith_gen::{Feature, Language};
use warpsmith_oracle::{Error, Lab, LabOptions, Outcome, Stage};

use crate::support::{self, declare_only, kernel, lab, options, refusal, target, warpsmith};

fn write_program(path: &Path, script: &str) {
    fs::write(path, format!("#!/usr/bin/env bash\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn declared_lab(folder: &Path, targets: &str) -> Result<Lab, Error> {
    Lab::open(LabOptions { targets_file: Some(declare_only(folder, targets)), ..options(&[]) })
}

#[test]
fn the_known_drivers_have_their_ids_and_capabilities() {
    for id in ["pocl-3.1", "pocl-7.1", "intel-cpu-2026.22", "rusticl-22.3", "oclgrind-21.10", "ocloc-22.43"] {
        let info = lab().info(&target(id)).unwrap();
        assert_eq!((info.id.as_str(), info.hardware), (id, false));
        assert_eq!(info.runs, id != "ocloc-22.43");
        assert_eq!(info.capabilities.has(Feature::Double), !["rusticl-22.3", "ocloc-22.43"].contains(&id));
        assert_eq!(info.library_hash.as_ref().map(String::len), Some(64), "{id}");
    }
}

#[test]
fn without_loaders_the_binary_starts_and_says_what_is_missing() {
    let folder = tempdir().unwrap();
    for loader in ["libOpenCL.so.1", "libvulkan.so.1"] {
        fs::write(folder.path().join(loader), "").unwrap();
    }
    let mut command = warpsmith();
    command.env("LD_LIBRARY_PATH", folder.path()).env("XDG_DATA_HOME", folder.path());
    let listed = command.env("XDG_CACHE_HOME", folder.path()).args(["drivers", "--json"]).assert().success();
    let targets: Vec<Value> = serde_json::from_slice(&listed.get_output().stdout).unwrap();
    assert!(targets.iter().all(|target| target["runs"] == false), "{targets:?}");
    let missing = String::from_utf8_lossy(&listed.get_output().stderr);
    assert!(missing.contains("no OpenCL loader") && missing.contains("pocl-7: not found"), "{missing}");
}

#[test]
fn no_driver_and_an_unknown_target_are_refused() {
    let folder = tempdir().unwrap();
    let gone = "[[target]]\nname = 'gone'\nicd = './gone.so'";
    assert!(matches!(declared_lab(folder.path(), gone), Err(Error::NoDriver)));
    let targets = declare_only(folder.path(), support::FAULTY);
    let line =
        refusal(warpsmith().args(["drivers", "--targets", "faulty,pokl", "--targets-file"]).arg(targets));
    assert!(line.contains("`pokl`") && line.contains("the targets are faulty"), "{line}");
}

#[test]
fn a_declared_icd_gets_its_name_and_its_environment() {
    let folder = tempdir().unwrap();
    let library = lab().info(&target("oclgrind")).unwrap().setup.library.clone().unwrap();
    let small =
        format!("[[target]]\nname = 'small'\nicd = '{library}'\nenv = {{ OCLGRIND_MAX_WGSIZE = '4' }}");
    let lab = declared_lab(folder.path(), &small).unwrap();
    let route = &lab.routes(Language::OpenCl)[0];
    assert_eq!((route.last().as_str(), lab.capabilities(route).max_group_size), ("small", 4));
    let attempt = lab.attempt(route, &support::known_case("add-sat-of-constants.cl")).unwrap();
    assert_eq!(attempt.outcome.name(), "unsupported");
}

#[test]
fn a_declared_compiler_gets_its_arguments_without_a_shell() {
    let folder = tempdir().unwrap();
    let script =
        r#"printf '<%s>' "${@:2}"; if grep -q die "$1"; then kill -SEGV $$; fi; ! grep -q refuse "$1""#;
    write_program(&folder.path().join("acme"), script);
    let acme = "[[target]]\nname = 'acme-1.0'\ncommand = ['./acme', '{source}', '{options}', '; true']";
    let lab = declared_lab(folder.path(), acme).unwrap();
    let launch = r#"{"options": "-D \"A=$(id) b\" -D{source}"}"#;
    let attempt = |source| lab.attempt(&lab.routes(Language::OpenCl)[0], &kernel(source, launch)).unwrap();
    assert_eq!(attempt("fine").log, "<-D><A=$(id) b><-D{source}><; true>\n");
    assert_eq!(attempt("fine").outcome, Outcome::Accepted);
    assert_eq!(attempt("refuse").outcome, Outcome::Rejected { stage: Stage::Build });
    assert!(matches!(attempt("die").outcome, Outcome::Crashed { cause, .. } if cause == "SIGSEGV"));
}

#[test]
fn an_installation_that_cannot_be_done_says_why_and_leaves_nothing() {
    let folder = tempdir().unwrap();
    let install = |driver: &str| {
        let mut command = warpsmith();
        command.env("PATH", folder.path()).env("XDG_DATA_HOME", folder.path());
        command.args(["drivers", "install", driver]);
        command
    };
    assert!(refusal(&mut install("pocl=../x")).contains("a version looks like 7.1"));
    assert!(refusal(&mut install("pokl")).contains("the drivers are pocl"));
    let said = install("pocl=5.0").assert().code(2).get_output().stderr.clone();
    let said = String::from_utf8_lossy(&said);
    assert!(said.contains("cannot install pocl 5.0") && said.contains("python3-pip"), "{said}");
    let left = fs::read_dir(folder.path().join("warpsmith/drivers")).unwrap();
    assert_eq!(left.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(), [".lock"]);
}

#[test]
fn what_is_installed_is_not_fetched_again() {
    let said = warpsmith().env("PATH", "").args(["drivers", "install"]).assert().success();
    assert_eq!(
        String::from_utf8_lossy(&said.get_output().stderr).matches("is already in").count(),
        warpsmith_oracle::install::Driver::pinned().len()
    );
}

#[test]
fn a_driver_that_only_the_loaders_variable_names_is_tried() {
    let listed =
        warpsmith().arg("drivers").env("OCL_ICD_FILENAMES", "libone.so:libtwo.so").assert().success();
    let listed = String::from_utf8_lossy(&listed.get_output().stdout);
    assert!(listed.contains("libone.so") && listed.contains("libtwo.so"), "{listed}");
}
