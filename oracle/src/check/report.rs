//! What `check` has to say of one kernel. Its JSON form is what `check --json` prints.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize};
use warpsmith_gen::Case;

use super::{Checked, Kernel, Objection, Variants, notes, objection, values};
use crate::diagnostic::{self, Explained, Severity, Text, interned};
use crate::judge::judge_one;
use crate::{Attempt, Diagnostic, Lab, Outcome, Stage, TargetId, Verdict};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    #[serde(skip)]
    pub(super) path: PathBuf,
    pub file: String,
    /// This build's values from `--define`, as `NAME=VALUE`.
    pub defines: Vec<String>,
    pub verdict: Verdict,
    pub culprits: BTreeSet<TargetId>,
    /// Given where every target agrees against `expect`.
    pub doubt: Option<String>,
    pub notes: Vec<String>,
    pub objections: Vec<Objection>,
    /// The objections that the baseline knows.
    pub excused: Vec<Objection>,
    pub results: Vec<Row>,
    /// The kernel that was run, where it has a launch file of its own.
    pub entry: Option<String>,
    /// How many values were held against an expectation, another target or a variant.
    pub compared: usize,
    /// What the sanitizer found wrong with the kernel itself.
    pub undefined: Vec<Fault>,
    pub variants: Option<Variants>,
    /// Why the kernel cannot be said to have been checked.
    pub unchecked: Option<String>,
    /// Whether it is an earlier run's.
    pub cached: bool,
    /// Whether its results were saved as expectations.
    pub recorded: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    pub message: String,
    pub path: String,
    pub line: Option<u32>,
}

fn stored_outcome<'de, D: Deserializer<'de>>(stored: D) -> Result<Text, D::Error> {
    String::deserialize(stored).map(interned)
}

/// One target, at its worst.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub target: TargetId,
    #[serde(deserialize_with = "stored_outcome")]
    pub outcome: Text,
    /// The wrong value, the cause of a crash, or why the case is unsupported.
    pub detail: Option<String>,
    /// The routes that ended so, where the target's other routes did better.
    pub only: Vec<String>,
    pub diagnostics: Vec<Explained>,
    pub log: String,
}

/// One attempt as one of its targets saw it.
#[derive(Clone, Copy)]
struct Part<'a> {
    attempt: &'a Attempt,
    /// A front end whose module went on to a driver has accepted it, whatever happened next.
    handed_on: bool,
}

impl Report {
    pub(super) fn new(
        lab: &Lab,
        kernel: &Kernel,
        defines: &[String],
        (case, whole): (&Case, &Case),
        checked: &Checked,
    ) -> Report {
        let Checked { judgement, attempts, .. } = checked;
        let mut explain = kernel.explainer(&case.launch.options);
        let rows =
            lab.targets().iter().filter_map(|info| row(&info.id, case, attempts, &mut explain)).collect_vec();
        let is_defined = judgement.verdict != Verdict::Undefined;
        let rule_of = |target: &TargetId| {
            let said = rows.iter().filter(|row| row.target == *target).flat_map(|row| &row.diagnostics);
            said.map(|it| &it.diagnostic).find(|found| found.severity == Severity::Error)?.rule.clone()
        };
        let observed = attempts.iter().flat_map(|attempt| &attempt.undefined).unique();
        let timed_out = attempts.iter().any(|it| it.outcome == Outcome::TimedOut { stage: Stage::Run });
        let unchecked = if rows.iter().all(Row::is_unsupported) {
            Some("none of the targets supports it")
        } else {
            (judgement.verdict == Verdict::Agree && timed_out && values::runs(attempts).next().is_none())
                .then_some("no target ran it to the end; give a smaller launch or a longer --deadline")
        };
        Report {
            entry: kernel.entry().map(String::from),
            compared: if is_defined { values::compared(case, attempts) } else { 0 },
            undefined: observed.map(|report| locate(kernel, report)).collect(),
            variants: None,
            unchecked: unchecked.map(String::from),
            cached: false,
            recorded: false,
            path: kernel.path().into(),
            file: kernel.path().display().to_string(),
            defines: defines.into(),
            verdict: judgement.verdict,
            culprits: judgement.culprits.clone(),
            doubt: values::doubt_of_expect(case, attempts).filter(|_| is_defined),
            notes: notes::all(lab, case, whole, checked)
                .iter()
                .map(|note| locate(kernel, note).message)
                .collect(),
            objections: objection::all(case, checked, rule_of),
            excused: Vec::new(),
            results: rows,
        }
    }

    /// Whether no target could say anything of the kernel.
    pub fn is_untried(&self) -> bool {
        self.results.iter().all(Row::is_unsupported)
    }

    /// The file, then the defines, then the kernel.
    pub fn name(&self) -> String {
        [&self.file].into_iter().chain(&self.defines).chain(&self.entry).join(" ")
    }
}

impl Row {
    pub fn is_unsupported(&self) -> bool {
        self.outcome == Outcome::Unsupported { reason: String::new() }.name()
    }
}

/// The sanitizer ends a report with its lines, which count in the joined source.
fn locate(kernel: &Kernel, report: &str) -> Fault {
    let (what, lines) = report.rsplit_once(", line ").unwrap_or((report, ""));
    let places =
        lines.split(" and ").filter_map(|line| Some(kernel.lines().place(line.parse().ok()?))).collect_vec();
    let message = if places.iter().all(|(path, _)| *path == kernel.path()) && !places.is_empty() {
        format!("{what}, line {}", places.iter().map(|(_, line)| line).join(" and "))
    } else {
        let places = places.iter().map(|(path, line)| format!("{}:{line}", path.display())).join(" and ");
        if places.is_empty() { report.into() } else { format!("{what}, at {places}") }
    };
    let (path, line) = places.first().map_or((kernel.path(), None), |&(path, line)| (path, Some(line)));
    Fault { message, path: path.display().to_string(), line }
}

fn row(
    target: &TargetId,
    case: &Case,
    attempts: &[Attempt],
    explain: &mut impl FnMut(Diagnostic) -> Explained,
) -> Option<Row> {
    let parts = attempts.iter().filter(|it| it.target == *target || it.route.front_end() == Some(target));
    let parts = parts.map(|attempt| Part { attempt, handed_on: attempt.target != *target }).collect_vec();
    let ranks = parts.iter().map(|part| part.rank(case)).collect_vec();
    let worst_rank = *ranks.iter().min()?;
    let alike =
        parts.iter().zip(&ranks).filter(|(_, rank)| **rank == worst_rank).map(|(part, _)| part).collect_vec();
    let worst = alike[0];
    let has_levels = |part: &&&Part| alike.len() < parts.len() && part.attempt.route.front_end().is_some();
    let only =
        alike.iter().filter(has_levels).filter_map(|part| Some(part.attempt.route.compilers()?.to_string()));

    // What a front end said is in the log of the whole route, and is not the driver's.
    let is_behind = worst.attempt.route.front_end().is_some_and(|front_end| front_end != target);
    let mut diagnostics = if is_behind { Vec::new() } else { worst.attempt.diagnostics.clone() };
    if let Outcome::InvalidSpirv { complaint } = worst.outcome() {
        diagnostics.retain(|found| found.severity != Severity::Error);
        diagnostics.push(diagnostic::of_validator(complaint));
    }
    if matches!(worst.outcome(), Outcome::Rejected { .. }) {
        diagnostics = notes::of_encoding(case, &diagnostics).map_or(diagnostics, |cause| vec![cause]);
    }
    Some(Row {
        target: target.clone(),
        outcome: worst.outcome().name(),
        detail: worst.detail(case),
        only: only.unique().collect(),
        diagnostics: diagnostics.into_iter().map(explain).collect(),
        log: worst.attempt.log.clone(),
    })
}

impl Part<'_> {
    fn outcome(&self) -> &Outcome {
        if self.handed_on { &Outcome::Accepted } else { &self.attempt.outcome }
    }

    /// The worse, the lower. Being unsupported says least.
    fn rank(&self, case: &Case) -> (Verdict, bool) {
        let verdict = match judge_one(case, self.attempt) {
            Verdict::AcceptsInvalid => Verdict::AcceptsInvalid,
            _ if self.handed_on => Verdict::Agree,
            verdict => verdict,
        };
        (verdict, matches!(self.outcome(), Outcome::Unsupported { .. }))
    }

    fn detail(&self, case: &Case) -> Option<String> {
        match self.outcome() {
            Outcome::Ran(results) if self.rank(case).0 == Verdict::WrongValue => values::wrong(case, results),
            Outcome::Accepted | Outcome::Ran(_) | Outcome::Rejected { stage: Stage::Build } => None,
            Outcome::Rejected { stage } | Outcome::TimedOut { stage } => Some(format!("at {}", stage.name())),
            Outcome::Crashed { stage, cause, .. } => Some(format!("at {}: {cause}", stage.name())),
            Outcome::InvalidSpirv { .. } => Some("its SPIR-V is invalid".into()),
            Outcome::Unsupported { reason } => Some(reason.clone()),
        }
    }
}
