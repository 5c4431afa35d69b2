//! What the coordinator does with each kind of report.

use std::slice;

use super::Coordinator;
use super::book::{self, Change};
use crate::job::{LaneId, Offer};
use crate::plan::Lane;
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
            Report::Joined(offers) => offers.into_iter().for_each(|offer| self.enlist(offer)),
            Report::Worked { lane, job, tally, usage } => {
                self.ledger.totals.usage += usage;
                match (self.lane(&lane), job) {
                    (Some(lane), Some(job)) => lane.settle(job, *tally),
                    (Some(lane), None) => lane.tally.add(*tally),
                    (None, _) => {}
                }
            }
            Report::Found { lane, profile, finding } => {
                let change = book::add(self.store, &mut self.ledger, *finding)?;
                if let (Change::Added(_), Some(lane), Some(profile)) = (&change, self.lane(&lane), profile) {
                    lane.budget.note_finding(profile);
                }
                self.announce(change)?;
            }
            Report::Checked(checked) => {
                let change = book::add_check(self.store, &mut self.ledger, *checked)?;
                self.announce(change)?;
            }
            Report::Specimen(specimen) => self.ledger.totals.specimens.keep(self.dir, &specimen)?,
            Report::Rested { lane, reason, length } => {
                let Some(lane) = self.lane(&lane) else { return Ok(()) };
                lane.rests += 1;
                lane.last_rest = Some(reason.clone());
                let target = lane.name.clone();
                (self.observer)(Event::Rested { target, reason, length });
            }
        }
        Ok(())
    }

    fn enlist(&mut self, offer: Offer) {
        let id = LaneId::of(&offer.target);
        if let Some(lane) = self.lane(&id) {
            lane.hosts.insert(offer.target.host);
            lane.profiles = offer.profiles;
            return;
        }
        let taken = self.ledger.lanes.values().any(|lane| lane.target.id == offer.target.id);
        let name = if taken { id.as_str() } else { offer.target.id.as_str() }.to_owned();
        self.ledger.lanes.insert(id.clone(), Lane::new(name, offer));
        self.unsaved.insert(id);
    }

    /// A lane that is about to change.
    fn lane(&mut self, id: &LaneId) -> Option<&mut Lane> {
        let lane = self.ledger.lanes.get_mut(id)?;
        self.unsaved.insert(id.clone());
        Some(lane)
    }

    /// Tells the folder, the user and the crews.
    fn announce(&mut self, change: Change) -> Result<(), Error> {
        let (Change::Added(at) | Change::Amended(at)) = change else { return Ok(()) };
        let entry = &self.ledger.findings[at];
        book::export(self.store, self.dir, &entry.id)?;
        if matches!(change, Change::Added(_)) {
            let listed = findings::list(self.store, &self.ledger, slice::from_ref(entry))?;
            listed.into_iter().for_each(|finding| (self.observer)(Event::Found(finding)));
        }
        self.queue.publish(vec![entry.fault.clone()])
    }
}
