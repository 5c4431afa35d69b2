//! Adds up the parts' counts, each campaign's once.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::collections::btree_map::Entry;

use itertools::Itertools;

use super::Part;
use crate::store::Records;

/// A merged campaign's identity is those of its parts, joined by this.
const AND: &str = "+";

/// Leaves out a copy of a campaign, and one that has been merged into another part. Of two copies, the one
/// that got further counts.
pub(super) fn distinct<'a>(parts: &'a [Part<'a>]) -> Vec<&'a Part<'a>> {
    let mut seen = BTreeSet::new();
    let furthest_first = parts.iter().enumerate().sorted_by_key(|(_, part)| Reverse(part.records.cases()));
    let distinct = furthest_first.filter(|&(_, part)| {
        let before = seen.len();
        seen.extend(part.records.totals.identity.split(AND));
        seen.len() > before
    });
    distinct.sorted_by_key(|(at, _)| *at).map(|(_, part)| part).collect()
}

/// The sum goes on from the first part's seed if it is resumed, and its time is the longest part's.
pub(super) fn add(sum: &mut Records, part: &Part) {
    let (totals, more) = (&mut sum.totals, &part.records.totals);
    if totals.identity.is_empty() {
        (totals.seed, totals.settings) = (more.seed, more.settings.clone());
    } else {
        totals.identity += AND;
    }
    totals.identity += &more.identity;
    totals.elapsed = totals.elapsed.max(more.elapsed);
    totals.peak_memory = totals.peak_memory.max(more.peak_memory);
    totals.usage += more.usage;
    for (key, more) in &more.uptimes {
        let uptime = totals.uptimes.entry(key.clone()).or_default();
        uptime.wanted += more.wanted;
        uptime.at_work += more.at_work;
    }
    for (key, target) in &part.records.targets {
        let mut target = target.clone();
        if sum.targets.values().any(|other| other.name == target.name) {
            target.name = key.as_str().into();
        }
        match sum.targets.entry(key.clone()) {
            Entry::Vacant(place) => {
                // A resumed campaign plans again, and tries the other parts' findings on this target.
                target.withdraw(|_| true);
                target.take_up_set_aside();
                target.returned.retain(|work| work.cases() > 0);
                target.cursor.findings = 0;
                place.insert(target);
            }
            Entry::Occupied(known) => {
                let known = known.into_mut();
                if target.swept() > known.swept() {
                    known.renew_sweep(None);
                    known.sweep = target.settled_sweep();
                }
                known.tally.add(target.tally);
                known.hosts.extend(target.hosts);
                known.rests += target.rests;
                known.last_rest = target.last_rest.or(known.last_rest.take());
            }
        }
    }
}
