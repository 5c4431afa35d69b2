//! Kernels for which neither a driver nor their author is to be blamed wrongly.

use serde_json::{Value, json};
use warpsmith_oracle::Verdict;
use warpsmith_oracle::check::{Checked, check};

use crate::support::{kernel, known_case, lab_of};

fn checked(targets: &[&str], source: &str, launch: Value) -> Checked {
    check(&lab_of(targets), &kernel(source, &launch.to_string())).unwrap()
}

fn one_item(args: Value) -> Value {
    json!({"global": [1], "args": args})
}

#[test]
fn more_constant_memory_than_the_device_has_is_unsupported() {
    let source = "kernel void k(constant int *table) {}";
    let checked = checked(&["oclgrind"], source, one_item(json!([{"type": "int", "len": 1 << 15}])));
    assert_eq!(checked.attempts[0].outcome.name(), "unsupported");
}

#[test]
fn a_typedef_that_ends_in_digits_is_no_vector() {
    let source = "typedef int int32; kernel void k(int32 n, global int *out) { *out = n; }";
    let launch = one_item(json!([{"type": "int", "value": 3}, {"type": "int", "len": 1, "expect": [3]}]));
    assert_eq!(checked(&["oclgrind"], source, launch).judgement.verdict, Verdict::Agree);
}

#[test]
fn a_file_of_helpers_needs_no_kernel() {
    let checked = checked(&["pocl"], "int twice(int x) { return 2 * x; }", json!({}));
    assert_eq!(checked.judgement.verdict, Verdict::Agree);
}

#[test]
fn a_function_that_is_never_defined_crashes_nobody() {
    let source = "int f(int); kernel void k(global int *out) { *out = f(1); }";
    assert_eq!(checked(&["oclgrind", "rusticl"], source, json!({})).judgement.verdict, Verdict::Rejected);
}

#[test]
fn padding_and_lanes_filled_in_turn_are_not_undefined_but_a_missing_value_is() {
    let source = "typedef struct { char c; float3 v; } S;
        S make(float x) { S s; s.c = 1; s.v.x = x; s.v.y = x; s.v.z = x; return s; }
        kernel void k(global S *out) { *out = make(2); }";
    let launch =
        one_item(json!([{"type": {"fields": ["char", "float3"]}, "len": 1, "expect": [1, 2, 2, 2]}]));
    assert_eq!(checked(&["oclgrind"], source, launch.clone()).judgement.verdict, Verdict::Agree);
    let forgetful = source.replace("s.c = 1;", "");
    assert_eq!(checked(&["oclgrind", "rusticl"], &forgetful, launch).judgement.verdict, Verdict::Undefined);
}

#[test]
fn a_wild_store_is_the_kernels_fault_even_where_oclgrind_was_not_chosen() {
    let source = "kernel void k(global int *out) { out[1 << 28] = 1; }";
    let launch = one_item(json!([{"type": "int", "len": 1, "expect": [1]}]));
    assert_eq!(checked(&["rusticl"], source, launch).judgement.verdict, Verdict::Undefined);
}

#[test]
fn a_kernel_beside_the_one_that_runs_is_compiled_too() {
    let mut case = known_case("union-compound-literal-return.cl");
    case.source.extend(b"kernel void other(global const uint *in, global uint *out) {}");
    case.launch.entry = Some("other".into());
    assert_eq!(check(&lab_of(&["rusticl"]), &case).unwrap().judgement.verdict, Verdict::Crash);
}
