//! What the mutators' tests share, and what must hold of every mutator.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use itertools::Itertools;

use super::{MUTATORS, Mutator, Parent, by_name, mutate_any, vouch_for};
use crate::case::{Demand, Origin};
use crate::config::bytes_of_seed;
use crate::{Case, Language, Launch, corpus};

fn valid(language: Language, source: String) -> Case {
    let mut case = Case { language, source: source.into(), launch: Launch::default(), origin: Origin::User };
    vouch_for(&mut case);
    case
}

pub fn opencl(source: &str) -> Case {
    valid(Language::OpenCl, source.into())
}

const VERSION: &str = "#version 450\n";

pub fn glsl(source: &str) -> Case {
    valid(Language::Glsl, format!("{VERSION}{source}"))
}

fn mutants(case: &Case, mutator: &Mutator, count: usize) -> Vec<Case> {
    let (parent, bytes) = (Parent::of(case), bytes_of_seed(1));
    (0..count).filter_map(|at| parent.mutate(mutator, &mut Unstructured::new(&bytes[at..]))).collect()
}

fn demands(mutant: &Case) -> Demand {
    mutant.launch.label.as_ref().unwrap().demands
}

/// Many mutants, each as `Demand rule: source`, and ` | options` if it has any.
pub fn outcomes(case: &Case, mutator: &Mutator) -> BTreeSet<String> {
    let show = |mutant: Case| {
        let (label, options) = (mutant.launch.label.as_ref().unwrap(), &mutant.launch.options);
        let source = mutant.source.to_string().replace(VERSION, "");
        format!(
            "{:?} {}: {source}{}{options}",
            label.demands,
            label.rule,
            if options.is_empty() { "" } else { " | " }
        )
    };
    mutants(case, mutator, 400).into_iter().map(show).collect()
}

/// Asserts that each of `wanted` is part of some outcome.
#[track_caller]
pub fn makes(case: &Case, mutator: &Mutator, wanted: &[&str]) {
    let made = outcomes(case, mutator);
    for wanted in wanted {
        assert!(
            made.iter().any(|made| made.contains(wanted)),
            "no\n{wanted}\namong\n{}",
            made.iter().join("\n")
        );
    }
}

#[test]
fn every_mutant_is_labelled_and_runs_only_if_its_results_are_kept() {
    for (name, seed) in corpus::seeds() {
        for mutator in MUTATORS {
            for mutant in mutants(&seed, mutator, 2) {
                let label = mutant.launch.label.clone().unwrap();
                assert_eq!((mutant.origin, label.mutator.as_deref()), (Origin::Mutant, Some(mutator.name)));
                assert!(
                    mutant.source != seed.source || mutant.launch.options != seed.launch.options,
                    "{name}"
                );
                assert!(label.clause.is_some() || label.demands == Demand::Unknown, "{name}: {label:?}");
                assert!(mutant.launch.requires.features.is_superset(&seed.launch.requires.features));
                if !mutant.launch.args.is_empty() {
                    assert_eq!(
                        (label.demands, &mutant.launch.args),
                        (Demand::MustAccept, &seed.launch.args),
                        "{name}"
                    );
                }
            }
        }
    }
}

#[test]
fn nothing_is_promised_for_a_kernel_that_may_be_invalid() {
    let mut case = opencl("kernel void k(global int *p) { int i = p[0] + 1; p[i] = 2; }");
    case.launch.label = None;
    for mutator in MUTATORS {
        assert!(
            mutants(&case, mutator, 20).iter().all(|mutant| demands(mutant) != Demand::MustAccept),
            "{}",
            mutator.name
        );
    }
}

#[test]
fn options_that_silence_or_harden_warnings_void_a_demand() {
    let mut case = opencl("kernel void k(global int *p) { p[0] = p[1] + 1; }");
    for (options, mutator) in [("-w", "drop-type"), ("-Werror", "outline")] {
        case.launch.options = options.into();
        let made = mutants(&case, by_name(mutator).unwrap(), 20);
        assert_eq!(made.iter().map(demands).dedup().collect_vec(), [Demand::Unknown], "{options}");
    }
}

#[test]
fn code_that_depends_on_the_compiler_or_an_include_is_unknown() {
    for head in ["#ifdef cl_khr_fp64\n", "#include \"k.h\"\n#if 1\n"] {
        let case = opencl(&format!(
            "{head}kernel void k(global int *p) {{ int i = p[0] + 1; p[i] = 2; }}\n#endif\n"
        ));
        for mutator in MUTATORS.iter().filter(|mutator| mutator.name != "drop-extension") {
            assert!(
                mutants(&case, mutator, 10).iter().all(|mutant| demands(mutant) == Demand::Unknown),
                "{}",
                mutator.name
            );
        }
    }
}

#[test]
fn marks_line_endings_and_latin_1_are_kept_and_lines_counted() {
    let mut case = opencl("");
    case.source = b"\xef\xbb\xbf// caf\xe9\r\n\r\nvoid f() {}"[..].into();
    let mutant = &mutants(&case, by_name("drop-type").unwrap(), 1)[0];
    assert_eq!(mutant.source, b"\xef\xbb\xbf// caf\xe9\r\n\r\nf() {}"[..]);
    assert_eq!(mutant.launch.label.as_ref().unwrap().line, Some(3));
}

#[test]
fn mutants_of_mutants_and_empty_input_are_handled() {
    for (at, (_, mut case)) in corpus::seeds().into_iter().enumerate().step_by(3) {
        assert!(mutate_any(&case, &mut Unstructured::new(&[])).is_some());
        let bytes = bytes_of_seed(at as u64);
        let mut u = Unstructured::new(&bytes);
        for _ in 0..8 {
            let may_be_valid = demands(&case) == Demand::MustAccept;
            case = mutate_any(&case, &mut u).unwrap();
            assert!(may_be_valid || demands(&case) != Demand::MustAccept);
        }
    }
    assert_eq!(mutate_any(&opencl(""), &mut Unstructured::new(&[])), None);
}
