//! Decides when a target that keeps dying is rested, and for how long.

use std::time::{Duration, Instant};

use warpsmith_oracle::{Outcome, Stage};

const DEATHS_IN_A_ROW: u32 = 10;
/// After a rest, and until a case ends well.
const DEATHS_ON_TRIAL: u32 = 2;
/// A GPU that is lost may take other people's work down with it, so these need not be in a row.
const DEVICE_LOSSES: u32 = 2;
const FIRST_REST: Duration = Duration::from_secs(10);
const FIRST_REST_OF_A_DEVICE: Duration = Duration::from_secs(10 * 60);
/// Each rest in a row is twice as long as the last, this many times over.
const DOUBLINGS: u32 = 6;

#[derive(Default)]
pub(super) struct Health {
    deaths: u32,
    losses: u32,
    /// Rests since the last case that ended well.
    rests: u32,
    rest: Option<(Instant, Rest)>,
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
    pub fn hopeless(&self) -> Option<&str> {
        self.rest.as_ref().filter(|_| self.rests > DOUBLINGS).map(|(_, rest)| rest.reason.as_str())
    }

    /// Notes how the target ended a case, and returns the rest that this begins, if any.
    pub fn note(&mut self, outcome: &Outcome, on_hardware: bool, now: Instant) -> Option<Rest> {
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
        self.losses += u32::from(on_hardware && stage == Stage::Run);
        if self.losses >= DEVICE_LOSSES {
            self.losses = 0;
            return Some(self.rest(
                format!("the device was lost twice, last by {how}"),
                FIRST_REST_OF_A_DEVICE,
                now,
            ));
        }
        let limit = if self.rests > 0 { DEATHS_ON_TRIAL } else { DEATHS_IN_A_ROW };
        let reason = format!("it died on {limit} cases in a row, last by {how} at {}", stage.name());
        (self.deaths >= limit && !self.is_resting(now)).then(|| self.rest(reason, FIRST_REST, now))
    }

    /// Notes that the lab could not use the target at all.
    pub fn note_breakdown(&mut self, reason: String, now: Instant) -> Option<Rest> {
        (!self.is_resting(now)).then(|| self.rest(reason, FIRST_REST, now))
    }

    fn rest(&mut self, reason: String, first: Duration, now: Instant) -> Rest {
        let rest = Rest { reason, length: first * (1 << self.rests.min(DOUBLINGS)) };
        self.rests += 1;
        self.deaths = 0;
        self.rest = Some((now + rest.length, rest.clone()));
        rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HANG: Outcome = Outcome::TimedOut { stage: Stage::Run };

    fn deaths_until_rest(health: &mut Health, now: Instant) -> (u32, Duration) {
        (1..).find_map(|deaths| Some((deaths, health.note(&HANG, false, now)?.length))).unwrap()
    }

    #[test]
    fn rests_grow_until_a_case_ends_well() {
        let (mut health, mut now) = (Health::default(), Instant::now());
        assert_eq!(deaths_until_rest(&mut health, now), (DEATHS_IN_A_ROW, FIRST_REST));
        for doublings in 0..DOUBLINGS {
            assert!(health.is_resting(now) && health.hopeless().is_none());
            now += FIRST_REST * (1 << doublings);
            assert!(!health.is_resting(now));
            assert_eq!(deaths_until_rest(&mut health, now), (DEATHS_ON_TRIAL, FIRST_REST * (2 << doublings)));
        }
        assert!(health.hopeless().is_some_and(|reason| reason.ends_with("a time-out at run")));
        now += FIRST_REST * (1 << DOUBLINGS);
        health.note(&Outcome::Accepted, false, now);
        assert_eq!(deaths_until_rest(&mut health, now), (DEATHS_IN_A_ROW, FIRST_REST));
    }

    #[test]
    fn a_gpu_is_rested_when_lost_twice_but_not_when_its_compiler_hangs_twice() {
        let (mut health, now) = (Health::default(), Instant::now());
        let in_build = Outcome::TimedOut { stage: Stage::Build };
        for outcome in [&in_build, &in_build, &HANG, &Outcome::Accepted] {
            assert!(health.note(outcome, true, now).is_none());
        }
        assert_eq!(health.note(&HANG, true, now).unwrap().length, FIRST_REST_OF_A_DEVICE);
    }
}
