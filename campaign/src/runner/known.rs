//! The faults that a runner knows of: the campaign's, and its own that are still on their way there.

use std::collections::BTreeSet;
use std::sync::Arc;

use warpsmith_gen::Construct;
use warpsmith_oracle::Route;
use warpsmith_oracle::triage::KnownFault;

use super::Runner;
use crate::Error;
use crate::job::{Job, JobId};
use crate::threads::lock;

#[derive(Default)]
pub(super) struct Known {
    faults: Arc<Vec<KnownFault>>,
    /// The latest change of the campaign's findings that `faults` is sure to show.
    as_of: Option<JobId>,
    unpublished: Vec<KnownFault>,
}

impl Known {
    pub fn add_own(&mut self, fault: KnownFault) {
        Arc::make_mut(&mut self.faults).push(fault.clone());
        self.unpublished.push(fault);
    }
}

impl Runner<'_> {
    /// Fetches the campaign's faults, if they have changed by the time that the job was planned.
    pub(super) fn learn_known_faults(&self, job: &Job) -> Result<(), Error> {
        let mut known = lock(&self.known);
        if known.as_of >= Some(job.findings_changed) {
            return Ok(());
        }
        let mut faults = self.queue.known_faults()?;
        let holds = |fault: &KnownFault, own: &KnownFault| {
            fault.signature == own.signature && fault.culprits.is_superset(&own.culprits)
        };
        known.unpublished.retain(|own| !faults.iter().any(|fault| holds(fault, own)));
        faults.extend(known.unpublished.iter().cloned());
        (known.faults, known.as_of) = (Arc::new(faults), Some(job.findings_changed));
        Ok(())
    }

    pub(super) fn known_faults(&self) -> Arc<Vec<KnownFault>> {
        lock(&self.known).faults.clone()
    }
}

/// What any target on the route is known to get wrong.
pub(super) fn to_avoid(faults: &[KnownFault], route: &Route) -> BTreeSet<Construct> {
    let steps = route.steps();
    let lies_on_it = |fault: &&KnownFault| steps.iter().any(|step| fault.culprits.contains(&step.target));
    faults.iter().filter(lies_on_it).flat_map(|fault| &fault.avoid).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{finding, route};

    #[test]
    fn a_fault_is_avoided_only_where_its_culprit_is() {
        let fault = KnownFault::from(&finding("pocl-3.1", "fold"));
        assert!(!fault.avoid.is_empty());
        assert_eq!(to_avoid(std::slice::from_ref(&fault), &route("pocl-3.1")), fault.avoid);
        assert!(to_avoid(&[fault], &route("pocl-7.1")).is_empty());
    }
}
