//! The kernels in corpora/ get the verdicts, culprits and rules that are recorded for them.

use std::fs;
use std::path::Path;
use std::time::Duration;

use warpsmith_oracle::check::{self, Checked, Kernel};
use warpsmith_oracle::{Lab, LabOptions};

use crate::support::{case_path, known_case, lab_of, options};

/// Compilers that the table does not list, and that have the fault too.
fn also_at_fault(file: &str) -> &'static [&'static str] {
    match file {
        // The fold is in SPIRV-Tools, which all three link in an old enough version.
        "int16-vector-bitcast-folded.comp" => &["glslang-12", "shaderc-2025"],
        // glslc and shaderc are glslang inside.
        "spec-constant-expression-array-offset.comp" | "spec-constant-logical-and-negated.comp" => &["glslc"],
        "ternary-of-string-literals.comp" => &["glslc-2023", "shaderc-2025"],
        _ => &[],
    }
}

#[test]
fn every_row_of_the_table_gets_its_verdict_and_culprits() {
    let mut options: LabOptions = options(&[]);
    options.deadlines.run = Duration::from_secs(6);
    let lab = Lab::open(options).unwrap();
    let mut wrong = Vec::new();
    for row in fs::read_to_string(case_path("cases.tsv")).unwrap().lines().skip(1) {
        let [file, verdicts, culprits, _note] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let Checked { judgement, .. } = check::check(&lab, &known_case(file)).unwrap();
        let blamed = || judgement.culprits.iter().map(|id| id.as_str());
        let allowed = || culprits.split_whitespace().chain(also_at_fault(file).iter().copied());
        if !(verdicts.split('|').any(|verdict| verdict == judgement.verdict.name())
            && culprits.split_whitespace().all(|prefix| blamed().any(|id| id.starts_with(prefix)))
            && (culprits.is_empty() || blamed().all(|id| allowed().any(|prefix| id.starts_with(prefix)))))
        {
            wrong.push(format!("{file}: {judgement:?}, not {verdicts} {culprits}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}\nmissing drivers: {:#?}", lab.missing());
}

/// Each marks its offending line with `// <- rule`. The recorded logs cover the other compilers.
#[test]
fn every_mistake_is_found_on_its_line_with_its_rule() {
    let lab = lab_of(&["oclgrind", "rusticl", "shaderc"]);
    let mut missed = Vec::new();
    for path in check::kernels_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/mistakes")).unwrap() {
        let source = fs::read_to_string(&path).unwrap();
        let (line, rule) = (1..)
            .zip(source.lines())
            .find_map(|(at, text)| Some((at, text.split_once("// <- ")?.1)))
            .unwrap();
        let report =
            check::report_on_all(&lab, &[(&Kernel::read(&path, "", &[]).unwrap(), &[])]).remove(0).unwrap();
        let mut said = report.results.iter().flat_map(|row| &row.diagnostics);
        // The linker names no line, and the end of a file is on the line after the last.
        let is_there = |at: u32| at == line || (at == line + 1 && source.lines().count() == line as usize);
        if !said.any(|it| {
            it.diagnostic.rule.as_deref() == Some(rule)
                && it.diagnostic.line.is_none_or(is_there)
                && it.fix.is_some()
        }) {
            missed.push(path);
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}
