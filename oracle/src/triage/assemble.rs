//! Makes a finding of a reduced case: confirms it in fresh workers, tries it on the other targets,
//! and decides who is to blame.

use std::collections::BTreeSet;

use itertools::Itertools;
use warpsmith_gen::case::{Optimisation, Origin};
use warpsmith_gen::{Case, Construct};

use super::Triaged;
use super::signature::{self, Symptom};
use crate::finding::{ReproRate, Signature};
use crate::judge::{blame, judge, judge_one};
use crate::{Api, Attempt, Error, Finding, Lab, Outcome, Route, TargetId, Verdict};

/// Fresh workers to try: the first number, or the second if any of those passes.
const TRIES: [u32; 2] = [2, 6];

/// If this many unrelated drivers give the same wrong values and none is right, the reference is
/// likelier to be at fault than all of them.
const UNANIMOUS: usize = 3;

#[derive(Clone)]
pub(crate) struct Reduced {
    pub case: Case,
    pub route: Route,
    /// One that blames a target.
    pub verdict: Verdict,
    pub symptom: Symptom,
    pub program: Option<serde_json::Value>,
    pub avoid: BTreeSet<Construct>,
    pub clauses: Vec<String>,
    pub caveats: Vec<String>,
}

pub(crate) fn assemble(lab: &Lab, reduced: Reduced) -> Result<Triaged, Error> {
    let Reduced { case, route, verdict, symptom, program, avoid, clauses, caveats } = reduced;
    let Some((failure, repro_rate)) = confirm(lab, &case, &route, verdict)? else {
        return Ok(Triaged::Unconfirmed);
    };
    let others = match route.front_end() {
        None => lab
            .routes(case.language)
            .iter()
            .filter(|other| **other != route)
            .filter(|other| verdict != Verdict::Hang || !lab.is_hardware(other.last()))
            .map(|other| lab.attempt(other, &case))
            .try_collect()?,
        Some(_) => blame::fan_out(lab, &case, &failure)?,
    };
    let others = others
        .into_iter()
        .map(|attempt| (judge_one(&case, &attempt), attempt))
        .map(|(verdict, attempt)| (attempt, verdict))
        .collect_vec();
    if let Some(doubt) = doubt(&case, &failure, verdict, &others) {
        return Ok(Triaged::Suspect(format!("{}: {doubt}\n\n{}", symptom.summary, case.source)));
    }
    let Some((culprit, culprits)) = culprits(&case, &failure, verdict, &others) else {
        return Ok(Triaged::Suspect(format!(
            "{}: every front end and driver does the same\n\n{}",
            symptom.summary, case.source
        )));
    };
    // One try says nothing of a fault that comes and goes.
    let is_steady = repro_rate.failures == repro_rate.tries;
    let needs_optimisation =
        if is_steady { needs_optimisation(lab, &case, &failure, verdict, &culprit)? } else { None };
    let family = match (culprit.lineage(), needs_optimisation) {
        ("glslang", Some(true)) => "spirv-opt",
        (family, _) => family,
    };
    let attempts = || others.iter().map(|(attempt, _)| attempt).chain([&failure]);
    let named = attempts()
        .flat_map(|attempt| attempt.route.front_end().into_iter().chain([attempt.route.last()]))
        .unique();
    Ok(Triaged::Found(Box::new(Finding {
        signature: Signature { family: family.into(), verdict, detail: symptom.detail },
        summary: symptom.summary,
        targets: named.filter_map(|id| lab.info(id)).cloned().collect(),
        culprits,
        case,
        program,
        avoid,
        failure,
        others,
        repro_rate,
        needs_optimisation,
        clauses,
        caveats,
    })))
}

fn confirm(
    lab: &Lab,
    case: &Case,
    route: &Route,
    verdict: Verdict,
) -> Result<Option<(Attempt, ReproRate)>, Error> {
    let (mut failure, mut rate) = (None, ReproRate { failures: 0, tries: 0 });
    // Each try of a hang costs a whole deadline.
    let tries = if verdict == Verdict::Hang { [1, 1] } else { TRIES };
    while rate.tries < tries[usize::from(rate.failures < rate.tries)] {
        let attempt = lab.attempt_fresh(route, case)?;
        rate.tries += 1;
        if judge_one(case, &attempt) == verdict {
            rate.failures += 1;
            failure.get_or_insert(attempt);
        }
    }
    Ok(failure.map(|failure| (failure, rate)))
}

/// A reason to think that the case is at fault, and not the target.
fn doubt(case: &Case, failure: &Attempt, verdict: Verdict, others: &[(Attempt, Verdict)]) -> Option<String> {
    if let Some((attempt, _)) =
        others.iter().find(|(_, verdict)| *verdict == Verdict::Undefined && case.origin == Origin::Generated)
    {
        return Some(format!("{} reports: {}", attempt.target, attempt.undefined.join("; ")));
    }
    let able = others.iter().filter(|(attempt, _)| match verdict {
        Verdict::WrongValue => {
            matches!(attempt.outcome, Outcome::Ran(_)) && attempt.route.front_end().is_none()
        }
        Verdict::RejectsValid => !matches!(attempt.outcome, Outcome::Unsupported { .. }),
        _ => false,
    });
    let is_alike = |attempt: &Attempt| attempt.outcome == failure.outcome;
    let agreeing: Vec<_> =
        able.map(|(attempt, _)| is_alike(attempt).then_some(&attempt.target)).collect::<Option<_>>()?;

    let witnesses = agreeing.iter().copied().chain([&failure.target]).map(TargetId::lineage).unique().count();
    (witnesses >= UNANIMOUS).then(|| "every target does the same".into())
}

/// The target to blame, and all its versions that have the fault.
fn culprits(
    case: &Case,
    failure: &Attempt,
    verdict: Verdict,
    others: &[(Attempt, Verdict)],
) -> Option<(TargetId, BTreeSet<TargetId>)> {
    let spoken = |attempt| signature::of_attempt(attempt).is_some();
    let comparable = others.iter().filter(|(attempt, other)| {
        !other.blames() || (*other == verdict && spoken(attempt) == spoken(failure))
    });
    let attempts = comparable.map(|(attempt, _)| attempt).chain([failure]).cloned().collect_vec();
    let mut blamed = judge(case, &attempts).culprits;
    let culprit = [Some(&failure.target), failure.route.front_end()]
        .into_iter()
        .flatten()
        .find(|target| blamed.contains(target))?
        .clone();
    blamed.retain(|other| other.lineage() == culprit.lineage());
    Some((culprit, blamed))
}

fn needs_optimisation(
    lab: &Lab,
    case: &Case,
    failure: &Attempt,
    verdict: Verdict,
    culprit: &TargetId,
) -> Result<Option<bool>, Error> {
    let (mut plain, mut route) = (case.clone(), failure.route.clone());
    match (&mut route, lab.info(culprit).map(|info| info.api)) {
        _ if verdict == Verdict::Hang => return Ok(None),
        (Route::OpenCl(_), _) if !case.launch.options.contains("-cl-opt-disable") => {
            plain.launch.options += " -cl-opt-disable"
        }
        (Route::Glsl { optimisation, .. }, Some(Api::Glsl)) if *optimisation != Optimisation::None => {
            *optimisation = Optimisation::None
        }
        (Route::OpenCl(_), _) | (_, Some(Api::Glsl)) => return Ok(Some(false)),
        _ => return Ok(None),
    }
    let attempt = lab.attempt(&route, &plain)?;
    Ok(Some(judge_one(&plain, &attempt))
        .filter(|other| *other == verdict || !other.blames())
        .map(|other| other != verdict))
}
