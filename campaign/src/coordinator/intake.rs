//! What the coordinator does with each kind of report.

use std::slice;
use std::time::Duration;

use warpsmith_oracle::Finding;
use warpsmith_reports::repro;

use super::Coordinator;
use super::save_findings::{self, Change};
use crate::incident::{Incident, IncidentKind};
use crate::job::{JobId, Offer, TargetKey};
use crate::plan::TargetState;
use crate::progress::Event;
use crate::queue::Report;
use crate::{Error, findings, folder, repro_folders};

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
            Report::Joined(offers) => {
                offers.into_iter().try_for_each(|offer| self.add_target(offer))?;
                self.weigh_targets();
            }
            Report::Worked { target: key, job, tally, failures, usage } => {
                self.records.totals.usage += usage;
                self.triage_budget.note_usage(usage);
                if let Some(work) = self.target(&key).and_then(|target| target.complete(job, *tally)) {
                    self.backlog.apply(&key, self.records.targets[&key].info.id.family(), &work, failures);
                }
            }
            Report::Found { target, profile, finding } => {
                let change = save_findings::add(self.store, &mut self.records, *finding)?;
                if matches!(change, Change::Added(_)) {
                    self.triage_budget.note_finding();
                    if let (Some(target), Some(profile)) = (self.target(&target), profile) {
                        target.budget.note_finding(profile);
                    }
                }
                self.announce(change)?;
            }
            Report::Checked(checked) => {
                let change = save_findings::add_check(self.store, &mut self.records, *checked)?;
                self.announce(change)?;
            }
            Report::KeptCase(kept_case) => self.records.totals.kept_cases.keep(self.dir, &kept_case)?,
            Report::SetAside { target, job, reason } => self.set_aside(&target, job, reason)?,
            Report::Incident { target, incident, unconfirmed } => {
                self.add_incident(&target, *incident, unconfirmed.as_deref())?;
            }
        }
        Ok(())
    }

    fn set_aside(&mut self, key: &TargetKey, job: JobId, reason: String) -> Result<(), Error> {
        let Some(target) = self.target(key) else { return Ok(()) };
        if !target.set_aside(job) {
            return Ok(());
        }
        let host = target.info.host.clone();
        self.add_incident(key, Incident::new(IncidentKind::SetAside, &host, Duration::ZERO, reason), None)
    }

    fn add_incident(
        &mut self,
        key: &TargetKey,
        incident: Incident,
        unconfirmed: Option<&Finding>,
    ) -> Result<(), Error> {
        let target = self.records.targets.get(key).map_or(key.as_str(), |target| &target.name).to_owned();
        let folder = unconfirmed.map(|finding| (folder::unconfirmed_folder(&finding.id()), finding));
        let incident = Incident {
            target,
            kernel: folder
                .as_ref()
                .map(|(folder, finding)| folder.join(repro::source_name(finding.case.language))),
            report: folder.as_ref().map(|(folder, _)| folder.join("report.md")),
            ..incident
        };
        let is_new = self.store.put_incident(&incident, unconfirmed)?;
        if let Some((folder, finding)) = &folder {
            repro::write(finding, &self.dir.join(folder))?;
        }
        if !is_new {
            return Ok(());
        }
        let Incident { kind, target, reason, length, report, .. } = incident;
        if let (IncidentKind::Rest, Some(state)) = (kind, self.target(key)) {
            state.rests += 1;
            state.last_rest = Some(reason.clone());
        }
        (self.observer)(match kind {
            IncidentKind::Rest => Event::Rested { target, reason, length },
            IncidentKind::Loss => {
                Event::DeviceLost { target, reason, report: report.map(|it| self.dir.join(it)) }
            }
            IncidentKind::SetAside => Event::Notice(format!("a job for {target} was set aside: {reason}")),
        });
        Ok(())
    }

    /// The first offer of a run decides the sweep, since other machines may have other compilers for it.
    fn add_target(&mut self, offer: Offer) -> Result<(), Error> {
        let id = TargetKey::of(&offer.target);
        let is_first = self.joined.insert(id.clone());
        if let Some(target) = self.target(&id) {
            target.hosts.insert(offer.target.host);
            (target.profiles, target.languages) = (offer.profiles, offer.languages);
            let outdated = if is_first { target.renew_sweep(offer.sweep) } else { Vec::new() };
            return if outdated.is_empty() { Ok(()) } else { self.queue.withdraw(&outdated) };
        }
        let taken = self.records.targets.values().any(|target| target.info.id == offer.target.id);
        let name = if taken { id.as_str() } else { offer.target.id.as_str() }.to_owned();
        self.records.targets.insert(id.clone(), TargetState::new(name, offer));
        self.unsaved.insert(id);
        Ok(())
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
        repro_folders::write(self.store, self.dir, &entry.id)?;
        if matches!(change, Change::Added(_)) {
            let listed = findings::list(self.store, &self.records, slice::from_ref(entry))?;
            listed.into_iter().for_each(|finding| (self.observer)(Event::Found(finding)));
        }
        self.planner.note_findings_changed();
        self.queue.publish(entry.faults().collect())
    }
}
