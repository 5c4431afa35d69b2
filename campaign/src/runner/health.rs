//! Decides when a target that keeps dying is rested, and for how long.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use warpsmith_oracle::Outcome;

const DEATHS_IN_A_ROW: u32 = 10;
/// After a rest, and until a case ends well.
const DEATHS_ON_TRIAL: u32 = 2;
const FIRST_REST: Duration = Duration::from_secs(10);
/// Each rest in a row is twice as long as the last, this many times over.
const DOUBLINGS: u32 = 6;
/// Two readings of one rest's end are closer than this.
const SAME_REST: Duration = Duration::from_secs(2);
const TRIES_OF_ONE_PIECE: u32 = 3;
const PIECES_REMEMBERED: usize = 256;

#[derive(Default)]
pub(super) struct Health {
    deaths: u32,
    /// Rests since the last case that ended well.
    rests: u32,
    rest: Option<(Instant, Rest)>,
    device_rests_until: Option<Instant>,
    /// Whether the last rest is for a failure of the lab to use the target at all.
    is_broken: bool,
    /// How often each piece of work has ended in such a failure.
    breakdowns: BTreeMap<String, u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Rest {
    pub reason: String,
    pub length: Duration,
}

impl Health {
    pub fn is_resting(&self, now: Instant) -> bool {
        self.rest.as_ref().is_some_and(|(until, _)| now < *until)
    }

    /// Why the target died last, if rests of every length have not helped it.
    pub fn given_up(&self) -> Option<&str> {
        self.rest.as_ref().filter(|_| self.rests > DOUBLINGS).map(|(_, rest)| rest.reason.as_str())
    }

    /// Notes how the target ended a case, and returns the rest that this begins, if any.
    pub fn note(&mut self, outcome: &Outcome, now: Instant) -> Option<Rest> {
        let (stage, how) = match outcome {
            Outcome::Crashed { stage, cause, .. } => (*stage, cause.as_str()),
            Outcome::TimedOut { stage } => (*stage, "a time-out"),
            Outcome::Unsupported { .. } => return None,
            _ => {
                (self.deaths, self.rests) = (0, 0);
                return None;
            }
        };
        self.deaths += 1;
        let limit = if self.rests > 0 { DEATHS_ON_TRIAL } else { DEATHS_IN_A_ROW };
        let reason = format!("it died on {limit} cases in a row, last by {how} at {}", stage.name());
        (self.deaths >= limit && !self.is_resting(now)).then(|| self.rest(reason, now))
    }

    /// Notes that the lab could not use the target at all.
    pub fn note_breakdown(&mut self, reason: String, now: Instant) -> Option<Rest> {
        let rest = (!self.is_resting(now)).then(|| self.rest(reason, now));
        self.is_broken = true;
        rest
    }

    pub fn is_broken(&self, now: Instant) -> bool {
        self.is_broken && self.is_resting(now)
    }

    /// Notes that a piece of work has ended in a breakdown, and says whether to give it up.
    pub fn has_failed_too_often(&mut self, piece: &str) -> bool {
        if self.breakdowns.len() >= PIECES_REMEMBERED {
            self.breakdowns.clear();
        }
        let count = self.breakdowns.entry(piece.into()).or_default();
        *count += 1;
        *count >= TRIES_OF_ONE_PIECE
    }

    /// Notes that the lab is resting the target's GPU, and says whether that rest is news.
    pub fn note_device_rest(&mut self, left: Duration, now: Instant) -> bool {
        let earlier = self.device_rests_until.replace(now + left);
        earlier.is_none_or(|until| now + left > until + SAME_REST)
    }

    fn rest(&mut self, reason: String, now: Instant) -> Rest {
        let rest = Rest { reason, length: FIRST_REST * (1 << self.rests.min(DOUBLINGS)) };
        self.rests += 1;
        (self.deaths, self.is_broken) = (0, false);
        self.rest = Some((now + rest.length, rest.clone()));
        rest
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_oracle::Stage;

    use super::*;

    const HANG: Outcome = Outcome::TimedOut { stage: Stage::Run };

    fn deaths_until_rest(health: &mut Health, now: Instant) -> (u32, Duration) {
        (1..).find_map(|deaths| Some((deaths, health.note(&HANG, now)?.length))).unwrap()
    }

    #[test]
    fn rests_grow_until_a_case_ends_well() {
        let (mut health, mut now) = (Health::default(), Instant::now());
        assert_eq!(deaths_until_rest(&mut health, now), (DEATHS_IN_A_ROW, FIRST_REST));
        for doublings in 0..DOUBLINGS {
            assert!(health.is_resting(now) && health.given_up().is_none());
            now += FIRST_REST * (1 << doublings);
            assert!(!health.is_resting(now));
            assert_eq!(deaths_until_rest(&mut health, now), (DEATHS_ON_TRIAL, FIRST_REST * (2 << doublings)));
        }
        assert!(health.given_up().is_some_and(|reason| reason.ends_with("a time-out at run")));
        now += FIRST_REST * (1 << DOUBLINGS);
        health.note(&Outcome::Accepted, now);
        assert_eq!(deaths_until_rest(&mut health, now), (DEATHS_IN_A_ROW, FIRST_REST));
    }

    #[test]
    fn a_piece_of_work_is_given_up_at_its_third_breakdown() {
        let mut health = Health::default();
        let given_up = ["a", "b", "a", "b", "c", "a"].map(|piece| health.has_failed_too_often(piece));
        assert_eq!(given_up, [false, false, false, false, false, true]);
    }

    #[test]
    fn the_rest_of_a_lost_gpu_is_reported_once_and_its_target_stays_ready() {
        let (mut health, now, length) = (Health::default(), Instant::now(), Duration::from_secs(600));
        assert!(health.note_device_rest(length, now));
        assert!(!health.note_device_rest(length / 2, now + length / 2) && !health.is_resting(now));
        assert!(health.note_device_rest(length, now + length));
    }
}
