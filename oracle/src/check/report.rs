//! What `check` has to say of one kernel. Its JSON form is what `check --json` prints.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;
use warpsmith_gen::Case;

use super::{Checked, Kernel, Objection, objection, values};
use crate::diagnostic::{self, Explained, Severity, Sources};
use crate::judge::judge_one;
use crate::{Attempt, Lab, Outcome, Stage, TargetId, Verdict};

#[derive(Clone, Debug, Serialize)]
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
}

/// One target, at its worst.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub target: TargetId,
    pub outcome: &'static str,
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
        case: &Case,
        checked: &Checked,
    ) -> Report {
        let Checked { judgement, attempts, .. } = checked;
        let mut sources = kernel.sources(&case.launch.options);
        let rows =
            lab.targets().iter().filter_map(|info| row(&info.id, case, attempts, &mut sources)).collect_vec();
        let is_defined = judgement.verdict != Verdict::Undefined;
        Report {
            path: kernel.path().into(),
            file: kernel.path().display().to_string(),
            defines: defines.into(),
            verdict: judgement.verdict,
            culprits: judgement.culprits.clone(),
            doubt: values::doubt_of_expect(case, attempts).filter(|_| is_defined),
            notes: notes(lab, case, checked),
            objections: objection::all(case, checked, &rows),
            excused: Vec::new(),
            results: rows,
        }
    }

    /// Whether no target could say anything of the kernel.
    pub fn is_untried(&self) -> bool {
        self.results.iter().all(|row| row.outcome == Outcome::Unsupported { reason: String::new() }.name())
    }
}

fn notes(lab: &Lab, case: &Case, Checked { judgement, attempts, remarks }: &Checked) -> Vec<String> {
    let mut notes = remarks.clone();
    if judgement.verdict == Verdict::Portability {
        notes.extend(values::difference(case, attempts));
    }
    if judgement.verdict == Verdict::Undefined {
        let observed = attempts.iter().flat_map(|attempt| attempt.undefined.clone());
        notes.extend(observed.unique().pad_using(1, |_| "the kernel does not finish on any driver".into()));
    }
    let has_run = attempts.iter().any(|attempt| matches!(attempt.outcome, Outcome::Ran(_)));
    if judgement.verdict == Verdict::Agree && !has_run && !case.launch.args.is_empty() {
        let why =
            if case.launch.can_run() { "no target here can run it" } else { "the launch file gives no size" };
        notes.push(format!("only built: {why}"));
    }
    let left_out = attempts
        .iter()
        .filter(|it| it.outcome == Outcome::Accepted && it.route.front_end() == Some(&it.target));
    let left_out = left_out.map(|attempt| &attempt.route).join(", ");
    if has_run && !left_out.is_empty() {
        notes.push(format!("to save memory or time, no driver was given the module from {left_out}"));
    }
    let is_spared = |attempt: &&Attempt| {
        attempt.outcome == Outcome::Accepted
            && lab.info(&attempt.target).is_some_and(|it| it.hardware && it.runs)
    };
    let spared = attempts.iter().filter(is_spared).map(|attempt| &attempt.target).unique().join(", ");
    if case.launch.can_run() && !spared.is_empty() {
        let why =
            if lab.options().run_on_gpu { "it might hang the GPU" } else { "--run-on-gpu runs it there" };
        notes.push(format!("only built on {spared}: {why}"));
    }
    notes
}

fn row(target: &TargetId, case: &Case, attempts: &[Attempt], sources: &mut Sources) -> Option<Row> {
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
    Some(Row {
        target: target.clone(),
        outcome: worst.outcome().name(),
        detail: worst.detail(case),
        only: only.unique().collect(),
        diagnostics: diagnostics.into_iter().map(|found| sources.explain(found)).collect(),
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
