//! Shares a crew's job slots among its lanes. A lane is charged for the time that it holds a slot,
//! busy or hung, and the lane that has had least for its share goes next.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::job::LaneId;

/// How far a lane that was idle may fall behind, and so how long it can later keep others waiting.
const MOST_CREDIT: f64 = 30.0;
/// What a job that has just begun is presumed to cost, so that slots spread over the lanes.
const DEPOSIT: Duration = Duration::from_millis(250);

pub(super) struct Rota {
    slots: usize,
    accounts: BTreeMap<LaneId, Account>,
}

struct Account {
    share: f64,
    /// Seconds, divided by the share.
    spent: f64,
    /// When each job under way began.
    running: Vec<Instant>,
}

impl Rota {
    pub fn new(slots: usize, shares: impl Iterator<Item = (LaneId, f64)>) -> Rota {
        let accounts = shares.map(|(lane, share)| (lane, Account { share, spent: 0.0, running: Vec::new() }));
        Rota { slots, accounts: accounts.collect() }
    }

    /// The lanes, the most deserving first. One that holds half the slots already comes last, so
    /// that it cannot hang in all of them.
    pub fn order(&self, now: Instant) -> Vec<LaneId> {
        let standing = |account: &Account| {
            let under_way: Duration = account.running.iter().map(|&start| now - start + DEPOSIT).sum();
            (account.running.len() * 2 >= self.slots, account.spent + under_way.as_secs_f64() / account.share)
        };
        let standings = self.accounts.iter().map(|(lane, account)| (standing(account), lane));
        let ranked = standings.sorted_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        ranked.map(|(_, lane)| lane.clone()).collect()
    }

    pub fn begin(&mut self, lane: &LaneId, start: Instant) {
        let Some(account) = self.accounts.get_mut(lane) else { return };
        account.running.push(start);
        let floor = account.spent - MOST_CREDIT;
        self.accounts.values_mut().for_each(|other| other.spent = other.spent.max(floor));
    }

    pub fn end(&mut self, lane: &LaneId, start: Instant, now: Instant) {
        let Some(account) = self.accounts.get_mut(lane) else { return };
        if let Some(at) = account.running.iter().position(|&began| began == start) {
            account.running.swap_remove(at);
        }
        account.spent += (now - start).as_secs_f64() / account.share;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::lane_id;

    #[test]
    fn time_is_shared_by_weight_however_long_the_jobs_are() {
        let lanes = [("fast", 1.0, 0.1), ("hanging", 1.0, 20.0), ("minor", 0.25, 0.5)];
        let mut rota = Rota::new(1, lanes.iter().map(|&(name, share, _)| (lane_id(name), share)));
        let (mut now, mut seconds) = (Instant::now(), [0.0_f64; 3]);
        while seconds.iter().sum::<f64>() < 900.0 {
            let lane = rota.order(now).remove(0);
            let at = lanes.iter().position(|(name, ..)| lane_id(name) == lane).unwrap();
            let start = now;
            now += Duration::from_secs_f64(lanes[at].2);
            rota.begin(&lane, start);
            rota.end(&lane, start, now);
            seconds[at] += lanes[at].2;
        }
        assert!(
            seconds.iter().zip([400.0, 400.0, 100.0]).all(|(had, due)| (had - due).abs() < 21.0),
            "{seconds:?}"
        );
    }

    #[test]
    fn a_hung_lane_does_not_get_the_last_slot() {
        let (fast, hung, now) = (lane_id("fast"), lane_id("hung"), Instant::now());
        let mut rota = Rota::new(2, [(fast.clone(), 1.0), (hung.clone(), 1.0)].into_iter());
        rota.end(&fast, now, now + Duration::from_secs(20));
        rota.begin(&hung, now);
        assert_eq!(rota.order(now), [fast, hung]);
    }
}
