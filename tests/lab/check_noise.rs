//! What users bring to `check` and `explain` (`corpora/users`), and what each must be told.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::tempdir;

use crate::check::{check, outcomes, reports, text};
use crate::support::{case_path, declare_only, refusal, warpsmith, write_kernel};

fn users() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/users")
}

/// Each of `parts` is in the text, or is not if it starts with `!`.
fn assert_says(name: &str, shown: &str, parts: &[&str]) {
    let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        let holds = part.strip_prefix('!').map_or(shown.contains(part), |absent| !shown.contains(absent));
        assert!(holds, "{name}: `{part}` against: {shown}");
    }
}

#[test]
fn each_log_gets_its_cause_and_advice() {
    for (log, parts) in [
        ("amd-clang-crash", &["compiler-crash", "warpsmith reduce"][..]),
        ("apple-no-detail", &["inside Apple's compiler, which gave no diagnostic"]),
        ("apple-rust-panic", &["program_source:30: language-version", "-cl-std=CL2.0", "drop __generic"]),
        ("clover-libclc", &["The kernel is not at fault", "libclc"]),
        (
            "glslc-spirv13",
            &[r"C:\Users\someone\My Project (x86)\shaders\scan.comp:12", "--target-env=vulkan1.1"],
        ),
        ("mali-gles-java", &[":14: missing-precision", "precision qualifier"]),
        ("mesa-gl", &[":12: undeclared-identifier", "2 messages"]),
        (
            "nvrtc-console-wrapped",
            &["stencil_pass.cu:120: undeclared-identifier", "identifier \"__funnelshift_l\""],
        ),
        ("rocm-generic-to-private", &["Make the parameter a pointer", "-cl-std=CL1.2", "!no cast converts"]),
        ("rocm-lld-undefined", &["declared and not defined", "static inline"]),
        ("rusticl-vendor-builtin", &["#ifdef cl_amd_media_ops2", "also at input.cl:111", "!spelling"]),
    ] {
        let mut explain = warpsmith();
        explain.arg("explain").arg(users().join(log).with_extension("log"));
        assert_says(log, &text(explain), parts);
    }
}

#[test]
fn each_kernel_gets_its_verdict_and_advice() {
    let quoted = format!("quoted-include.cl|--options=-I\"{}/inc\"", users().display());
    #[rustfmt::skip]
    let rows = [
        ("broadcast-id.comp", "shaderc", &[": rejected", "language-version", "--target-env=vulkan1.2", "subgroupShuffle"][..]),
        ("broadcast-id.comp|--options=--target-env=vulkan1.2 -O0", "shaderc", &[": agree"]),
        ("cas-float-add.cl", "oclgrind", &[": undefined", "line 2 and 3", "take the first value with an atomic"]),
        ("cl3-option.cl|--options=-cl-std=CL3.0", "oclgrind,rusticl", &[": agree", "unsupported it lacks -cl-std=CL3.0", "!fp64"]),
        ("generic-to-array.cl|--options=-cl-std=CL3.0", "intel-cpu", &["an array parameter is private", "!no cast converts"]),
        ("kernel-calls-kernel.cl", "oclgrind", &["outer calls the kernel inner", "implementation-defined"]),
        ("local-too-big.cl", "oclgrind", &[": agree", "256 KiB of local memory, over the 32 KiB"]),
        ("naga-row-major.comp", "naga,shaderc,swiftshader", &[": agree", "unsupported lacks row_major"]),
        ("newer-builtin.cl", "oclgrind", &["OpenCL C 2.0 and later", "-cl-std=CL3.0", "!spelling"]),
        ("printf-output.cl", "oclgrind", &["agree, 1 value compared", "printed text is not compared"]),
        (&quoted, "pocl-3,oclgrind", &[": portability", "pocl-3.1 rejected"]),
        ("racy-shader.comp|--options=-O0", "shaderc,swiftshader", &["shaders are not checked for races"]),
        ("strided-copy.cl", "oclgrind", &["agree, 4 values compared"]),
        ("bom.comp", "shaderc", &[": rejected", "byte-order mark", "!ES profile"]),
        ("u16.cl", "oclgrind", &["the file is UTF-16, and compilers take UTF-8", "!u16.cl:1"]),
        ("cr.cl", "oclgrind", &["5 | out[i] = (uint)i * GAIN + missing;", "2 : #define GAIN 3 error"]),
    ];
    for (args, targets, parts) in rows {
        assert_says(args, &text(check(&users(), targets, &args.split('|').collect::<Vec<_>>())), parts);
    }
}

#[test]
fn a_launch_that_cannot_be_judged_is_refused_with_its_cause() {
    assert_says(
        "size",
        &refusal(&mut check(&users(), "oclgrind", &["struct-size.cl"])),
        &["`Body b` takes 32 bytes", "float3"],
    );
    let mut endless = check(&users(), "oclgrind", &["globalhuge.cl", "--deadline", "1s"]);
    assert!(refusal(&mut endless).contains("no target ran it to the end"));
}

#[test]
fn what_oclgrind_cannot_model_is_unsupported_and_its_races_are_still_seen() {
    let (status, all) = reports(check(&case_path(""), "oclgrind,rusticl", &["shift-or-rotate-idiom.cl"]));
    assert_eq!((status, outcomes(&all[0])), (0, vec!["unsupported", "ran"]));
    let folder = tempdir().unwrap();
    write_kernel(
        folder.path(),
        "k.cl",
        "kernel void k(global int *o, int n) { __builtin_assume(n > 0); o[0] = n; }",
        r#"{"global": [1], "args": [{"type": "int", "len": 1, "expect": [3]}, {"type": "int", "value": 3}]}"#,
    );
    let (status, all) = reports(check(folder.path(), "oclgrind,rusticl", &["k.cl"]));
    assert_eq!((status, outcomes(&all[0])), (0, vec!["unsupported", "ran"]));
    let racy = ["neighbour-read-without-barrier.cl", "--options=-cl-std=CL3.0"];
    assert_eq!(reports(check(&case_path(""), "oclgrind,rusticl", &racy)).1[0]["verdict"], "undefined");
}

#[test]
fn a_source_of_many_kernels_gets_more_time_to_build() {
    let folder = tempdir().unwrap();
    // It never ends the first time, and takes a file of many kernels the second.
    let script =
        format!("test -e {0}/seen && exit 0; touch {0}/seen; while :; do :; done", folder.path().display());
    declare_only(
        folder.path(),
        &format!("[[target]]\nname = 'slow'\ncommand = ['sh', '-c', '{script}', '{{source}}']\n"),
    );
    let verdict = |source: &str| {
        fs::write(folder.path().join("k.cl"), source).unwrap();
        let args = ["k.cl", "--targets-file=targets.toml", "--deadline=300ms"];
        let verdict = reports(check(folder.path(), "slow", &args)).1[0]["verdict"].clone();
        fs::remove_file(folder.path().join("seen")).unwrap();
        verdict
    };
    assert_eq!(
        [verdict("kernel void a() {}"), verdict("kernel void a() {} kernel void b() {}")],
        ["hang", "agree"]
    );
}

#[test]
fn agree_says_how_much_was_compared() {
    let folder = tempdir().unwrap();
    let source = "kernel void k(global int *o) { o[0] = 1; }";
    write_kernel(folder.path(), "a.cl", source, r#"{"global": [1]}"#);
    write_kernel(folder.path(), "b.cl", source, r#"{"global": [1], "args": [{"type": "int", "len": 3}]}"#);
    let counts = |targets| {
        json!(
            reports(check(folder.path(), targets, &["."]))
                .1
                .iter()
                .map(|it| &it["compared"])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!([counts("rusticl"), counts("oclgrind,rusticl")], [json!([0, 0]), json!([0, 3])]);
    assert_says(
        "a",
        &text(check(folder.path(), "rusticl", &["a.cl"])),
        &["no values were compared", "gives no `args`"],
    );
}

#[test]
fn one_cause_prints_once_and_an_excused_one_not_at_all() {
    let folder = tempdir().unwrap();
    let body: String = (0..30).map(|at| format!("  half4 h{at} = o[{at}]; o[0] += h{at}.x;\n")).collect();
    let source = format!("kernel void k(global float *o) {{\n{body}}}\n");
    fs::write(folder.path().join("k.opencl"), &source).unwrap();
    let shown = text(check(folder.path(), "rusticl", &["k.opencl"]));
    assert_eq!((shown.matches("error on").count(), shown.matches("fix:").count()), (1, 1), "{shown}");
    let known =
        text(check(folder.path(), "rusticl", &["k.opencl", "--baseline", "b.json", "--update-baseline"]));
    assert_says("excused", &known, &["known from the baseline", "!error on", "!fix:"]);

    fs::write(
        folder.path().join("k.txt"),
        format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}"),
    )
    .unwrap();
    let (status, all) = reports(check(folder.path(), "intel-cpu,rusticl", &["k.txt", "--lang", "opencl"]));
    assert_eq!((status, outcomes(&all[0])), (0, vec!["accepted", "unsupported"]));
}

#[test]
fn a_shader_that_is_written_for_glslc_is_built_at_its_own_level() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("x.glsl"), "#define X 1\n").unwrap();
    let source = "#version 450\n#include \"x.glsl\"\nlayout(binding = 0) buffer B { int d[]; };\nvoid main() { d[0] = X; }\n";
    write_kernel(
        folder.path(),
        "k.comp",
        source,
        r#"{"groups": [1], "args": [{"type": "int", "len": 1, "expect": [2]}]}"#,
    );
    let (_, all) = reports(check(folder.path(), "glslang-12,shaderc", &["k.comp"]));
    assert_eq!((&all[0]["verdict"], outcomes(&all[0])), (&json!("agree"), vec!["unsupported", "accepted"]));
    // It takes two runs to doubt an expectation, and one level is one run.
    let doubts = |level| {
        reports(check(folder.path(), "shaderc,swiftshader", &["k.comp", level])).1[0]["doubt"].is_string()
    };
    assert_eq!([doubts("--options="), doubts("--options=-O")], [true, false]);
}
