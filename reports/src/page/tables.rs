//! The heat map of mutators against targets, and the constructs by kind.

use itertools::Itertools;
use warpsmith_oracle::TargetId;

use super::{MutantCounts, Overview};

pub struct HeatMap<'a> {
    pub targets: Vec<&'a TargetId>,
    /// Each mutator, with a cell for each target that tried any of its mutants.
    pub rows: Vec<(&'a str, Vec<Option<MutantCounts>>)>,
}

impl HeatMap<'_> {
    pub fn of(overview: &Overview) -> HeatMap<'_> {
        let place = |id: &TargetId| overview.targets.iter().position(|target| target.id == *id);
        let targets = overview.mutants.keys().map(|(_, target)| target).unique();
        let targets = targets.sorted_by_key(|&id| (place(id), id)).collect_vec();
        let cell = |mutator: &str, target: &TargetId| {
            overview.mutants.get(&(mutator.into(), target.clone())).copied().filter(|counts| counts.tried > 0)
        };
        let mutators = overview.mutants.keys().map(|(mutator, _)| mutator.as_str()).dedup();
        let rows =
            mutators.map(|name| (name, targets.iter().map(|target| cell(name, target)).collect())).collect();
        HeatMap { targets, rows }
    }
}

/// The constructs of one kind.
pub struct Kind<'a> {
    pub name: &'a str,
    /// Each with its number of cases.
    pub exercised: Vec<(&'a str, u64)>,
    pub missed: Vec<&'a str>,
}

pub fn coverage(overview: &Overview) -> Vec<Kind<'_>> {
    let kinds = overview.constructs.iter().chunk_by(|&(construct, _)| construct.kind());
    let kinds = kinds.into_iter().map(|(name, constructs)| {
        let named = constructs.map(|(construct, &cases)| (construct.name(), cases));
        let (exercised, missed): (Vec<_>, Vec<_>) = named.partition(|&(_, cases)| cases > 0);
        Kind { name, exercised, missed: missed.into_iter().map(|(name, _)| name).collect() }
    });
    kinds.collect()
}
