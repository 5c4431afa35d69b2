//! Triage of generated programs.

use itertools::Itertools;
use warpsmith_gen::Program;

use super::assemble::{Reduced, assemble};
use super::essence::Essence;
use super::signature::{self, Symptom};
use super::witness::{Target, sighting};
use super::{Failure, KnownFault, Triaged, repair};
use crate::reduce::program::sweep::slice;
use crate::reduce::program::{Trial, Witness, reduce, try_together};
use crate::{Attempt, Error, Finding, Lab, Verdict};

/// The most reductions that one pack is worth. A fault that is left will come again.
const REDUCTIONS: usize = 3;

/// The most wrong outputs of one pack that are looked into.
const OUTPUTS: usize = 16;

/// The most bytes of a kernel that is called a hang. A larger one may only be slow to compile.
const LARGEST_HANG: usize = 1500;

pub fn triage(
    lab: &Lab,
    program: &Program,
    failure: &Failure,
    known: &[KnownFault],
) -> Result<Vec<Triaged>, Error> {
    let mut inquiry = Inquiry {
        lab,
        failed: &failure.attempt,
        verdict: failure.verdict,
        known: known.to_vec(),
        results: Vec::new(),
    };
    let symptom = signature::of_attempt(&failure.attempt);
    let same = |fault: &&KnownFault| {
        symptom.as_ref().is_some_and(|symptom| symptom.detail == fault.signature.detail)
    };
    let duplicate = inquiry.relevant().into_iter().find(same).map(|fault| fault.signature.id());
    match (failure.verdict, duplicate) {
        (_, Some(id)) => inquiry.results.push(Triaged::Duplicate(id)),
        (Verdict::WrongValue, _) => inquiry.wrong_values(program)?,
        (verdict, _) if verdict.blames() => inquiry.investigate([program.clone()])?,
        _ => inquiry.results.push(Triaged::Suspect(format!(
            "{} reports: {}",
            failure.attempt.target,
            failure.attempt.undefined.join("; ")
        ))),
    }
    Ok(inquiry.results)
}

struct Inquiry<'a> {
    lab: &'a Lab,
    failed: &'a Attempt,
    verdict: Verdict,
    /// Grows as faults are found.
    known: Vec<KnownFault>,
    results: Vec<Triaged>,
}

impl Inquiry<'_> {
    fn relevant(&self) -> Vec<&KnownFault> {
        self.known.iter().filter(|fault| fault.lies_on(&self.failed.route, self.verdict)).collect()
    }

    /// Each wrong output may be a fault of its own. The smallest go first: they are the quickest to
    /// reduce, and the likeliest to explain the others.
    fn wrong_values(&mut self, pack: &Program) -> Result<(), Error> {
        let wrong = sighting(&pack.lower(), self.failed);
        let slices = wrong.iter().take(4 * OUTPUTS).map(|wrong| slice(pack, wrong.output));
        let mut open = slices.sorted_by_key(|slice| slice.variables.len()).take(OUTPUTS).collect_vec();
        for round in 0..REDUCTIONS {
            open = self.unexplained(open)?;
            let Some(first) = (!open.is_empty()).then(|| open.remove(0)) else { break };
            // The outputs of one large body mostly go wrong together.
            let is_large = first.variables.len() > 12;
            // A fault may need its neighbours, or several bodies.
            let whole = (round == 0 && self.results.is_empty()).then(|| pack.clone());
            self.investigate([first].into_iter().chain(whole))?;
            if is_large {
                break;
            }
        }
        Ok(())
    }

    /// Repairs the known faults in each slice, and keeps those that still fail or have none.
    fn unexplained(&mut self, slices: Vec<Program>) -> Result<Vec<Program>, Error> {
        let (mut open, mut repairs, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for slice in slices {
            match repair::repaired(&slice, &self.relevant()) {
                // With no operation left, there is nothing to try.
                Some((rest, id))
                    if !rest
                        .constructs()
                        .iter()
                        .any(|construct| ["op", "stmt"].contains(&construct.kind())) =>
                {
                    self.results.push(Triaged::Duplicate(id))
                }
                Some((rest, id)) => {
                    repairs.push(rest);
                    ids.push(id);
                }
                None => open.push(slice),
            }
        }
        if !repairs.is_empty() {
            let trials = try_together(&repairs, &mut Target::new(self.lab, self.failed, self.verdict))?;
            for ((rest, id), trial) in repairs.into_iter().zip(ids).zip(trials.unwrap_or_default()) {
                if trial == Trial::Wrong {
                    open.push(rest)
                } else {
                    self.results.push(Triaged::Duplicate(id))
                }
            }
        }
        Ok(open)
    }

    /// Reduces the first of the programs that fails again.
    fn investigate(&mut self, programs: impl IntoIterator<Item = Program>) -> Result<(), Error> {
        let mut target = Target::new(self.lab, self.failed, self.verdict);
        for program in programs {
            let Ok(lowered) = program.try_lower() else { continue };
            if let Some(sighting) =
                target.shows(&lowered)?.filter(|wrong| !wrong.is_empty() || !target.compares_values())
            {
                let reduced = reduce(program, sighting, &mut target)?;
                return self.conclude(&reduced, target.route);
            }
        }
        self.results.push(Triaged::Unconfirmed);
        Ok(())
    }

    fn conclude(&mut self, program: &Program, route: crate::Route) -> Result<(), Error> {
        let lowered = program.lower();
        let (essence, mut spoken) = (Essence::of(program, &lowered), None);
        if signature::of_attempt(self.failed).is_some() {
            // The reduced case's own words, since a message names what it is about.
            spoken = signature::of_attempt(&self.lab.attempt(&route, &lowered.case)?)
                .or(signature::of_attempt(self.failed));
        }
        let is_same = |fault: &&KnownFault| match &spoken {
            None => essence.resembles(&fault.signature.detail),
            Some(said) => {
                said.detail == fault.signature.detail
                    || (self.verdict == Verdict::RejectsValid
                        && fault.avoid.iter().any(|construct| essence.needs(construct)))
            }
        };
        if let Some(fault) = self.relevant().into_iter().find(is_same) {
            self.results.push(Triaged::Duplicate(fault.signature.id()));
            return Ok(());
        }
        if self.verdict == Verdict::Hang && lowered.case.source.len() > LARGEST_HANG {
            self.results.push(Triaged::Unconfirmed);
            return Ok(());
        }
        let subject = essence.subject();
        let symptom = match (spoken, self.verdict) {
            (Some(Symptom { detail, summary }), _) => {
                Symptom { detail, summary: format!("{subject}: {summary}") }
            }
            (None, Verdict::WrongValue) => {
                Symptom { detail: essence.detail(), summary: format!("{subject} gives a wrong value") }
            }
            (None, Verdict::Hang) => {
                Symptom { detail: essence.detail(), summary: format!("{subject} never finishes") }
            }
            (None, _) => {
                let what = if self.failed.outcome.died_running() { "kernel" } else { "compiler" };
                Symptom { detail: essence.detail(), summary: format!("{subject} crashes the {what}") }
            }
        };
        let reduced = Reduced {
            case: lowered.case,
            route,
            verdict: self.verdict,
            symptom,
            program: serde_json::to_value(program).ok(),
            avoid: essence.avoid(self.verdict).into_iter().collect(),
            clauses: essence.clauses.clone(),
            caveats: essence.caveats.clone(),
        };
        let triaged = assemble(self.lab, reduced.clone())?;
        let routes = if let Triaged::Found(finding) = &triaged {
            self.also_wrong(finding, &essence)
        } else {
            Vec::new()
        };
        self.record(triaged);
        for route in routes {
            let triaged = assemble(self.lab, Reduced { route, ..reduced.clone() })?;
            self.record(triaged);
        }
        Ok(())
    }

    /// Other vendors' drivers that get the same operation wrong, each of which wants its own report.
    fn also_wrong(&self, finding: &Finding, essence: &Essence) -> Vec<crate::Route> {
        let is_new = |attempt: &Attempt| {
            attempt.target.lineage() != finding.signature.family
                && attempt.route.front_end().is_none()
                && !self.known.iter().any(|fault| {
                    fault.lies_on(&attempt.route, self.verdict) && essence.resembles(&fault.signature.detail)
                })
        };
        let wrong = finding.others.iter().filter(|(attempt, verdict)| {
            *verdict == Verdict::WrongValue
                && self.verdict == *verdict
                && essence.is_single()
                && is_new(attempt)
        });
        wrong
            .unique_by(|(attempt, _)| attempt.target.family())
            .map(|(attempt, _)| attempt.route.clone())
            .collect()
    }

    fn record(&mut self, triaged: Triaged) {
        if let Triaged::Found(finding) = &triaged {
            self.known.push(KnownFault::from(&**finding));
        }
        self.results.push(triaged);
    }
}
