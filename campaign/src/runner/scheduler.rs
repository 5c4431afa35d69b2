//! Shares a runner's job slots among its targets. A target is charged for the time that it holds a slot,
//! busy or hung, and the target that has had least for its share goes next.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::job::TargetKey;

/// How far a target that was idle may fall behind, and so how long it can later keep others waiting.
const MOST_CREDIT: f64 = 30.0;
/// What a job is presumed to cost at least, so that slots spread over the targets, the worthiest first.
const DEPOSIT: Duration = Duration::from_millis(250);

pub(super) struct Scheduler {
    slots: usize,
    accounts: BTreeMap<TargetKey, Account>,
}

struct Account {
    share: f64,
    /// Seconds, divided by the share.
    spent: f64,
    /// When each job under way began.
    running: Vec<Instant>,
}

impl Scheduler {
    pub fn new(slots: usize, shares: impl Iterator<Item = (TargetKey, f64)>) -> Scheduler {
        let accounts =
            shares.map(|(target, share)| (target, Account { share, spent: 0.0, running: Vec::new() }));
        Scheduler { slots, accounts: accounts.collect() }
    }

    /// The targets, the most deserving first. One that holds half the slots already comes last, so
    /// that it cannot hang in all of them.
    pub fn order(&self, now: Instant) -> Vec<TargetKey> {
        let standing = |account: &Account| {
            let under_way: Duration = account.running.iter().map(|&start| now - start + DEPOSIT).sum();
            let with_the_next = account.spent + (under_way + DEPOSIT).as_secs_f64() / account.share;
            (account.running.len() * 2 >= self.slots, with_the_next)
        };
        let standings = self.accounts.iter().map(|(target, account)| (standing(account), target));
        let ranked = standings.sorted_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        ranked.map(|(_, target)| target.clone()).collect()
    }

    pub fn begin(&mut self, target: &TargetKey, start: Instant) {
        let Some(account) = self.accounts.get_mut(target) else { return };
        account.running.push(start);
        let floor = account.spent - MOST_CREDIT;
        self.accounts.values_mut().for_each(|other| other.spent = other.spent.max(floor));
    }

    pub fn end(&mut self, target: &TargetKey, start: Instant, now: Instant) {
        let Some(account) = self.accounts.get_mut(target) else { return };
        if let Some(at) = account.running.iter().position(|&began| began == start) {
            account.running.swap_remove(at);
        }
        account.spent += (now - start).as_secs_f64() / account.share;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::key;

    #[test]
    fn time_is_shared_by_weight_however_long_the_jobs_are() {
        let targets = [("fast", 1.0, 0.1), ("hanging", 1.0, 20.0), ("minor", 0.25, 0.5)];
        let mut scheduler = Scheduler::new(1, targets.iter().map(|&(name, share, _)| (key(name), share)));
        let (mut now, mut seconds) = (Instant::now(), [0.0_f64; 3]);
        while seconds.iter().sum::<f64>() < 900.0 {
            let next = scheduler.order(now).remove(0);
            let at = targets.iter().position(|(name, ..)| key(name) == next).unwrap();
            let start = now;
            now += Duration::from_secs_f64(targets[at].2);
            scheduler.begin(&next, start);
            scheduler.end(&next, start, now);
            seconds[at] += targets[at].2;
        }
        assert!(
            seconds.iter().zip([400.0, 400.0, 100.0]).all(|(had, due)| (had - due).abs() < 21.0),
            "{seconds:?}"
        );
    }

    #[test]
    fn a_hung_target_does_not_get_the_last_slot() {
        let (fast, hung, now) = (key("fast"), key("hung"), Instant::now());
        let mut scheduler = Scheduler::new(2, [(fast.clone(), 1.0), (hung.clone(), 1.0)].into_iter());
        scheduler.end(&fast, now, now + Duration::from_secs(20));
        scheduler.begin(&hung, now);
        assert_eq!(scheduler.order(now), [fast, hung]);
    }
}
