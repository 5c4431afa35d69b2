//! Which stage of a route is at fault.

use warpsmith_gen::Case;

use crate::{Attempt, Judgement, Verdict};

/// Names the culprits, given the attempts that `failed` with `verdict` among `_all` that were made.
pub(super) fn stage(_case: &Case, verdict: Verdict, failed: &[&Attempt], _all: &[Attempt]) -> Judgement {
    let culprit = |attempt: &&Attempt| match attempt.route.front_end() {
        Some(front_end) if verdict == Verdict::AcceptsInvalid => front_end.clone(),
        _ => attempt.target.clone(),
    };
    Judgement { verdict, culprits: failed.iter().map(culprit).collect() }
}
