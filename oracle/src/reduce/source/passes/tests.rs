//! Each pass, with a program before and after.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpsmith_gen::case::Origin;
use warpsmith_gen::{Language, Launch};

use super::super::edit::apply;
use super::super::layout::tidy;
use super::*;

fn case(source: &str, launch: &str) -> Case {
    let launch = Launch::from_json(launch.as_bytes(), |_| Ok(Vec::new())).unwrap();
    Case { language: Language::OpenCl, source: source.into(), launch, origin: Origin::User }
}

fn on_one_line(case: &Case) -> String {
    String::from_utf8(tidy(&case.source)).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The source after all of a pass's edits.
fn after_all(source: &str, pass: impl Fn(&Case) -> Vec<Edit>) -> String {
    let case = case(source, "{}");
    on_one_line(&apply(&case, &pass(&case)))
}

fn after_each(case: &Case, pass: fn(&Case) -> Vec<Edit>) -> Vec<Case> {
    pass(case).chunks(1).map(|edit| apply(case, edit)).collect()
}

fn offers(pass: fn(&Case) -> Vec<Edit>, before: &str, after: &str) {
    let offered: Vec<_> = after_each(&case(before, "{}"), pass).iter().map(on_one_line).collect();
    assert!(offered.iter().any(|it| it == after), "{offered:#?}");
}

#[test]
fn include_folders_go_together() {
    let case = case("", r#"{"options": "-I/home/ann -D X=1 -I 'My Work' -w"}"#);
    assert_eq!(after_each(&case, options::folders)[0].launch.options, "-D X=1 -w");
}

#[test]
fn what_only_unused_code_uses_is_unused() {
    let source = "struct S { int a; }; int f(struct S s) { return s.a; } int g(int i) { return i; } \
                  kernel void k(global int *o) { struct S s; int i = f(s); *o = g(1); }";
    assert_eq!(
        after_all(source, unused::declarations),
        "int g(int i) { return i; } kernel void k(global int *o) { *o = g(1); }"
    );
}

#[test]
fn statements_go_by_depth_and_spare_what_is_needed() {
    let source = "int f(int a) { int b = a; if (a) { b++; } else { b--; } return b; }";
    let at = |depth| after_all(source, |case| statements::delete(case, depth).unwrap());
    assert_eq!(at(1), "int f(int a) { int b = a; return b; }");
    assert_eq!(at(2), "int f(int a) { int b = a; if (a) { } return b; }");
    assert!(statements::delete(&case(source, "{}"), 4).is_none());
}

#[test]
fn bodies_are_hoisted() {
    offers(hoist::bodies, "void f() { for (int i = 0; i < 4; i++) g(i); }", "void f() { int i = 0; g(i); }");
    offers(hoist::bodies, "void f() { if (a) b(); else c(); }", "void f() { c(); }");
}

#[test]
fn expressions_become_constants_and_operands() {
    let source = "int f(int a) { int b[2] = {a, a}; return g(a + b[1], 2); }";
    assert_eq!(after_all(source, expressions::values), "int f(int a) { int b[2] = {0}; return 0; }");
    offers(expressions::simplify, source, "int f(int a) { int b[2] = {a, a}; return a + b[1]; }");
    offers(expressions::simplify, source, "int f(int a) { int b[2]; return g(a + b[1], 2); }");
}

#[test]
fn names_and_functions_are_inlined() {
    offers(
        inline::names,
        "int f(int a) { int b = a + 1; return b * 2; }",
        "int f(int a) { return (a + 1) * 2; }",
    );
    offers(inline::names, "typedef uint T; T x;", "uint x;");
    let source = "int f(int a) { int t = a; return t * a; } void g() { x = f(y + 1); }";
    offers(inline::functions, source, "void g() { int t = (y + 1); x = (t * (y + 1)); }");
}

#[test]
fn inlining_keeps_variables_apart() {
    let source = "int f(int x) { int y = 1; x += y; return x; } void g(int y) { z = f(y); }";
    offers(inline::functions, source, "void g(int y) { int x = y; int y2 = 1; x += y2; z = (x); }");
    offers(inline::names, "int f(int y) { y += g(); return y; }", "int f(int y) { return g(); }");
}

#[test]
fn a_result_is_discarded() {
    offers(results::discard, "int f() { return g(); }", "void f() { g(); }");
}

#[test]
fn a_parameter_takes_its_argument_along() {
    offers(
        parameters::unused,
        "int f(int a, int b) { return b; } int x = f(1, 2);",
        "int f(int b) { return b; } int x = f(2);",
    );
    let launch = r#"{"global": [1], "args": [{"type": "int", "value": 1}, {"type": "int", "values": [2]}]}"#;
    let before = case("kernel void k(int n, global int *o) { *o = 1; }", launch);
    let [after] = &after_each(&before, parameters::unused)[..] else { panic!("one parameter is unused") };
    assert_eq!(on_one_line(after), "kernel void k(global int *o) { *o = 1; }");
    assert_eq!(after.launch.args, before.launch.args[1..]);
}

#[test]
fn macros_are_expanded_and_pragmas_stay() {
    let source = "#define SQ(x) x * x\n#if 0\nno\n#endif\n#pragma p\nint a = SQ(b);";
    assert_eq!(after_all(source, macros::all), "#pragma p int a = b * b;");
}

#[test]
fn headers_are_copied_in_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    fs::write(folder.path().join("sub/a.h"), "#pragma once\n#include \"b.h\"\nint a;").unwrap();
    fs::write(folder.path().join("sub/b.h"), "#include \"a.h\"\nint b; // no newline").unwrap();
    let launch = format!(r#"{{"options": "-I {}"}}"#, folder.path().display());
    let before = case("#include <sub/a.h>\n#include \"sub/a.h\"\n#include \"none.h\"\nint c;", &launch);
    assert_eq!(
        on_one_line(&after_each(&before, includes::inline)[0]),
        "int b; int a; #include \"none.h\" int c;"
    );
}

#[test]
fn braces_guide_where_nothing_parses() {
    let source = "a { b; c { d; } e } } f; g {";
    let at = |depth| after_all(source, |case| brackets::unparsed(case, depth).unwrap());
    assert_eq!([at(0), at(1)], ["g {", "a { e } } f; g {"]);
}

#[test]
fn options_go_whole_and_keep_their_quotes() {
    let before = case("", r#"{"options": "-D  A=1 -DB=\"x  y\" -w"}"#);
    let offered: Vec<_> =
        after_each(&before, options::each).into_iter().map(|it| it.launch.options).collect();
    assert_eq!(offered, ["", "-DB=\"x  y\" -w", "-D  A=1 -w", "-D  A=1 -DB=\"x  y\""]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn every_edit_of_any_source_can_be_made(
        words in prop::collection::vec(
            prop::sample::select(Vec::from_iter(
                "\n#define|\n#define F(x) x a {\n|\n#include|\n#if|\n#endif|F(a)|int f(int a) {|int a = f(1);|f(a, a)|\
                 return a;|if (a)|else|typedef|struct|(|)|{|}|,|;|a|=|\"|/*|\n|\u{e9}".split('|'),
            )),
            0..16,
        ),
    ) {
        let case = case(&words.join(" "), "{}");
        for pass in [COARSE, FINE, LAST, &[Single(includes::inline)]].concat() {
            let edits = match pass {
                Bulk(pass) | Leading(pass) | Single(pass) => pass(&case),
                Layered(pass) => (0..3).filter_map(|depth| pass(&case, depth)).flatten().collect(),
            };
            for edits in edits.chunks(1).chain([&edits[..]]) {
                prop_assert!(tidy(&apply(&case, edits).source).last().is_none_or(|&last| last == b'\n'));
            }
        }
    }
}
