//! What becomes of a failure. A recorded fault is counted and passed over; a new one ends the run, or
//! in keep-going mode is recorded.

use std::collections::HashMap;
use std::fs::{self, File};

use warpsmith_oracle::finding::Symptom;
use warpsmith_oracle::triage::{Failure, KnownFault, Triaged, triage};
use warpsmith_oracle::{Finding, FindingId, Lab, Verdict, file};
use warpsmith_reports::{known, repro};

use crate::settings;

pub struct Ledger {
    known: Vec<KnownFault>,
    hits: HashMap<FindingId, u64>,
    /// The faults that symptoms have turned out to be, which spares triage when they recur.
    by_symptom: HashMap<String, FindingId>,
}

impl Ledger {
    pub fn open() -> anyhow::Result<Ledger> {
        let known = known::faults(&settings::findings())?;
        eprintln!("warpsmith: {} faults are recorded in {}", known.len(), settings::findings().display());
        Ok(Ledger { known, hits: HashMap::new(), by_symptom: HashMap::new() })
    }

    /// Whether a crash or hang of this family of compilers is recorded.
    pub fn knows_a_fatal_fault_of(&self, family: &str) -> bool {
        let mut signatures = self.known.iter().map(|fault| &fault.signature);
        signatures.any(|it| it.family == family && matches!(it.verdict, Verdict::Crash | Verdict::Hang))
    }

    /// # Panics
    /// At a new fault, unless in keep-going mode. That is how libFuzzer comes to write an artifact.
    pub fn handle(&mut self, lab: &Lab, failure: Failure, input: &[u8]) -> anyhow::Result<()> {
        let (symptom, route) = (symptom(&failure), failure.attempt.route.clone());
        if let Some(id) = symptom.as_ref().and_then(|symptom| self.by_symptom.get(symptom)) {
            self.count(id.clone());
            return Ok(());
        }
        for triaged in triage(lab, failure, &self.known)? {
            let id = match triaged {
                Triaged::Duplicate(id) => id,
                Triaged::Found(finding) => self.admit(&finding, input)?,
                Triaged::Unconfirmed => continue,
                Triaged::Suspect(doubt) => {
                    eprintln!("warpsmith: passed over on {route}, since the lab doubts itself: {doubt}");
                    continue;
                }
            };
            self.by_symptom.extend(symptom.clone().map(|symptom| (symptom, id.clone())));
            self.count(id);
        }
        Ok(())
    }

    fn admit(&mut self, finding: &Finding, input: &[u8]) -> anyhow::Result<FindingId> {
        // Under -fork or -jobs, another process may have recorded it since, or be doing so.
        fs::create_dir_all(settings::findings())?;
        let lock = File::open(settings::findings())?;
        lock.lock()?;
        for recorded in known::faults(&settings::findings())? {
            if self.known.iter().all(|fault| fault.signature != recorded.signature) {
                self.known.push(recorded);
            }
        }
        match self.known.iter_mut().find(|fault| fault.signature == finding.signature) {
            Some(fault) => fault.culprits.extend(finding.culprits.clone()),
            None => {
                let (verdict, title) = (finding.verdict(), finding.title());
                assert!(
                    settings::keep_going(),
                    "new fault ({verdict}) {title}\n\n{}\n\
                     `warpsmith import TARGET ARTIFACT --out {}` writes its repro folder, and later runs pass over it",
                    finding.case.source,
                    settings::findings().join(finding.id().as_str()).display(),
                );
                let folder = settings::findings().join(finding.id().as_str());
                repro::write(finding, &folder)?;
                file::replace(&folder.join("fuzz-input"), input)?;
                eprintln!("warpsmith: recorded {} ({verdict}) {title}", folder.display());
                self.known.push(KnownFault::from(finding));
            }
        }
        Ok(finding.id())
    }

    fn count(&mut self, id: FindingId) {
        let hits = self.hits.entry(id.clone()).or_default();
        *hits += 1;
        if hits.is_power_of_two() {
            eprintln!("warpsmith: passed over the recorded fault {id}, hit {hits}");
        }
    }
}

/// What tells a failure's fault without reducing it. A wrong value or a hang has nothing of the kind.
fn symptom(Failure { case, attempt, verdict, .. }: &Failure) -> Option<String> {
    Some(format!("{} {verdict} {}", attempt.target, Symptom::of(case, attempt)?.words()?))
}
