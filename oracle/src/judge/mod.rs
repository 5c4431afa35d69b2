//! From outcomes to a verdict.

pub mod blame;
mod compare;
mod one;

use std::collections::BTreeSet;

use itertools::Itertools;
use warpsmith_gen::Case;
use warpsmith_gen::case::Origin;

pub use self::compare::{Difference, first_difference};
pub use self::one::judge_one;
use crate::{Attempt, Judgement, Outcome, Stage, Verdict};

/// Drivers built on llvmpipe end every loop after 65,535 rounds, so any kernel finishes on them.
const LOOP_LIMITERS: [&str; 2] = ["rusticl", "lavapipe"];

/// What all the attempts at one case amount to together, and who is to blame.
pub fn judge(case: &Case, attempts: &[Attempt]) -> Judgement {
    let blameless = |verdict| Judgement { verdict, culprits: BTreeSet::new() };
    let verdicts = attempts.iter().map(|attempt| judge_one(case, attempt)).collect_vec();
    let verdict = verdicts.iter().copied().min().unwrap_or(Verdict::Agree);
    if verdict == Verdict::Undefined || never_ends(case, attempts) {
        return blameless(Verdict::Undefined);
    }
    if verdict.blames() {
        // One input may crash one compiler and hang another, and both are at fault.
        let counts = |other| other == verdict || (verdict, other) == (Verdict::Crash, Verdict::Hang);
        let failed =
            attempts.iter().zip(verdicts).filter(|(_, other)| counts(*other)).map(|(attempt, _)| attempt);
        return blame::stage(case, verdict, &failed.collect_vec(), attempts);
    }
    let accepted = attempts.iter().any(one::was_accepted);
    blameless(match verdict {
        Verdict::Rejected if !accepted => Verdict::Rejected,
        Verdict::Rejected => Verdict::Portability,
        _ if first_difference(case, attempts).is_some() => Verdict::Portability,
        _ => Verdict::Agree,
    })
}

/// Whether the kernel itself is what does not finish: drivers of two families ran out of time
/// running it, and none saw it through.
fn never_ends(case: &Case, attempts: &[Attempt]) -> bool {
    let stuck = attempts.iter().filter(|attempt| attempt.outcome == Outcome::TimedOut { stage: Stage::Run });
    let finished = |attempt: &Attempt| {
        matches!(attempt.outcome, Outcome::Ran(_)) && !LOOP_LIMITERS.contains(&attempt.target.family())
    };
    case.origin != Origin::Generated
        && !stuck.map(|attempt| attempt.target.family()).all_equal()
        && !attempts.iter().any(finished)
}

#[cfg(test)]
mod tests;
