//! What the findings of some campaigns come to, once each is attributed to its plants.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

pub struct Campaign {
    pub cpu_seconds: f64,
    pub findings: Vec<Attributed>,
}

pub struct Attributed {
    pub id: String,
    pub title: String,
    /// The campaign's CPU time when it was confirmed.
    pub cpu_seconds: f64,
    /// Those that make its reduced kernel fail when switched on alone.
    pub plants: BTreeSet<String>,
}

pub struct Figures {
    pub plants: usize,
    /// Findings all of whose plants had an earlier finding in their campaign, among those that have a plant.
    pub duplicates: (usize, usize),
    /// The ids that were attributed to several plants, in one campaign or in different ones.
    pub shared_ids: BTreeMap<String, BTreeSet<String>>,
    /// Plants whose ids are not the same for every seed that found them, among those that two seeds found.
    pub unstable: (usize, usize),
    /// The real faults of the compilers around the plants, and any that need two plants at once.
    pub unexplained: usize,
    /// For each seed: when each plant was first found, in order, and the campaign's whole CPU time.
    discoveries: Vec<(Vec<f64>, f64)>,
}

impl Figures {
    /// `seeds` had all the plants on. The campaigns in `alone` had one each, and count only for shared ids.
    pub fn of(plants: usize, seeds: &[Campaign], alone: &[Campaign]) -> Figures {
        let (mut duplicates, mut unexplained, mut discoveries) = ((0, 0), 0, Vec::new());
        let mut ids_by_seed = BTreeMap::<&str, Vec<BTreeSet<&str>>>::new();
        for campaign in seeds {
            let (mut ids, mut times) = (BTreeMap::<&str, BTreeSet<&str>>::new(), Vec::new());
            for finding in campaign.findings.iter().sorted_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds))
            {
                let known = ids.len();
                finding.plants.iter().for_each(|plant| ids.entry(plant).or_default().extend([&*finding.id]));
                times.resize(ids.len(), finding.cpu_seconds);
                if finding.plants.is_empty() {
                    unexplained += 1;
                } else {
                    duplicates = (duplicates.0 + usize::from(ids.len() == known), duplicates.1 + 1);
                }
            }
            ids.into_iter().for_each(|(plant, ids)| ids_by_seed.entry(plant).or_default().push(ids));
            discoveries.push((times, campaign.cpu_seconds));
        }
        let mut shared_ids = BTreeMap::<String, BTreeSet<String>>::new();
        for finding in seeds.iter().chain(alone).flat_map(|campaign| &campaign.findings) {
            shared_ids.entry(finding.id.clone()).or_default().extend(finding.plants.clone());
        }
        shared_ids.retain(|_, plants| plants.len() > 1);
        ids_by_seed.retain(|_, ids| ids.len() > 1);
        let unstable =
            (ids_by_seed.values().filter(|ids| !ids.iter().all_equal()).count(), ids_by_seed.len());
        Figures { plants, duplicates, shared_ids, unstable, unexplained, discoveries }
    }

    /// How many plants each seed found.
    pub fn found(&self) -> impl Iterator<Item = usize> {
        self.discoveries.iter().map(|(times, _)| times.len())
    }

    /// For each seed, the CPU-seconds until so many plants, at least one, were found.
    pub fn times_to_find(&self, plants: usize) -> impl Iterator<Item = String> {
        self.discoveries.iter().map(move |(times, whole)| match times.get(plants - 1) {
            Some(time) => format!("{time:.0}"),
            None => format!("over {whole:.0}"),
        })
    }
}
