//! What needs no driver: text that must stay text, and what a folder keeps.

use std::fs;
use std::process::Command;

use bstr::ByteSlice;
use pulldown_cmark::{Event, Parser};
use warpsmith_gen::case::{Optimisation, Origin};
use warpsmith_gen::{Capabilities, Case, Language, Launch};
use warpsmith_oracle::finding::{ReproRate, Signature};
use warpsmith_oracle::target::Setup;
use warpsmith_oracle::{Api, Attempt, Outcome, Route, Stage, TargetId, TargetInfo, Verdict};

use super::*;

const AWKWARD: &str = "``` `touch ran` $(touch ran) */ !*/ /* ??/ \"q\" 'q' <script> \\";

fn target(id: &str, api: Api) -> TargetInfo {
    TargetInfo {
        id: TargetId::new(id),
        api,
        runs: api != Api::Glsl,
        hardware: false,
        device: format!("device {AWKWARD}"),
        version: format!("1.0\n{AWKWARD}"),
        host: "secret-host".into(),
        device_uuid: Some("secret-uuid".into()),
        library_hash: None,
        capabilities: Capabilities::typical(api.language()),
        setup: Setup { library: Some("/home/secret-user/libacme.so".into()), ..Setup::here() },
    }
}

/// A wrong value in a kernel whose every text is awkward.
fn finding() -> Finding {
    let launch = serde_json::json!({
        "options": format!("-D 'X={}'", AWKWARD.replace('\'', "")), "global": [2],
        "args": [
            {"name": AWKWARD, "type": "uint", "len": 100_000, "fill": "index"},
            {"name": "out", "type": "float", "len": 2, "expect": ["1..1.000001", "nan"]}
        ]
    });
    let launch: Launch = serde_json::from_value(launch).unwrap();
    let ran = |id: &str, out: [f32; 2]| {
        let results =
            vec![launch.args[0].buffer().unwrap().bytes.clone(), out.map(f32::to_le_bytes).concat()];
        let log = format!("/tmp/secret-folder/k.cl:1: warning: on secret-host\n{AWKWARD}\n");
        let diagnostics = warpsmith_oracle::diagnostic::parse("k.cl:1:1: warning: unused");
        Attempt { log, diagnostics, ..Attempt::new(Route::OpenCl(TargetId::new(id)), Outcome::Ran(results)) }
    };
    let source = [b"// caf\xe9 ", AWKWARD.as_bytes(), b" \r\nkernel void k() {}"].concat().into();
    Finding {
        signature: Signature { family: "acme".into(), verdict: Verdict::WrongValue, detail: AWKWARD.into() },
        summary: format!("{AWKWARD}\nis wrong"),
        culprits: [TargetId::new("acme-1.0")].into(),
        program: Some(serde_json::json!({"ir": 1})),
        avoid: [].into(),
        failure: ran("acme-1.0", [2.0, 0.0]),
        others: vec![(ran("other-1.0", [1.0, f32::NAN]), Verdict::Agree)],
        targets: vec![target("acme-1.0", Api::OpenCl), target("other-1.0", Api::OpenCl)],
        repro_rate: ReproRate { failures: 3, tries: 3 },
        needs_optimisation: Some(true),
        clauses: vec![AWKWARD.into()],
        caveats: vec![AWKWARD.into()],
        case: Case { language: Language::OpenCl, source, launch, origin: Origin::Generated },
    }
}

fn written(finding: &Finding) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(finding, folder.path()).unwrap();
    folder
}

#[test]
fn what_is_read_back_writes_the_same_files() {
    let finding = finding();
    let back = read(written(&finding).path()).unwrap();
    assert_eq!((&back.case, &back.failure.outcome), (&finding.case, &finding.failure.outcome));
    assert!(files(&back) == files(&scrub::scrubbed(&finding)));
    assert_eq!(serde_json::from_str::<Finding>(&serde_json::to_string(&finding).unwrap()).unwrap(), finding);
}

#[test]
fn nothing_names_the_machine_and_what_is_read_is_small() {
    for (name, bytes) in files(&scrub::scrubbed(&finding())) {
        assert!(!bytes.contains_str("secret"), "{name}");
        assert!(name.ends_with(".bin") || bytes.len() < 20_000, "{name} has {} bytes", bytes.len());
    }
}

#[test]
fn an_edited_kernel_or_launch_is_no_longer_vouched_for() {
    for name in ["kernel.cl", "kernel.cl.json"] {
        let folder = written(&finding());
        let path = folder.path().join(name);
        fs::write(&path, [fs::read(&path).unwrap(), b" ".into()].concat()).unwrap();
        let back = read(folder.path()).unwrap();
        assert_eq!((back.case.origin, back.program), (Origin::User, None));
    }
}

#[test]
fn a_repro_looks_for_an_error_that_the_driver_only_prints() {
    let mut finding = finding();
    finding.signature.verdict = Verdict::Crash;
    finding.failure.outcome =
        Outcome::Crashed { stage: Stage::Link, cause: "Bad edge".into(), frames: Vec::new() };
    finding.failure.log = "ACO ERROR:\n    In file aco_validate.cpp:70\n    Bad edge\n".into();
    let host = fs::read(written(&finding).path().join("repro.c")).unwrap();
    assert!(host.contains_str("#define COMPLAINTS \"ACO ERROR:\""));
    assert!(host.contains_str("#ifdef COMPLAINTS") && !host.contains_str("#ifdef IMAGES"));
}

#[test]
fn a_later_version_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("finding.json"), r#"{"version": 2}"#).unwrap();
    assert!(matches!(read(folder.path()), Err(Error::Version(_, 2))));
}

#[test]
fn a_users_files_are_neither_removed_nor_overwritten() {
    let folder = written(&finding());
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    fs::write(folder.path().join("repro.sh"), "stale").unwrap();
    write(&finding(), folder.path()).unwrap();
    assert!(folder.path().join("notes.txt").exists() && !folder.path().join("repro.sh").exists());

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("kernel.cl"), "mine").unwrap();
    assert!(matches!(write(&finding(), folder.path()), Err(Error::InTheWay(_))));
    write(&finding(), &folder.path().join("a/b")).unwrap();
    assert_eq!(fs::read_dir(folder.path().join("a")).unwrap().count(), 1);
}

#[test]
fn the_report_shows_awkward_text_as_text() {
    let report = fs::read_to_string(written(&finding()).path().join("report.md")).unwrap();
    let mut shown = String::new();
    for event in Parser::new(&report) {
        match event {
            Event::Text(text) | Event::Code(text) => shown += &text,
            Event::Html(html) | Event::InlineHtml(html) => panic!("{html} is markup"),
            _ => {}
        }
    }
    for before in ["acme: ", "// caf\\xe9 ", "HOST\n", "Specification: ", "Note: ", "Device: device "] {
        assert!(shown.contains(&format!("{before}{AWKWARD}")), "{before}\n{report}");
    }
}

#[test]
fn the_report_says_what_crashed_under_which_option_and_who_never_tried() {
    let mut finding = finding();
    let attempt = |id: &str, outcome| Attempt::new(Route::OpenCl(TargetId::new(id)), outcome);
    let crash = Outcome::Crashed { stage: Stage::Build, cause: "SIGSEGV".into(), frames: Vec::new() };
    let skipped = Outcome::Unsupported { reason: "it lacks half".into() };
    finding.failure = attempt("acme-1.0", crash);
    finding.others = vec![(attempt("other-1.0", skipped), Verdict::Agree)];
    finding.signature.verdict = Verdict::Crash;
    finding.case.launch.options = "-cl-opt-disable".into();
    finding.needs_optimisation = Some(false);
    let report = fs::read_to_string(written(&finding).path().join("report.md")).unwrap();
    for said in ["acme-1.0 crashes (`SIGSEGV`) while compiling this kernel.", "It needs -cl-opt-disable."] {
        assert!(report.contains(said), "{said}\n{report}");
    }
    assert!(!report.contains("other-1.0"), "{report}");
}

#[test]
fn the_script_passes_awkward_options_to_the_compiler_as_they_are() {
    let mut finding = finding();
    let front_end = TargetId::new("acme-1.0");
    let route = Route::Glsl { front_end, optimisation: Optimisation::None, driver: None };
    finding.failure = Attempt::new(route, Outcome::Rejected { stage: Stage::Build });
    finding.signature.verdict = Verdict::RejectsValid;
    finding.case.language = Language::Glsl;
    finding.case.launch.global.clear();
    finding.targets[0] = target("acme-1.0", Api::Glsl);
    let folder = written(&finding);
    let output = Command::new("sh").args(["repro.sh", "/bin/echo"]).current_dir(&folder).output().unwrap();
    let printed = format!("-DX={} -o shader.spv shader.comp\n--- end", AWKWARD.replace('\'', ""));
    assert!(output.status.success() && output.stdout.contains_str(printed), "{output:?}");
    assert!(!folder.path().join("ran").exists());
}
