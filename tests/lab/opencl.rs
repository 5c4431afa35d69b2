//! The OpenCL target on the real drivers.

use std::time::Duration;

use warpsmith_gen::case::Origin;
use warpsmith_gen::{Case, Language};
use warpsmith_oracle::judge::{judge, judge_one};
use warpsmith_oracle::{Error, Outcome, Stage, Verdict};

use crate::support::{kernel, known_case, lab, opencl};

const BUFFER: &str = r#"{"type": "uint", "len": 16, "fill": "index"}"#;

fn launch(args: &str) -> String {
    format!(r#"{{"global": [16], "local": [8], "args": [{args}]}}"#)
}

fn with_body(body: &str) -> Case {
    let head = "kernel void k(global uint *out) {\n  uint g = get_global_id(0), l = get_local_id(0);\n";
    kernel(format!("{head}{body}\n}}"), &launch(BUFFER))
}

#[test]
fn every_kind_of_argument_and_any_bytes_reach_every_driver() {
    let source = b"// caf\xe9\r\ntypedef struct { char c; int i; } S;\r\n\
        kernel void k(global int *out, constant short *in, int2 v, local int *l, global S *s) {\r\n\
          l[0] = in[1] + v.y + s->i; out[0] = l[0]; }";
    let launch = r#"{"global": [1], "args": [
        {"type": "int", "len": 1, "fill": 0, "expect": [321]}, {"type": "short", "values": [0, 1]},
        {"type": "int2", "value": [0, 20]}, {"type": "int", "kind": "local", "len": 1}, {"type": "int", "values": [0, 300]}]}"#;
    let case = kernel(source, launch);
    for route in lab().routes(Language::OpenCl) {
        let (attempt, info) = (lab().attempt(&route, &case).unwrap(), lab().info(route.last()).unwrap());
        let expected = if info.runs && !info.hardware { "ran" } else { "accepted" };
        let got = (attempt.outcome.name(), judge_one(&case, &attempt));
        assert_eq!(got, (expected, Verdict::Agree), "{route}: {}", attempt.log);
    }
}

#[test]
fn a_launch_that_does_not_fit_names_the_key() {
    let source = "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(global uint *out, ulong n) {}";
    let fits = launch(&format!(r#"{BUFFER}, {{"type": "long", "value": 1}}"#));
    let misfits = [
        ("args", launch(BUFFER)),
        ("args[1]", launch(&format!("{BUFFER}, {BUFFER}"))),
        ("args[1]", fits.replace("long", "double")),
        ("args[1]", fits.replace("long", "int")),
        ("args[0]", fits.replace(BUFFER, r#"{"type": "ulong", "value": 4096}"#)),
        ("local", fits.replace("[8]", "[4]")),
        ("entry", fits.replacen('{', r#"{"entry": "other", "#, 1)),
    ];
    for route in ["pocl-3", "intel-cpu", "rusticl", "oclgrind"].map(opencl) {
        assert_eq!(lab().attempt(&route, &kernel(source, &fits)).unwrap().outcome.name(), "ran");
        for (expected, launch) in &misfits {
            let refused = lab().attempt(&route, &kernel(source, launch));
            assert!(
                matches!(&refused, Err(Error::Misfit { key, .. }) if key == expected),
                "{launch}: {refused:?}"
            );
        }
        let mutant = Case { origin: Origin::Mutant, ..kernel(source, &misfits[0].1) };
        assert_eq!(lab().attempt(&route, &mutant).unwrap().outcome, Outcome::Accepted);
    }
}

#[test]
fn what_a_device_lacks_is_unsupported() {
    let beyond = [
        r#"{"requires": {"features": ["double"]}}"#.into(),
        r#"{"options": "-cl-std=CL2.0"}"#.into(),
        launch(BUFFER).replace("[16]", "[65536]").replace("[8]", "[65536]"),
    ];
    for launch in beyond {
        let attempt =
            lab().attempt(&opencl("rusticl"), &kernel("kernel void k(global uint *out) {}", &launch));
        assert_eq!(attempt.unwrap().outcome.name(), "unsupported", "{launch}");
    }
}

#[test]
fn oclgrind_reports_what_the_kernel_does_wrong() {
    let faults = [
        ("out[g + 16] = 1;", "Invalid write"),
        ("out[0] = g;", "data race"),
        ("if (l < 4) barrier(CLK_LOCAL_MEM_FENCE);", "divergence"),
        ("uint x; out[g] += x;", "Uninitialized"),
    ];
    for (body, report) in faults {
        let undefined = lab().attempt(&opencl("oclgrind"), &with_body(body)).unwrap().undefined;
        assert!(undefined[0].contains(report) && undefined[0].contains("line 3"), "{undefined:?}");
    }
    // Its check for uninitialised values fails on the first, and the second only prints.
    for body in ["float f; out[g] = fract((float)g, &f) + f;", r#"printf("Invalid read of size 4\n");"#] {
        let attempt = lab().attempt(&opencl("oclgrind"), &with_body(body)).unwrap();
        assert_eq!((attempt.outcome.name(), attempt.undefined.len()), ("ran", 0), "{}", attempt.log);
    }
}

#[test]
fn oclgrind_keeps_reporting_past_its_own_limit() {
    let flood = with_body("for (int i = 0; i < 80; i++) out[16 + i + 80 * g] = i;");
    let attempt =
        |case: &Case| lab().attempt(&opencl("oclgrind"), &Case { origin: Origin::Mutant, ..case.clone() });
    for case in [&flood, &with_body("out[g + 16] = 1;")] {
        assert!(!attempt(case).unwrap().undefined.is_empty());
    }
}

#[test]
fn crashes_have_the_same_frames_every_time() {
    let crashes = [
        ("rusticl", "union-compound-literal-return.cl", Stage::Link, "SIGSEGV", "libRusticlOpenCL.so"),
        ("rusticl", "recursive-helper.cl", Stage::Link, "stack overflow", "libRusticlOpenCL.so"),
        ("pocl-3", "recursive-helper.cl", Stage::Run, "stack overflow", "libpocl.so"),
    ];
    for (target, name, expected_stage, expected_cause, library) in crashes {
        let [first, second] =
            [(); 2].map(|()| lab().attempt(&opencl(target), &known_case(name)).unwrap().outcome);
        assert_eq!(first, second);
        let Outcome::Crashed { stage, cause, frames } = first else { panic!("{name}: {first:?}") };
        assert_eq!((stage, cause.as_str()), (expected_stage, expected_cause));
        assert!(frames[0].contains(library) && !frames.concat().contains("warpsmith"), "{frames:?}");
    }
}

#[test]
fn a_kernel_without_a_launch_is_compiled_to_code_and_never_run() {
    let mut case = known_case("union-compound-literal-return.cl");
    case.launch = Default::default();
    assert_eq!(lab().attempt(&opencl("rusticl"), &case).unwrap().outcome.name(), "crashed");
    let fatal = kernel("kernel void k() { *(volatile global int *)8 = 1; }", "{}");
    for route in ["pocl-3", "intel-cpu", "oclgrind"].map(opencl) {
        let attempt = lab().attempt(&route, &fatal).unwrap();
        assert_eq!((attempt.outcome, attempt.undefined.len()), (Outcome::Accepted, 0));
    }
}

#[test]
fn an_endless_kernel_blames_no_driver() {
    let endless = with_body("while (((volatile global uint *)out)[g] < 100) {}");
    let attempt = |target| lab().attempt_within(&opencl(target), &endless, Duration::from_secs(1)).unwrap();
    let attempts = ["intel-cpu", "rusticl", "oclgrind"].map(attempt);
    assert_eq!(judge(&endless, &attempts).verdict, Verdict::Undefined);
}
