//! Counts of what was done. A job's tally is added to its target's exactly once.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_gen::{Case, Construct, Profile};
use warpsmith_oracle::{FindingId, Stage};

use crate::latency::Latency;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tally {
    pub cases: u64,
    /// These three count only the cases that the target took to the end.
    pub bodies: u64,
    pub outputs: u64,
    pub outputs_checked: u64,
    /// Items of the sweep that the target did not take to the end, even once their kernel was bisected.
    pub unswept_items: u64,
    /// The cases of the `mutants` profile that were sketches.
    pub sketches: u64,
    /// Cases by the name of their outcome.
    pub outcomes: BTreeMap<String, u64>,
    pub failures: Failures,
    pub hits: BTreeMap<FindingId, u64>,
    /// The drivers' CPU time on these cases, without triage.
    pub cpu: Duration,
    /// The part of `cpu` that went on cases which timed out.
    pub timeout_cpu: Duration,
    pub stages: BTreeMap<Stage, Latency>,
    pub compile: Latency,
    pub profiles: BTreeMap<Profile, Effort>,
    pub mutators: BTreeMap<String, Mutants>,
    pub exercised: BTreeMap<Construct, u64>,
}

/// Failing cases. Each that was `seen` is `matched`, `triaged` or `dropped`, or waits in the store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Failures {
    pub seen: u64,
    /// They did not repeat in a fresh worker.
    pub unconfirmed: u64,
    /// The lab's own reference or label is in doubt.
    pub suspect: u64,
    /// A known cause explained them as they arrived, so they never waited.
    pub matched: u64,
    /// They waited, and have been looked into.
    pub triaged: u64,
    /// The store had no room for them, or this release cannot make their kernels again.
    pub dropped: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effort {
    pub cases: u64,
    /// How long they held a job slot.
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mutants {
    pub tried: u64,
    pub rejected: u64,
    pub failed: u64,
    /// Those among `failed` that turned out to be a finding, or a hit of one.
    pub confirmed: u64,
}

/// CPU time that a runner spent, whatever came of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Usage {
    /// The lab's own: generator, reference, transport and store.
    pub lab: Duration,
    pub drivers: Duration,
    /// The part of `drivers` that went on the cases themselves.
    pub cases: Duration,
    /// The part of `lab` that went on triage.
    pub lab_in_triage: Duration,
}

impl Tally {
    /// Adds to the counts of the case's mutator, if it has one.
    pub fn count_mutant(&mut self, case: &Case, counts: Mutants) {
        if let Some(mutator) = case.launch.label.as_ref().and_then(|label| label.mutator.clone()) {
            *self.mutators.entry(mutator).or_default() += counts;
        }
    }

    pub fn add(&mut self, other: Tally) {
        self.cases += other.cases;
        self.bodies += other.bodies;
        self.outputs += other.outputs;
        self.outputs_checked += other.outputs_checked;
        self.unswept_items += other.unswept_items;
        self.sketches += other.sketches;
        self.failures += other.failures;
        self.cpu += other.cpu;
        self.timeout_cpu += other.timeout_cpu;
        self.compile.add(&other.compile);
        other.stages.iter().for_each(|(stage, latency)| self.stages.entry(*stage).or_default().add(latency));
        add_by_key(&mut self.outcomes, other.outcomes);
        add_by_key(&mut self.exercised, other.exercised);
        add_by_key(&mut self.hits, other.hits);
        add_by_key(&mut self.profiles, other.profiles);
        add_by_key(&mut self.mutators, other.mutators);
    }
}

fn add_by_key<K: Ord, V: AddAssign + Default>(sums: &mut BTreeMap<K, V>, more: BTreeMap<K, V>) {
    more.into_iter().for_each(|(key, value)| *sums.entry(key).or_default() += value);
}

macro_rules! add_by_field {
    ($($name:ident { $($field:ident),+ })+) => {$(
        impl AddAssign for $name {
            fn add_assign(&mut self, other: $name) {
                let $name { $($field),+ } = other;
                $(self.$field += $field;)+
            }
        }
    )+};
}

add_by_field! {
    Failures { seen, unconfirmed, suspect, matched, triaged, dropped }
    Effort { cases, seconds }
    Mutants { tried, rejected, failed, confirmed }
    Usage { lab, drivers, cases, lab_in_triage }
}

impl Usage {
    pub fn total(&self) -> Duration {
        self.lab + self.drivers
    }

    /// Confirming, reducing and cross-checking: all that the drivers did besides the cases.
    pub fn reduction(&self) -> Duration {
        self.drivers.saturating_sub(self.cases) + self.lab_in_triage
    }

    pub fn since(&self, earlier: &Usage) -> Usage {
        Usage {
            lab: self.lab.saturating_sub(earlier.lab),
            drivers: self.drivers.saturating_sub(earlier.drivers),
            cases: self.cases.saturating_sub(earlier.cases),
            lab_in_triage: self.lab_in_triage.saturating_sub(earlier.lab_in_triage),
        }
    }
}
