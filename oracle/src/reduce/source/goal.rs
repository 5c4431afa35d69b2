//! Decides whether a candidate still shows the fault, and what may truly be said of it if so.

use std::time::Duration;

use itertools::Itertools;
use warpsmith_gen::case::{Demand, Origin};
use warpsmith_gen::syntax::{Directive, Tree};
use warpsmith_gen::{Case, Launch};

use super::guard::{self, Guard};
use super::messages::{errors, gist};
use super::probe::Probe;
use super::values::{self, Pins, Results};
use super::witness::{self, Duty, Witness};
use super::{Objection, Step};
use crate::finding::Symptom;
use crate::judge::{first_difference, judge_one};
use crate::{Attempt, Error, Lab, Outcome, Verdict};

pub struct Goal<'a> {
    lab: &'a Lab,
    pub verdict: Verdict,
    pub symptom: Symptom,
    culprit: Probe,
    /// How many errors the culprit gave at first. A candidate with more has faults of its own.
    errors: usize,
    /// The first of them with its names, which tie it to one place in the kernel.
    first_error: Option<String>,
    /// Whether the fault showed only once the kernel was launched.
    at_run_time: bool,
    pub witnesses: Vec<Witness>,
    pub guard: Option<Guard>,
    pins: Option<Pins>,
    /// How often the culprit is tried before a candidate is given up.
    pub tries: u32,
}

/// How hard a candidate is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// The cheapest witnesses only.
    Quick,
    AllWitnesses,
    /// All witnesses and the culprit, in fresh workers and with their full deadlines.
    Final,
}

enum Check<'a> {
    Guard(&'a Guard),
    Witness(&'a Witness),
    Culprit,
}

/// What the checks of one candidate have given so far.
#[derive(Default)]
struct Evidence {
    failure: Option<Attempt>,
    witnessed: Vec<Attempt>,
    audited: Option<Vec<Vec<u8>>>,
}

fn results(attempt: &Attempt) -> Option<Results<'_>> {
    if let Outcome::Ran(results) = &attempt.outcome { Some(results) } else { None }
}

impl<'a> Goal<'a> {
    /// `None` if the attempt shows nothing that could be kept.
    pub fn new(lab: &'a Lab, objection: &Objection) -> Result<Option<Goal<'a>>, Error> {
        let Objection { case, verdict, failure, others } = objection;
        let Some(symptom) = Symptom::of(case, failure) else { return Ok(None) };
        guard::ensure_gpus_are_safe(lab, case, &failure.route)?;
        let is_silence = matches!(symptom, Symptom::Silence(_));
        let at_run_time = failure.was_launched() && !is_silence;
        let mut witnesses = Witness::choose(case, &symptom, at_run_time, others);
        if is_silence && witnesses.is_empty() {
            witnesses.extend(against_itself(lab, case, failure)?);
        }
        let needs_guard = at_run_time && *verdict != Verdict::Undefined;
        let guard = if needs_guard { Guard::of(lab, case)? } else { None };
        let wrong = results(failure).filter(|_| *verdict == Verdict::WrongValue);
        let pins = wrong.map(|wrong| Pins::new(&case.launch, wrong));
        let first_error = errors(failure).next().map(gist);
        let (culprit, errors) = (Probe::like(failure), errors(failure).count());
        Ok(Some(Goal {
            lab,
            verdict: *verdict,
            symptom,
            culprit,
            errors,
            first_error,
            at_run_time,
            witnesses,
            guard,
            pins,
            tries: 1,
        }))
    }

    /// Whether the verdict rests on a label or an expectation that no other target bears out.
    pub fn is_unwitnessed(&self) -> bool {
        let rests_on_claim =
            matches!(self.verdict, Verdict::WrongValue | Verdict::RejectsValid | Verdict::AcceptsInvalid);
        rests_on_claim
            && self.witnesses.is_empty()
            && !self.guard.as_ref().is_some_and(|guard| guard.is_right)
    }

    pub fn must_run(&self, case: &Case) -> bool {
        self.at_run_time && case.launch.can_run()
    }

    pub fn cpu(&self) -> Duration {
        let probes = self.witnesses.iter().map(|witness| &witness.probe).chain([&self.culprit]);
        probes
            .map(|probe| &probe.meter)
            .chain(self.guard.iter().map(|it| &it.meter))
            .map(|it| it.total())
            .sum()
    }

    pub fn check_stop(&self) -> Result<(), Error> {
        if self.lab.is_stopped() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// What can be ruled out without a compiler.
    pub fn admits(&self, before: &Case, after: &Case) -> bool {
        let is_unguarded = self.guard.is_none() && self.must_run(after) && self.verdict != Verdict::Undefined;
        (self.symptom != Symptom::Values || after.launch.can_run())
            && (!is_unguarded || guard::is_cautious(before, after))
            && (self.verdict != Verdict::RejectsValid || dialect(before) == dialect(after))
    }

    /// The cheapest check comes first, since most candidates fail several.
    pub fn test(&self, mut case: Case, strictness: Strictness) -> Result<Option<Step>, Error> {
        self.forget_origin(&mut case);
        if !guard::is_fit_for_gpus(self.lab, &case, &self.culprit.route)? {
            return Ok(None);
        }
        let mut evidence = Evidence::default();
        for check in self.checks(&case, strictness) {
            if !self.perform(check, &mut case, strictness, &mut evidence)?
                || !self.may_be_wrong(&case, &evidence)
            {
                return Ok(None);
            }
        }
        Ok(self.conclude(case, evidence))
    }

    /// Takes away what was known of the original, unless a witness will vouch for it.
    fn forget_origin(&self, case: &mut Case) {
        case.origin = Origin::User;
        if self.pins.is_none() {
            values::without_expectations(&mut case.launch);
        }
        match &mut case.launch.label {
            Some(label) if matches!(self.verdict, Verdict::RejectsValid | Verdict::AcceptsInvalid) => {
                label.line = None
            }
            label => *label = None,
        }
    }

    fn checks(&self, case: &Case, strictness: Strictness) -> Vec<Check<'_>> {
        let quick = if self.symptom == Symptom::Values { 2 } else { 1 };
        let witnesses =
            self.witnesses.iter().take(if strictness == Strictness::Quick { quick } else { usize::MAX });
        let guard = self.guard.iter().filter(|_| self.must_run(case));
        let costed = (guard.map(|guard| (guard.meter.typical(), Check::Guard(guard))))
            .chain(witnesses.map(|witness| (witness.probe.cost(), Check::Witness(witness))))
            .chain([(self.culprit.cost() * self.tries, Check::Culprit)]);
        costed.sorted_by_key(|(cost, _)| *cost).map(|(_, check)| check).collect()
    }

    fn perform(
        &self,
        check: Check,
        case: &mut Case,
        strictness: Strictness,
        evidence: &mut Evidence,
    ) -> Result<bool, Error> {
        match check {
            Check::Guard(guard) => {
                let Some(results) = guard.pass(self.lab, case)? else { return Ok(false) };
                evidence.audited = Some(results).filter(|_| guard.is_right);
            }
            Check::Witness(witness) => {
                let must_run = self.must_run(case);
                let (probe, view) = (&witness.probe, witness.view(case, must_run));
                // A warm worker's shared memory may still hold what an earlier candidate stored.
                let attempt = match strictness {
                    Strictness::Final if must_run => {
                        probe.metered(self.lab.attempt_fresh(&probe.route, &view))?
                    }
                    _ => probe.attempt(self.lab, &view)?,
                };
                let Some(attempt) = attempt.filter(|it| witness.is_satisfied(it, must_run)) else {
                    return Ok(false);
                };
                if let (Some(label), Some(message)) = (&mut case.launch.label, witness.message(&attempt)) {
                    label.line = message.line;
                }
                evidence.witnessed.push(attempt);
            }
            Check::Culprit => {
                for _ in 0..self.tries {
                    evidence.failure = self.try_culprit(case, strictness)?;
                    if evidence.failure.is_some() && self.may_be_wrong(case, evidence) {
                        return Ok(true);
                    }
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether one more try shows the fault in a case that has already been seen to have it.
    pub fn recurs(&self, case: &Case, strictness: Strictness) -> Result<bool, Error> {
        let is_wrong =
            |attempt: &Attempt| self.pins.is_none() || judge_one(case, attempt) == Verdict::WrongValue;
        Ok(self.try_culprit(case, strictness)?.as_ref().is_some_and(is_wrong))
    }

    /// One try on the culprit: the attempt, if it shows the symptom.
    fn try_culprit(&self, case: &Case, strictness: Strictness) -> Result<Option<Attempt>, Error> {
        let (lab, culprit) = (self.lab, &self.culprit);
        let attempt = match self.symptom {
            _ if strictness == Strictness::Final => {
                culprit.metered(lab.attempt_fresh(&culprit.route, case))?
            }
            Symptom::Undefined(_) => {
                culprit.metered(lab.attempt_within(&culprit.route, case, culprit.run_deadline()))?
            }
            _ => culprit.attempt(lab, case)?,
        };
        let shows = |attempt: &Attempt| {
            Symptom::of(case, attempt).as_ref() == Some(&self.symptom)
                && (!matches!(self.symptom, Symptom::Refusal { .. })
                    || errors(attempt).count() <= self.errors
                        && errors(attempt).next().map(gist) == self.first_error)
        };
        Ok(attempt.filter(shows))
    }

    /// Two witnesses, of which one checks for undefined behaviour, may say what is right.
    pub fn is_by_vote(&self, case: &Case) -> bool {
        let voters = self.guard.as_ref().map(|guard| self.witnesses.len() + usize::from(guard.is_right));
        self.pins.is_some() && voters >= Some(2) && values::is_exact(case)
    }

    fn expectations(&self, case: &Case, wrong: Option<Results>, right: &[Results]) -> Option<Launch> {
        match wrong {
            _ if !self.is_by_vote(case) => self.pins.as_ref()?.keep(&case.launch, wrong, right),
            Some(wrong) if !right.is_empty() => values::by_vote(&case.launch, wrong, right),
            _ => right.iter().all_equal().then(|| case.launch.clone()),
        }
    }

    fn agreed_launch(&self, case: &Case, evidence: &Evidence) -> Option<Launch> {
        let right =
            evidence.witnessed.iter().filter_map(results).chain(evidence.audited.as_deref()).collect_vec();
        self.expectations(case, evidence.failure.as_ref().and_then(results), &right)
    }

    /// Whether the values seen so far leave room for a wrong one.
    fn may_be_wrong(&self, case: &Case, evidence: &Evidence) -> bool {
        self.pins.is_none() || self.agreed_launch(case, evidence).is_some()
    }

    fn conclude(&self, mut case: Case, evidence: Evidence) -> Option<Step> {
        if self.pins.is_some() {
            case.launch = self.agreed_launch(&case, &evidence)?;
        }
        let (failure, witnessed) = (evidence.failure?, evidence.witnessed);
        if self.symptom == Symptom::Values && self.pins.is_none() {
            first_difference(&case, &[std::slice::from_ref(&failure), &witnessed].concat())?;
        }
        Some(Step { case, failure, witnessed })
    }
}

/// A compiler that keeps its warnings to itself may still act on them under `-Werror`.
pub fn against_itself(lab: &Lab, case: &Case, failure: &Attempt) -> Result<Option<Witness>, Error> {
    if case.launch.label.as_ref().is_none_or(|label| label.demands != Demand::MustDiagnose) {
        return Ok(None);
    }
    let duty = |message| Duty::Complain { message, under_werror: true };
    let strict = Witness::new(failure, duty(String::new())).view(case, false);
    let attempt = lab.attempt(&failure.route, &strict)?;
    Ok(witness::complaint(case, &attempt).map(|message| Witness::new(&attempt, duty(gist(message)))))
}

/// What says which language a kernel is in. Lenient witnesses would not miss it.
fn dialect(case: &Case) -> Vec<Vec<u8>> {
    let tree = Tree::of(case);
    let enables = |it: &&Directive| {
        it.active
            && (matches!(it.name(), "version" | "extension")
                || it.tokens.iter().any(|word| word.is("EXTENSION")))
    };
    let directives = tree
        .directives()
        .iter()
        .filter(enables)
        .flat_map(|it| it.tokens.iter().map(|word| word.text.to_vec()));
    let options = case
        .launch
        .options
        .split_whitespace()
        .filter(|word| word.starts_with("-cl-") || word.starts_with("--target"));
    directives.chain(options.map(Vec::from)).collect()
}
