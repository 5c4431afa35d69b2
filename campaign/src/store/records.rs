//! A campaign's state, as the coordinator holds it in memory and the store saves it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_gen::Language;
use warpsmith_oracle::triage::KnownFault;
use warpsmith_oracle::{Finding, FindingId, TargetId};

use crate::job::TargetKey;
use crate::kept_cases::KeptCases;
use crate::plan::{PlanSettings, TargetState};
use crate::tally::{Tally, Usage};

#[derive(Default)]
pub(crate) struct Records {
    pub totals: Totals,
    pub targets: BTreeMap<TargetKey, TargetState>,
    /// In the order found.
    pub findings: Vec<Entry>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Totals {
    /// Tells this campaign from others that use the same database.
    pub identity: String,
    pub seed: u64,
    #[serde(rename = "terms")]
    pub settings: Option<PlanSettings>,
    pub elapsed: Duration,
    /// The last `--for`, and how much of it is left.
    #[serde(rename = "stretch")]
    pub time_limit: Option<(Duration, Duration)>,
    pub usage: Usage,
    /// Of the coordinator's process, in bytes.
    pub peak_memory: u64,
    #[serde(rename = "specimens")]
    pub kept_cases: KeptCases,
    /// Kept here and not with each target, since it changes for all of them at every save.
    pub uptimes: BTreeMap<TargetKey, Uptime>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Uptime {
    /// How long the target was part of a run.
    pub wanted: Duration,
    /// The part of that in which some machine could try kernels on it to their end.
    pub at_work: Duration,
}

/// What is kept in memory of a finding. The store has the whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: FindingId,
    pub title: String,
    pub fault: KnownFault,
    /// The same fault under other signatures, such as a later release gives it.
    #[serde(default)]
    pub aliases: Vec<KnownFault>,
    pub language: Language,
    /// The targets on which its case has been tried.
    pub tried_on: BTreeSet<TargetId>,
    pub first_seen: Moment,
}

/// How far a campaign had got, by three measures.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Moment {
    pub elapsed: Duration,
    pub cpu: Duration,
    pub cases: u64,
}

/// What is kept of the earlier campaign that this one is compared with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub name: String,
    pub targets: BTreeSet<TargetId>,
    pub titles: BTreeMap<FindingId, String>,
}

impl Records {
    pub fn cases(&self) -> u64 {
        self.targets.values().map(|target| target.tally.cases).sum()
    }

    /// The sum of the targets' tallies.
    pub fn tally(&self) -> Tally {
        let mut sum = Tally::default();
        self.targets.values().for_each(|target| sum.add(target.tally.clone()));
        sum
    }

    /// The share of its time in the campaign in which a target was neither resting nor away.
    pub fn at_work(&self, target: &TargetKey) -> Option<f64> {
        let uptime = self.totals.uptimes.get(target).filter(|uptime| !uptime.wanted.is_zero())?;
        Some(uptime.at_work.div_duration_f64(uptime.wanted))
    }

    /// The share of all the targets' sweeps that is done.
    pub fn swept(&self) -> Option<f64> {
        let sweeps = self.targets.values().filter_map(|target| target.sweep.as_ref());
        let (done, kernels) =
            sweeps.fold((0, 0), |sum, sweep| (sum.0 + sweep.done, sum.1 + sweep.offer.kernels));
        (kernels > 0).then(|| done as f64 / kernels as f64)
    }

    pub fn now(&self) -> Moment {
        Moment { elapsed: self.totals.elapsed, cpu: self.totals.usage.total(), cases: self.cases() }
    }

    /// How many failures were shown to be this fault.
    pub fn hits(&self, id: &FindingId) -> u64 {
        let aliases = self.findings.iter().filter(|entry| entry.id == *id).flat_map(|entry| &entry.aliases);
        let of = |id: FindingId| {
            self.targets.values().filter_map(|target| target.tally.hits.get(&id)).sum::<u64>()
        };
        aliases.map(|alias| alias.signature.id()).chain([id.clone()]).map(of).sum::<u64>().max(1)
    }
}

impl Totals {
    /// How long a run that is given this `--for` should last: what a run that was cut short left
    /// of it, and otherwise the whole.
    pub fn time_to_run(&self, length: Duration) -> Duration {
        match self.time_limit {
            Some((earlier, left)) if earlier == length && !left.is_zero() => left,
            _ => length,
        }
    }
}

impl Entry {
    /// All that runners need to know it again.
    pub fn faults(&self) -> impl Iterator<Item = KnownFault> {
        let alias =
            |alias: &KnownFault| KnownFault { culprits: self.fault.culprits.clone(), ..alias.clone() };
        self.aliases.iter().map(alias).chain([self.fault.clone()])
    }

    pub fn new(finding: &Finding, first_seen: Moment) -> Entry {
        Entry {
            id: finding.id(),
            title: finding.title(),
            fault: finding.into(),
            aliases: Vec::new(),
            language: finding.case.language,
            tried_on: finding.targets.iter().map(|target| target.id.clone()).collect(),
            first_seen,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_time_limit_that_was_cut_short_is_continued() {
        let [none, three, eight] = [0, 3, 8].map(Duration::from_secs);
        let after = |time_limit| Totals { time_limit: Some(time_limit), ..Totals::default() };
        assert_eq!(after((eight, three)).time_to_run(eight), three);
        assert_eq!(after((eight, none)).time_to_run(eight), eight);
        assert_eq!(after((eight, eight)).time_to_run(three), three);
    }
}
