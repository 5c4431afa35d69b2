//! Retests one finding on one target, and tells the same fault from another.

use itertools::Itertools;
use warpsmith_oracle::diagnostic::{Severity, normalise};
use warpsmith_oracle::finding::ReproRate;
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::{Attempt, Error, Lab, Outcome, Route, TargetId, TargetInfo, Verdict};

use super::{Retest, Status};
use crate::host::Goal;
use crate::repro::subject::{Culprit, Subject, results};
use crate::text::one_line;

/// The chance of calling a flaky fault fixed, as far as `MOST_TRIES` allows.
const CHANCE_OF_MISSING: f64 = 0.01;
const MOST_TRIES: u32 = 50;

pub fn on(lab: &Lab, subject: &Subject, target: &TargetInfo) -> Result<Retest, Error> {
    let untested = |reason: String| Retest {
        target: target.id.clone(),
        status: Status::Untested,
        tries: 0,
        detail: Some(reason),
    };
    let mut obstacle = None;
    'routes: for route in routes(lab, subject, &target.id) {
        let needed = tries_needed(subject.finding.repro_rate);
        for tries in 1..=needed {
            let attempt = lab.attempt_fresh(&route, &subject.case)?;
            if let Some(reason) = why_untested(subject, target, &attempt) {
                obstacle.get_or_insert(reason);
                continue 'routes;
            }
            let (status, detail) = compare(subject, &attempt);
            if status != Status::Fixed || tries == needed {
                return Ok(Retest { target: target.id.clone(), status, tries, detail });
            }
        }
    }
    Ok(untested(
        obstacle.unwrap_or_else(|| "no front end here has the finding's level of optimisation".into()),
    ))
}

/// A few failures in a row do not show that a fault is steady, so the next try is taken to have passed.
fn tries_needed(rate: ReproRate) -> u32 {
    let passing = 1.0 - f64::from(rate.failures.max(1)) / (f64::from(rate.tries.max(1)) + 1.0);
    (1..MOST_TRIES).find(|&tries| passing.powi(tries as i32) <= CHANCE_OF_MISSING).unwrap_or(MOST_TRIES)
}

/// The routes through `target` at the finding's level of optimisation, those most like its own first.
fn routes(lab: &Lab, subject: &Subject, target: &TargetId) -> Vec<Route> {
    let Route::Glsl { front_end: old_front_end, optimisation: old_level, driver: old_driver } =
        subject.finding.route()
    else {
        return vec![Route::OpenCl(target.clone())];
    };
    let likeness = |new: &TargetId, old: &TargetId| (new != old, new.family() != old.family());
    let ranked = lab.routes(subject.case.language).into_iter().filter_map(|route| {
        let Route::Glsl { front_end, optimisation, driver } = route else { return None };
        let (tested, rank) = match subject.kind() {
            Culprit::FrontEnd => (
                Some(&front_end),
                driver.as_ref().zip(old_driver.as_ref()).map(|(new, old)| likeness(new, old)),
            ),
            _ => (driver.as_ref(), Some(likeness(&front_end, old_front_end))),
        };
        let is_wanted = tested == Some(target) && optimisation == *old_level;
        let driver = driver.filter(|_| subject.kind() != Culprit::FrontEnd || subject.goal() == Goal::Run);
        is_wanted.then_some((rank, Route::Glsl { front_end, optimisation, driver }))
    });
    ranked.sorted().map(|(_, route)| route).unique().collect()
}

fn why_untested(subject: &Subject, target: &TargetInfo, attempt: &Attempt) -> Option<String> {
    match &attempt.outcome {
        Outcome::Unsupported { reason } => Some(format!("{}: {}", attempt.target, one_line(reason))),
        _ if subject.kind() == Culprit::VulkanDriver && attempt.target != target.id => {
            Some(format!("{} made no valid module", attempt.target))
        }
        Outcome::Accepted if subject.goal() == Goal::Run && target.hardware => Some(
            "only compiled: a GPU runs a kernel that is edited, or not generated, only with --run-on-gpu"
                .into(),
        ),
        Outcome::Accepted if subject.goal() == Goal::Run => Some("only compiled: nothing here ran it".into()),
        _ => None,
    }
}

fn compare(subject: &Subject, attempt: &Attempt) -> (Status, Option<String>) {
    let failure = &subject.finding.failure;
    let verdict = match judge_one(&subject.case, attempt) {
        // A split in values expects what the other side of it gave.
        Verdict::Agree if subject.finding.verdict() == Verdict::Portability && differs(subject, attempt) => {
            Verdict::WrongValue
        }
        // An edited kernel is no longer known to be valid.
        Verdict::RejectsValid => Verdict::Rejected,
        verdict => verdict,
    };
    let before = match (subject.finding.verdict(), &failure.outcome) {
        (_, Outcome::Rejected { .. }) => Verdict::Rejected,
        (Verdict::Portability, _) => Verdict::WrongValue,
        (Verdict::Crash, Outcome::TimedOut { .. }) => Verdict::Hang,
        (verdict, _) => verdict,
    };
    let is_owed_refusal = subject.may_refuse() || before == Verdict::AcceptsInvalid;
    match verdict {
        Verdict::Agree => (Status::Fixed, None),
        Verdict::Rejected if is_owed_refusal => (Status::Fixed, Some("it refuses the kernel".into())),
        _ if verdict == before
            && manner(attempt).map(|it| normalise(&it)) == manner(failure).map(|it| normalise(&it)) =>
        {
            (Status::StillFailing, None)
        }
        _ => {
            let how = manner(attempt).map(|how| format!(" {}", one_line(&how))).unwrap_or_default();
            (Status::Changed, Some(format!("{verdict}{how}")))
        }
    }
}

fn differs(subject: &Subject, attempt: &Attempt) -> bool {
    results(attempt).is_some_and(|results| subject.case.launch.mismatches(results).next().is_some())
}

/// Where and how an attempt stopped short. A hang's stage and a wrong value's bits vary by version
/// and by run, and are left out.
fn manner(attempt: &Attempt) -> Option<String> {
    match &attempt.outcome {
        Outcome::Crashed { stage, cause, .. } => Some(format!("at {}: {cause}", stage.name())),
        Outcome::InvalidSpirv { complaint } => Some(format!("in validation: {}", complaint.lines().next()?)),
        Outcome::Rejected { stage } => {
            let error = attempt.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            let what = error.map_or("", |error| error.rule.as_ref().unwrap_or(&error.message));
            Some(format!("at {}: {what}", stage.name()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flaky_fault_gets_more_tries() {
        let tries = [(5, 5), (5, 10), (1, 10), (1, 1000), (0, 0)]
            .map(|(failures, tries)| tries_needed(ReproRate { failures, tries }));
        assert_eq!(tries, [3, 8, 49, MOST_TRIES, 7]);
    }
}
