//! Makes a finding of a reduced source, whatever its verdict.

use itertools::Itertools;

use super::naming;
use crate::check::check;
use crate::finding::{ReproRate, Signature};
use crate::judge::judge_one;
use crate::reduce::source::{Objection, Reduction, Step};
use crate::triage::assemble::{Name, Reduced, assemble};
use crate::triage::failure::Triaged;
use crate::{Attempt, Error, Finding, Lab, Outcome, Verdict};

/// Between the families that refuse, in the signature of a split.
pub const FAMILY_SEPARATOR: &str = ", ";

const UNFINISHED: &str =
    "The reduction did not finish, so this kernel has not been tried on every target or in a fresh worker.";

/// A step of a reduction that is still under way. No driver is asked anything.
pub fn draft(lab: &Lab, verdict: Verdict, step: &Step) -> Finding {
    let name = naming::at_a_glance(&step.case, &step.failure, verdict);
    Finding { caveats: vec![UNFINISHED.into()], ..of_step(lab, verdict, name, step.clone()) }
}

/// The result of reducing a user's kernel, which is theirs to see even if it is in doubt.
pub fn finding(lab: &Lab, objection: &Objection, reduction: &Reduction) -> Result<Finding, Error> {
    let Step { case, failure, .. } = &reduction.best;
    let name = naming::at_a_glance(case, failure, objection.verdict);
    let mut draft = draft(lab, objection.verdict, &reduction.best);
    let doubt = match complete(lab, objection, name, reduction) {
        Ok(Triaged::Found(finding)) => return Ok(*finding),
        Ok(Triaged::Suspect(_)) => "Every target does the same, so the launch file may be what is wrong.",
        Ok(_) => "The fault did not show again in fresh workers.",
        Err(Error::Interrupted) => UNFINISHED,
        Err(error) => return Err(error),
    };
    draft.caveats = [doubt.into()].into_iter().chain(reduction.caveats.iter().cloned()).collect();
    draft.repro_rate = reduction.flaky.unwrap_or(draft.repro_rate);
    Ok(draft)
}

/// Confirms the reduced case and tries it on the other targets.
pub fn complete(
    lab: &Lab,
    objection: &Objection,
    mut name: Name,
    reduction: &Reduction,
) -> Result<Triaged, Error> {
    let (verdict, caveats) = (objection.verdict, reduction.caveats.clone());
    let Step { case, failure, .. } = reduction.best.clone();
    if verdict == Verdict::WrongValue {
        name.summary = naming::wrong_value(&case);
    }
    let label = objection.case.launch.label.as_ref();
    let clauses =
        Vec::from_iter(label.and_then(|label| label.clause.clone()).filter(|_| case.launch.label.is_some()));
    let mut triaged = if verdict.blames() {
        let (route, program, avoid) = (failure.route, None, Default::default());
        assemble(
            lab,
            Reduced {
                case,
                route,
                verdict,
                name,
                former_detail: None,
                program,
                avoid,
                clauses,
                caveats,
                notes: Default::default(),
            },
        )?
    } else {
        let mut witnessed = check(lab, &case)?.attempts;
        witnessed.retain(|attempt| attempt.route != failure.route);
        let finding = of_step(lab, verdict, name, Step { case, failure, witnessed });
        Triaged::Found(Box::new(Finding { caveats, ..finding }))
    };
    if let (Triaged::Found(finding), Some(rate)) = (&mut triaged, reduction.flaky) {
        finding.repro_rate = rate;
    }
    Ok(triaged)
}

fn of_step(lab: &Lab, verdict: Verdict, name: Name, step: Step) -> Finding {
    let Step { case, failure, witnessed } = step;
    let attempts = || witnessed.iter().chain([&failure]);
    let is_alike = |attempt: &&Attempt| {
        attempt.route == failure.route || (verdict == Verdict::Portability && is_refusal(attempt))
    };
    let families = attempts().filter(is_alike).map(|attempt| attempt.target.family()).sorted().dedup();
    let named = attempts().flat_map(|attempt| attempt.route.steps()).map(|step| step.target);
    Finding {
        signature: Signature { family: { families }.join(FAMILY_SEPARATOR), verdict, detail: name.detail },
        summary: name.summary,
        culprits: verdict.blames().then(|| failure.target.clone()).into_iter().collect(),
        targets: named.unique().filter_map(|id| lab.info(&id).cloned()).collect(),
        others: witnessed.iter().map(|attempt| (attempt.clone(), judge_one(&case, attempt))).collect(),
        repro_rate: ReproRate { failures: 1, tries: 1 },
        case,
        failure,
        program: None,
        avoid: Default::default(),
        needs_optimisation: None,
        clauses: Vec::new(),
        caveats: Vec::new(),
    }
}

pub fn is_refusal(attempt: &Attempt) -> bool {
    matches!(attempt.outcome, Outcome::Rejected { .. })
}
