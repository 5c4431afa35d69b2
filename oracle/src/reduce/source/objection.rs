//! Which of a case's failures is the one to keep.

use itertools::Itertools;
use warpsmith_gen::Case;

use super::Step;
use super::probe::Probe;
use crate::check::check;
use crate::judge::{first_difference, judge, judge_one};
use crate::{Attempt, Error, Judgement, Lab, Outcome, Route, Verdict};

const RETRIES: usize = 10;

/// What is wrong with a case.
pub struct Objection {
    pub case: Case,
    pub verdict: Verdict,
    /// The attempt whose failure is to be kept.
    pub failure: Attempt,
    /// Attempts on other routes, from which witnesses are chosen.
    pub others: Vec<Attempt>,
}

impl Objection {
    /// What `check` objects to, if anything. A case that passes is tried again, as its fault may be flaky.
    pub fn find(lab: &Lab, case: Case) -> Result<Option<Objection>, Error> {
        let checked = check(lab, &case)?;
        let (mut judgement, mut attempts) = (checked.judgement, checked.attempts);
        let ended_well =
            attempts.iter().positions(|it| matches!(it.outcome, Outcome::Ran(_) | Outcome::Accepted));
        // A GPU is given a user's kernel no more often than `check` sees fit.
        let is_software =
            |at: &usize| lab.info(attempts[*at].route.last()).is_some_and(|info| !info.hardware);
        let again = ended_well.filter(is_software).collect_vec().repeat(RETRIES);
        for at in again {
            if judgement.verdict != Verdict::Agree {
                break;
            }
            let attempt = lab.attempt(&attempts[at].route, &case)?;
            if judge_one(&case, &attempt).blames() {
                attempts[at] = attempt;
                judgement = judge(&case, &attempts);
            }
        }
        Ok(Objection::new(case, &judgement, attempts))
    }

    /// Takes the cheapest of the attempts that led to a judgement. `None` if all is well.
    fn new(case: Case, judgement: &Judgement, mut attempts: Vec<Attempt>) -> Option<Objection> {
        let Judgement { verdict, culprits } = judgement;
        let is_refusal = |attempt: &Attempt| matches!(attempt.outcome, Outcome::Rejected { .. });
        let difference = first_difference(&case, &attempts).filter(|_| *verdict == Verdict::Portability);
        if let Some(difference) = difference.filter(|_| !attempts.iter().any(is_refusal)) {
            attempts.retain(|attempt| difference.sides.iter().any(|(route, _)| *route == attempt.route));
            let failure = attempts.pop()?;
            return Some(Objection { case, verdict: *verdict, failure, others: attempts });
        }
        let has_report = attempts.iter().any(|attempt| !attempt.undefined.is_empty());
        let is_blamed = |attempt: &Attempt| {
            culprits.is_empty()
                || attempt.route_taken().steps().iter().any(|step| culprits.contains(&step.target))
        };
        let shows = |attempt: &Attempt| match verdict {
            Verdict::Agree => false,
            Verdict::Portability | Verdict::Rejected => is_refusal(attempt),
            Verdict::Undefined if !has_report => matches!(attempt.outcome, Outcome::TimedOut { .. }),
            _ => judge_one(&case, attempt) == *verdict && is_blamed(attempt),
        };
        let showing = attempts.iter().enumerate().filter(|(_, attempt)| shows(attempt));
        let (at, _) = showing.min_by_key(|(_, attempt)| Probe::like(attempt).cost())?;
        let failure = attempts.remove(at);
        Some(Objection::of_attempt(case, *verdict, failure, attempts))
    }

    pub(crate) fn of_attempt(
        case: Case,
        verdict: Verdict,
        mut failure: Attempt,
        others: Vec<Attempt>,
    ) -> Objection {
        if let Route::Glsl { front_end, driver, .. } = &mut failure.route
            && (failure.target == *front_end || verdict == Verdict::AcceptsInvalid)
        {
            // The fault is the front end's, and no driver need be paid for.
            (failure.target, *driver) = (front_end.clone(), None);
        }
        Objection { case, verdict, failure, others }
    }

    /// The step from which reduction starts.
    pub fn original(&self) -> Step {
        Step { case: self.case.clone(), failure: self.failure.clone(), witnessed: self.others.clone() }
    }
}
