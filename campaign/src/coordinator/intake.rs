//! What the coordinator does with each kind of report.

use std::slice;

use super::Coordinator;
use super::save_findings::{self, Change};
use crate::job::{Offer, TargetKey};
use crate::plan::TargetState;
use crate::progress::Event;
use crate::queue::Report;
use crate::{Error, findings};

impl Coordinator<'_> {
    /// Returns how many there were.
    pub(super) fn take_reports(&mut self) -> Result<usize, Error> {
        let reports = self.queue.receive()?;
        let count = reports.len();
        // One that cannot be recorded must not cost those behind it.
        let outcomes: Vec<_> = reports.into_iter().map(|report| self.take(report)).collect();
        outcomes.into_iter().collect::<Result<(), _>>().map(|()| count)
    }

    fn take(&mut self, report: Report) -> Result<(), Error> {
        match report {
            Report::Joined(offers) => offers.into_iter().for_each(|offer| self.add_target(offer)),
            Report::Worked { target, job, tally, usage } => {
                self.records.totals.usage += usage;
                match (self.target(&target), job) {
                    (Some(target), Some(job)) => target.complete(job, *tally),
                    (Some(target), None) => target.tally.add(*tally),
                    (None, _) => {}
                }
            }
            Report::Found { target, profile, finding } => {
                let change = save_findings::add(self.store, &mut self.records, *finding)?;
                if let (Change::Added(_), Some(target), Some(profile)) =
                    (&change, self.target(&target), profile)
                {
                    target.budget.note_finding(profile);
                }
                self.announce(change)?;
            }
            Report::Checked(checked) => {
                let change = save_findings::add_check(self.store, &mut self.records, *checked)?;
                self.announce(change)?;
            }
            Report::KeptCase(kept_case) => self.records.totals.kept_cases.keep(self.dir, &kept_case)?,
            Report::Rested { target, reason, length } => {
                let Some(target) = self.target(&target) else { return Ok(()) };
                target.rests += 1;
                target.last_rest = Some(reason.clone());
                let target = target.name.clone();
                (self.observer)(Event::Rested { target, reason, length });
            }
        }
        Ok(())
    }

    fn add_target(&mut self, offer: Offer) {
        let id = TargetKey::of(&offer.target);
        if let Some(target) = self.target(&id) {
            target.hosts.insert(offer.target.host);
            target.profiles = offer.profiles;
            return;
        }
        let taken = self.records.targets.values().any(|target| target.info.id == offer.target.id);
        let name = if taken { id.as_str() } else { offer.target.id.as_str() }.to_owned();
        self.records.targets.insert(id.clone(), TargetState::new(name, offer));
        self.unsaved.insert(id);
    }

    /// A target that is about to change.
    fn target(&mut self, id: &TargetKey) -> Option<&mut TargetState> {
        let target = self.records.targets.get_mut(id)?;
        self.unsaved.insert(id.clone());
        Some(target)
    }

    /// Tells the folder, the user and the runners.
    fn announce(&mut self, change: Change) -> Result<(), Error> {
        let (Change::Added(at) | Change::Amended(at)) = change else { return Ok(()) };
        let entry = &self.records.findings[at];
        save_findings::export(self.store, self.dir, &entry.id)?;
        if matches!(change, Change::Added(_)) {
            let listed = findings::list(self.store, &self.records, slice::from_ref(entry))?;
            listed.into_iter().for_each(|finding| (self.observer)(Event::Found(finding)));
        }
        self.queue.publish(vec![entry.fault.clone()])
    }
}
