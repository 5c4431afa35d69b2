//! The earlier campaign that a campaign is compared with. A finding is known if the baseline has the
//! same fault, whatever id it had there: an earlier release gave other ids, and some covered two causes.

use std::collections::BTreeMap;
use std::path::Path;

use warpsmith_oracle::{Finding, FindingId, TargetId};

use crate::mark::Marked;
use crate::store::{Baseline, Records, Store};
use crate::{Error, folder};

/// What a later campaign takes from an earlier one.
pub(crate) struct Inheritance {
    baseline: Baseline,
    /// With those that it inherited, so that a fault which hides for a night keeps its mark.
    marks: BTreeMap<FindingId, Marked>,
    /// Its own, and those that the inherited marks are about.
    findings: Vec<Finding>,
}

impl Inheritance {
    pub fn read(dir: &Path) -> Result<Inheritance, Error> {
        let store = Store::read(dir)?;
        let (Records { targets, findings: entries, .. }, marks) = (store.load()?, store.marks()?);
        let mut findings = store.baseline_findings(None)?;
        findings.retain(|finding| marks.contains_key(&finding.id()));
        for entry in &entries {
            findings.push(store.finding(&entry.id)?);
        }
        let baseline = Baseline {
            name: folder::name(dir),
            targets: targets.into_values().map(|target| TargetId::new(target.name)).collect(),
            titles: entries.into_iter().map(|entry| (entry.id, entry.title)).collect(),
        };
        Ok(Inheritance { baseline, marks, findings })
    }

    /// Makes it the baseline of a campaign.
    pub fn pass_to(&self, store: &Store, records: &Records) -> Result<(), Error> {
        store.in_one_step(|| {
            store.set_baseline(&self.baseline, &self.marks)?;
            store.set_baseline_findings(&self.findings)?;
            records.findings.iter().try_for_each(|entry| recognise(store, &store.finding(&entry.id)?))
        })
    }
}

/// If the baseline has a finding's fault under other ids, gives the finding their standing and their mark.
pub(crate) fn recognise(store: &Store, finding: &Finding) -> Result<(), Error> {
    let Some(mut baseline) = store.baseline()? else { return Ok(()) };
    let (id, mut earlier) = (finding.id(), store.baseline_findings(Some(finding.verdict()))?);
    earlier.retain(|earlier| earlier.id() != id && finding.is_same_fault(earlier));
    for earlier in earlier {
        store.inherit_mark(&earlier.id(), &id)?;
        if let Some(title) = baseline.titles.remove(&earlier.id()) {
            baseline.titles.insert(id.clone(), title);
            store.amend_baseline(&baseline)?;
        }
    }
    Ok(())
}
