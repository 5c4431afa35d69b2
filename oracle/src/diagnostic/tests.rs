//! Every log in corpora/logs against its snapshot, and the ways in which people paste logs.
//! `INSTA_UPDATE=always cargo test` refreshes the snapshots.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::*;

fn logs() -> Vec<(String, String)> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../corpora/logs");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read =
        |path: PathBuf| (path.file_stem().unwrap().display().to_string(), fs::read_to_string(path).unwrap());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "log")).sorted().map(read).collect()
}

fn outline(diagnostics: &[Diagnostic]) -> Vec<(Severity, Option<u32>, Option<&str>)> {
    diagnostics.iter().map(|found| (found.severity, found.line, found.rule.as_deref())).collect()
}

#[test]
fn each_log_reads_as_its_snapshot_says() {
    for (name, log) in logs() {
        let mut read = String::new();
        // A log is a series of builds, each under a `== name` line.
        for (title, build) in log.split("\n== ").skip(1).filter_map(|build| build.split_once('\n')) {
            writeln!(read, "{title}").unwrap();
            for Diagnostic { severity, line, rule, message, notes, .. } in parse(build) {
                let (line, rule) =
                    (line.map_or("-".into(), |line| line.to_string()), rule.unwrap_or("-".into()));
                writeln!(read, "  {} {line} {rule} +{}: {message:.90}", severity.name(), notes.len())
                    .unwrap();
            }
        }
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("../../../corpora/logs");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, read));
    }
}

#[test]
fn every_rule_is_met_in_some_log_and_is_documented() {
    let all = logs().into_iter().map(|(_, log)| log).chain(FORMS.iter().map(|form| form.0.into()));
    let met: BTreeSet<String> = all.flat_map(|log| parse(&log)).filter_map(|found| found.rule).collect();
    let manual =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/checking.md")).unwrap();
    for rule in rules::names() {
        assert!(met.contains(rule), "no log shows {rule}");
        assert!(manual.contains(&format!("`{rule}`")), "docs/checking.md lacks {rule}");
    }
}

/// A log, and the line, rule and part of the advice of its one message.
#[rustfmt::skip]
const FORMS: &[(&str, Option<u32>, &str, Option<&str>)] = &[
    ("0:14: S0032: no default precision defined for variable 'dst'", Some(14), "missing-precision", Some("highp")),
    ("error: Symbols not found: [ _Z6exp_rmDh ]", None, "undeclared-identifier", Some("not at fault")),
    ("Compile Server Error.", None, "compiler-crash", Some("Apple")),
    ("fatal error: cannot open file '/usr/lib/clc/gfx90c.bc'", None, "incomplete-driver", Some("libclc")),
    ("error: the file is UTF-16", None, "source-encoding", Some("UTF-8")),
    ("ptxas k.ptx, line 31; error   : Feature 'mma' requires .target sm_80 or higher\n\
      ptxas fatal   : Ptx assembly aborted due to errors", None, "language-version", Some("later version")),
    ("ptxas error   : Entry function 'k' uses too much shared data (0x40000 bytes, 0xc000 max)", None, "too-much-local-memory", Some("tiles")),
    ("ptxas fatal   : Unresolved extern function 'f'", None, "undeclared-identifier", Some("static inline")),
    ("k.cu(7): error: identifier \"__shfl_sync\" is undefined\n    __shfl_sync(1);\n    ^\n", Some(7), "undeclared-identifier", Some("-arch")),
    ("k.cl:2:9: error: use of type 'double' requires cl_khr_fp64 support", Some(2), "double-without-fp64", Some("typedef")),
    ("k.cl:1:26: warning: unsupported OpenCL extension 'cl_khr_fp16' - ignoring", Some(1), "half-without-fp16", Some("lacks the extension")),
    ("k.cl:3:1: error: use of undeclared identifier 'sub_group_reduce_add'", Some(3), "undeclared-identifier", Some("cl_khr_subgroups")),
    ("k.cl:3:1: error: use of undeclared identifier 'sub_group_shuffle_xor'", Some(3), "undeclared-identifier", Some("cl_khr_subgroup_shuffle")),
    ("k.cl:3:1: error: use of undeclared identifier 'work_group_shuffle'", Some(3), "undeclared-identifier", None),
    ("k.cl:3:1: error: use of undeclared identifier 'radius'", Some(3), "undeclared-identifier", Some("spelling")),
];

#[test]
fn each_form_gets_its_line_rule_and_advice() {
    for &(log, line, rule, advice) in FORMS {
        let [found] = &parse(log)[..] else { panic!("{log}: {:?}", parse(log)) };
        assert_eq!((found.line, found.rule.as_deref()), (line, Some(rule)), "{log}");
        match (Explained::from(found.clone()).fix, advice) {
            (Some(fix), Some(part)) => assert!(fix.contains(part), "{log}: {fix}"),
            (fix, advice) => assert_eq!(fix, advice, "{log}"),
        }
    }
}

#[test]
fn a_rooted_path_keeps_its_spaces() {
    let file = |log| parse(log).remove(0).file.unwrap();
    assert_eq!(file("build failed: /home/a b/my (old) k.cl:3:1: error: no"), "/home/a b/my (old) k.cl");
    assert_eq!(file("/usr/bin/app says /tmp/k.cl:3:1: error: no"), "/tmp/k.cl");
}

#[test]
fn pasting_changes_nothing() {
    let each_line = |log: &str, dress: fn(&str) -> String| log.lines().map(dress).join("\n");
    let in_cell = |log: &str| log.replace('|', r"\|").replace('<', "&lt;").replace('\n', "<br>");
    for (name, log) in logs() {
        let pastes = [
            ("crlf", log.replace('\n', "\r\n")),
            ("prose", format!("Hi,\n\nError: it fails! Note: see below.\n```\n{log}\n```\nAny idea?")),
            ("quoted", each_line(&log, |line| format!("> > {line}"))),
            ("indented", each_line(&log, |line| format!("    {line}"))),
            ("coloured", log.replace("error:", "\x1b[1;31merror:\x1b[0m")),
            ("cell", format!("| GPU | Log | OS |\n|---|---|---|\n| Arc | {} | Linux |", in_cell(&log))),
            ("json", format!("{{\"log\": {}}}", serde_json::json!(log))),
        ];
        let plain = parse(&log);
        for (how, pasted) in pastes {
            assert_eq!(outline(&parse_pasted(&pasted).0), outline(&plain), "{name}, {how}");
        }
    }
}

#[test]
fn a_message_ends_where_the_prose_resumes() {
    let pastes = [
        "I get this error: `<kernel>:7:1: error: expected '}'` on my laptop.",
        "| 1 | <kernel>:7:1: error: expected '}' | open |",
        "laptop | `<kernel>:7:1: error: expected ‘}’` | open",
        "2031-01-02T10:11:12.5Z [ERROR] Build error: <program source>:7:1: error: expected '}'",
        r"RuntimeError: b'failed:\n<kernel>:7:1: error: expected \'}\'\n}\n^\n'",
    ];
    for pasted in pastes {
        let (found, _) = parse_pasted(pasted);
        assert_eq!(outline(&found), [(Severity::Error, Some(7), Some("unbalanced-delimiter"))], "{pasted}");
        assert_eq!(found[0].message, "expected '}'");
    }
}

#[test]
fn a_bundles_output_gives_the_device_and_only_the_drivers_messages() {
    let output = "> warpsmith bundle 1\r\n> device: Some GPU\r\n> options: -DA=\"k.cl:1:1: error: no\"\r\n\
                  > stage: build\r\n> --- build log ---\r\n> <kernel>:2:9: warning: type specifier missing\r\n\
                  > result: not mine\r\n> --- end of build log ---\r\n> stage: run\r\n\
                  > wrong out[3]: expected 1, actual 2\r\n";
    let (found, run) = parse_pasted(output);
    assert_eq!(outline(&found), [(Severity::Warning, Some(2), Some("missing-type"))]);
    let run = run.unwrap();
    assert_eq!(
        (run.device.as_deref(), run.stage.as_deref(), run.result),
        (Some("Some GPU"), Some("run"), None)
    );
    assert_eq!(run.wrong, ["out[3]: expected 1, actual 2"]);
}

#[test]
fn the_source_gives_the_line_and_the_macros_behind_it() {
    let source = b"#if FAST\r\n#define W(d) (d)\r\n#else\r\n#define W(d) \\\r\n  ((d) / SIGMA)\r\n#endif\r\nx = W(y); // \xe9\r\n";
    let log = "<source>:7:5: error: double precision constant requires cl_khr_fp64\n\
               <source>:4:9: note: expanded from macro 'W'";
    let explained = Sources::new(Path::new("k.cl"), source, "-D SIGMA=2.5").explain(parse(log).remove(0));
    assert_eq!(explained.source_line.as_deref(), Some("x = W(y); // \u{fffd}"));
    let macros: Vec<_> =
        explained.macros.iter().map(|found| (found.line, found.definition.as_str())).collect();
    assert_eq!(macros, [(Some(4), "#define W(d) ((d) / SIGMA)"), (None, "-D SIGMA=2.5")]);
}

#[test]
fn a_line_of_a_header_is_not_looked_up_in_the_kernel() {
    let mut sources = Sources::new(Path::new("absent/k.cl"), b"first\n", "");
    let explained = sources.explain(parse("C:\\src\\common.h:1:1: error: expected ';'").remove(0));
    assert_eq!((explained.path, explained.source_line), (None, None));
}

#[test]
fn a_signature_keeps_the_complaint_and_drops_the_particulars() {
    let pairs = [
        ("no member named 'a' in 'struct s'; did you mean 'b'?", "no member named _ in _"),
        ("expected ')' [-Wfoo]", "expected ')'"),
        ("can't select %12 at /tmp/x1/k.cl:3: 0x5f3a = llvm.fshl.v4i32", "can't select _ at _ _ = llvm.fshl"),
        ("undefined symbol _Z3absi, line 12", "undefined symbol _, line _"),
    ];
    for (message, normal) in pairs {
        assert_eq!(normalise(message), normal);
    }
}
