//! Asks a real target whether a program still shows a fault.

use std::sync::atomic::Ordering;
use std::time::Duration;

use itertools::Itertools;
use warpsmith_gen::Lowered;

use super::signature;
use crate::clock::thread_cpu;
use crate::judge::judge_one;
use crate::reduce::program::{Sighting, Witness, Wrong};
use crate::{Attempt, Error, Lab, Outcome, Route, Verdict};

/// The CPU time that one reduction may cost.
pub const ALLOWANCE: Duration = Duration::from_secs(40);

/// A candidate that takes this long is not worth waiting for, or if the fault is a hang, still has it.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Target<'a> {
    lab: &'a Lab,
    pub route: Route,
    verdict: Verdict,
    culprit: crate::TargetId,
    /// The detail of the signature, if the target says enough for one.
    detail: Option<String>,
    deadline: Duration,
    /// By the target.
    spent: Duration,
    /// This thread's CPU time at the start, since evaluating candidates can cost more than compiling them.
    began: Duration,
}

impl<'a> Target<'a> {
    pub fn new(lab: &'a Lab, failed: &Attempt, verdict: Verdict) -> Target<'a> {
        // A case that never reached the driver needs none.
        let route = failed.route_taken();
        let took: Duration = failed.timings.iter().map(|timing| timing.cpu).sum();
        let deadline = if verdict == Verdict::Hang { PATIENCE } else { PATIENCE + took * 2 };
        Target {
            lab,
            route,
            verdict,
            culprit: failed.target.clone(),
            detail: detail(failed),
            deadline,
            spent: Duration::ZERO,
            began: thread_cpu(),
        }
    }
}

fn detail(attempt: &Attempt) -> Option<String> {
    signature::of_attempt(attempt).map(|symptom| symptom.detail)
}

pub fn sighting(lowered: &Lowered, attempt: &Attempt) -> Sighting {
    let Outcome::Ran(results) = &attempt.outcome else { return Vec::new() };
    let wrong = lowered.case.launch.mismatches(results).filter_map(|mismatch| lowered.output_of(&mismatch));
    wrong
        .unique_by(|(output, ..)| *output)
        .map(|(output, item, component)| Wrong { output, item, component })
        .collect()
}

impl Witness for Target<'_> {
    fn shows(&mut self, lowered: &Lowered) -> Result<Option<Sighting>, Error> {
        let attempt = self.lab.attempt_within(&self.route, &lowered.case, self.deadline)?;
        self.spent += attempt.timings.iter().map(|timing| timing.cpu).sum();
        let verdict = judge_one(&lowered.case, &attempt);
        Ok(match (&attempt.outcome, self.verdict) {
            (Outcome::Ran(_), Verdict::WrongValue) if verdict != Verdict::Undefined => {
                Some(sighting(lowered, &attempt))
            }
            // One fault is refused in many different words, and any refusal of a valid program is a fault.
            (_, Verdict::RejectsValid) => {
                (verdict == self.verdict && attempt.target == self.culprit).then(Vec::new)
            }
            _ => (verdict == self.verdict && detail(&attempt) == self.detail).then(Vec::new),
        })
    }

    fn compares_values(&self) -> bool {
        self.verdict == Verdict::WrongValue
    }

    fn is_spent(&self) -> bool {
        self.spent + thread_cpu().saturating_sub(self.began) > ALLOWANCE
            || self.lab.options().stop.load(Ordering::Relaxed)
    }
}
