//! Shares one target's time among the profiles. Half goes by their starting weights, which is
//! each one's floor, and half by what each has found lately for the time that it had.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpsmith_gen::Profile;

const FLOOR: f64 = 0.5;
/// Seconds of the target's time after which a finding counts half.
const HALF_LIFE: f64 = 300.0;
/// Every profile is credited with this many findings in this many seconds, so that one lucky or
/// barren minute does not decide.
const PRIOR: (f64, f64) = (0.5, 30.0);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Budget {
    accounts: BTreeMap<Profile, Account>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Account {
    findings: f64,
    seconds: f64,
    /// Time that it is owed, in jobs of the usual length, or has had too much if negative.
    credit: f64,
}

impl Budget {
    pub fn note_time(&mut self, profile: Profile, seconds: f64) {
        let decay = 0.5_f64.powf(seconds / HALF_LIFE);
        for account in self.accounts.values_mut() {
            account.findings *= decay;
            account.seconds *= decay;
        }
        self.accounts.entry(profile).or_default().seconds += seconds;
    }

    pub fn note_finding(&mut self, profile: Profile) {
        self.accounts.entry(profile).or_default().findings += 1.0;
    }

    /// Each profile's share, by its starting weight alone.
    pub fn fixed_shares(weights: &[(Profile, f64)]) -> Vec<(Profile, f64)> {
        normalised(weights, |_| 1.0)
    }

    pub fn adapted_shares(&self, weights: &[(Profile, f64)]) -> Vec<(Profile, f64)> {
        let earned = normalised(weights, |profile| {
            let account = self.accounts.get(&profile).copied().unwrap_or_default();
            (account.findings + PRIOR.0) / (account.seconds + PRIOR.1)
        });
        let both = Budget::fixed_shares(weights).into_iter().zip(earned);
        both.map(|((profile, fixed), (_, earned))| (profile, FLOOR * fixed + (1.0 - FLOOR) * earned))
            .collect()
    }

    /// The profile of the next job, by smooth weighted round robin. `length` says how many usual jobs
    /// one job of a profile lasts.
    pub fn choose(&mut self, shares: &[(Profile, f64)], length: impl Fn(Profile) -> f64) -> Option<Profile> {
        let owed = |&(profile, share): &(Profile, f64)| {
            self.accounts.get(&profile).map_or(0.0, |it| it.credit) + share
        };
        let &(chosen, _) = shares.iter().rev().max_by(|a, b| owed(a).total_cmp(&owed(b)))?;
        for &(profile, share) in shares {
            let had = if profile == chosen { 1.0 } else { 0.0 };
            self.accounts.entry(profile).or_default().credit += (share - had) * length(chosen);
        }
        Some(chosen)
    }
}

fn normalised(weights: &[(Profile, f64)], factor: impl Fn(Profile) -> f64) -> Vec<(Profile, f64)> {
    let sum: f64 = weights.iter().map(|&(profile, weight)| weight * factor(profile)).sum();
    weights.iter().map(|&(profile, weight)| (profile, weight * factor(profile) / sum)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Profile::{Barrier, Float, Integer, Memory};

    /// Gives out a thousand jobs of a second, in which only `fertile` finds anything.
    fn jobs_by_profile(budget: &mut Budget, fertile: Profile) -> BTreeMap<Profile, u32> {
        let mut jobs = BTreeMap::new();
        for _ in 0..1000 {
            let shares =
                budget.adapted_shares(&[Integer, Float, Memory, Barrier].map(|profile| (profile, 1.0)));
            let profile = budget.choose(&shares, |_| 1.0).unwrap();
            budget.note_time(profile, 1.0);
            let count = jobs.entry(profile).or_insert(0);
            *count += 1;
            if profile == fertile && *count % 10 == 0 {
                budget.note_finding(profile);
            }
        }
        jobs
    }

    #[test]
    fn a_profile_whose_jobs_are_long_gets_fewer() {
        let (mut budget, length) = (Budget::default(), |profile| if profile == Float { 9.0 } else { 1.0 });
        let jobs = (0..100).map(|_| budget.choose(&[(Float, 0.5), (Integer, 0.5)], length).unwrap());
        assert_eq!(jobs.filter(|&profile| profile == Float).count(), 10);
    }

    #[test]
    fn time_follows_findings_and_every_profile_keeps_its_floor() {
        let mut budget = Budget::default();
        let early = jobs_by_profile(&mut budget, Float);
        assert!(early[&Float] > 450, "{early:?}");
        assert!(early.values().all(|&jobs| jobs >= 124), "{early:?}");
        let late = jobs_by_profile(&mut budget, Barrier);
        assert!(late[&Barrier] > late[&Float], "{late:?}");
    }
}
