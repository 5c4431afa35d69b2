//! Measures a runner's CPU time, and holds reduction to its share of it.

use std::time::Duration;

use crate::tally::Usage;
use crate::usage;

/// Under a quarter, since a reduction that has begun is not cut short.
const LONG_RUN_SHARE: f64 = 0.22;
/// At first nearly every failure is a new fault, so reduction may take this share, plus a head
/// start, until it has had `OPENING`.
const OPENING_SHARE: f64 = 0.6;
const HEAD_START: Duration = Duration::from_secs(5);
const OPENING: Duration = Duration::from_secs(150);

pub(super) struct Meter {
    /// The process's CPU time before this runner.
    before: Duration,
    pub cases: Duration,
    pub lab_in_triage: Duration,
    reported: Usage,
}

impl Meter {
    /// `driver_cpu` is what finding the drivers has cost, which is no reduction.
    pub fn new(driver_cpu: Duration) -> Meter {
        let (before, reported) = (usage::process_cpu(), Usage::default());
        Meter { before, cases: driver_cpu, lab_in_triage: Duration::ZERO, reported }
    }

    pub fn read(&self, drivers: Duration) -> Usage {
        let lab = usage::process_cpu().saturating_sub(self.before);
        Usage { lab, drivers, cases: self.cases, lab_in_triage: self.lab_in_triage }
    }

    /// What has been used since the last call.
    pub fn take(&mut self, drivers: Duration) -> Usage {
        let fresh = self.read(drivers).since(&self.reported);
        self.reported += fresh;
        fresh
    }
}

pub(super) fn may_reduce(usage: &Usage) -> bool {
    let opening = (usage.total().mul_f64(OPENING_SHARE) + HEAD_START).min(OPENING);
    usage.reduction() < usage.total().mul_f64(LONG_RUN_SHARE).max(opening)
}

/// The most that one reduction may look like costing. A few slow ones would use up the opening, in
/// which dozens of quick ones are to be had.
pub(super) fn affordable(usage: &Usage) -> Duration {
    usage.total() / 8 + HEAD_START
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reduction's share after so many CPU-seconds, if there is always a failure to reduce.
    fn share_after(seconds: u64) -> f64 {
        let mut usage = Usage::default();
        while usage.total().as_secs() < seconds {
            let (drivers, cases) = if may_reduce(&usage) { (10, 0) } else { (1, 1) };
            let [drivers, cases] = [drivers, cases].map(Duration::from_secs);
            usage += Usage { drivers, cases, ..Usage::default() };
        }
        usage.reduction().div_duration_f64(usage.total())
    }

    #[test]
    fn reduction_starts_at_once_and_settles_under_a_quarter() {
        assert_eq!(share_after(1), 1.0);
        assert!(share_after(240) > 0.5);
        assert!([900, 1800, 60_000].map(share_after).iter().all(|share| (0.2..0.25).contains(share)));
    }
}
