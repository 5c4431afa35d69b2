//! Takes one case along one route: to an OpenCL target, or to a front end, the validator and a
//! Vulkan driver. It is the one place that decides what a target is given, and whether it may run it.

use warpsmith_gen::case::{Arg, Optimisation, Origin};
use warpsmith_gen::{Capabilities, Case, Feature, Launch};

use super::pool::{Pool, Warmth};
use super::{Audit, Deadlines, Lab};
use crate::outcome::Timing;
use crate::target::opencl::oclgrind;
use crate::target::{Answer, Job, Refusal, front_end};
use crate::worker::{Limits, Spent};
use crate::{Attempt, Error, Outcome, Route, Stage, TargetId, TargetInfo, diagnostic};

/// The request, the worker's case, the driver's buffers and the results each hold a copy.
const BUFFER_COPIES: u64 = 6;

pub struct Chain<'a> {
    lab: &'a Lab,
    case: &'a Case,
    warmth: Warmth,
    deadlines: Deadlines,
    /// Whether Oclgrind is to audit the kernel as well as run it.
    audits: bool,
    /// As far as the case has come.
    attempt: Attempt,
}

impl<'a> Chain<'a> {
    pub fn new(
        lab: &'a Lab,
        route: &Route,
        case: &'a Case,
        warmth: Warmth,
        deadlines: Deadlines,
    ) -> Chain<'a> {
        let attempt = Attempt::new(route.clone(), Outcome::Accepted);
        Chain { lab, case, warmth, deadlines, audits: case.origin == Origin::User, attempt }
    }

    pub fn unaudited(self) -> Chain<'a> {
        Chain { audits: false, ..self }
    }

    pub fn follow(self) -> Result<Attempt, Error> {
        self.follow_altering(&|_| {})
    }

    pub fn follow_altering(mut self, alter: &dyn Fn(&mut Vec<u32>)) -> Result<Attempt, Error> {
        if self.lab.is_stopped() {
            return Err(Error::Interrupted);
        }
        let route = self.attempt.route.clone();
        let mut job = self.job(&route);
        match &route {
            Route::OpenCl(target) => self.visit(target, Stage::Build, &mut job)?,
            Route::Glsl { front_end, driver, .. } => {
                self.visit(front_end, Stage::Build, &mut job)?;
                if self.attempt.outcome == Outcome::Accepted {
                    alter(self.attempt.spirv.get_or_insert_default());
                    self.validate(front_end, &mut job)?;
                }
                if let (Outcome::Accepted, Some(driver)) = (&self.attempt.outcome, driver) {
                    self.visit(driver, Stage::Link, &mut job)?;
                }
            }
        }
        Ok(self.attempt)
    }

    /// Takes over from an attempt that ended with a valid module, and goes on to this route's driver.
    pub fn resume(mut self, made: &Attempt) -> Result<Attempt, Error> {
        let route = self.attempt.route.clone();
        let spirv = made.spirv.clone().unwrap_or_default();
        let mut job = Job { spirv, slots: made.slots.clone(), ..self.job(&route) };
        self.attempt = Attempt { route: route.clone(), timings: Vec::new(), ..made.clone() };
        self.visit(route.last(), Stage::Link, &mut job)?;
        Ok(self.attempt)
    }

    fn job(&self, route: &Route) -> Job {
        let mut case = self.case.clone();
        let mut optimisation = Optimisation::None;
        if let Route::Glsl { optimisation: level, .. } = route {
            optimisation = *level;
            case.launch.spirv = Some(front_end::spirv_version(&case));
        }
        Job { case, run: false, optimisation, spirv: Vec::new(), slots: Vec::new() }
    }

    fn visit(&mut self, target: &TargetId, first: Stage, job: &mut Job) -> Result<(), Error> {
        let (info, pool, device) = self.lab.seat(target)?;
        self.attempt.target = target.clone();
        if let Some(reason) = self.obstacle(info, pool) {
            self.attempt.outcome = Answer::unsupported(reason).outcome;
            return Ok(());
        }
        // A hung GPU takes other people's work down with it.
        // The reference vouches for the source, and naga is known not to keep its control flow.
        let is_vouched = self.case.origin == Origin::Generated
            && self.attempt.route.front_end().is_none_or(|front_end| front_end.family() != "naga");
        let is_safe = !info.hardware || is_vouched || self.lab.options.run_on_gpu;
        job.run = info.runs && is_safe && self.case.launch.can_run();
        let answer = self.ask(target, (pool, device), self.warmth, first, job)?;
        if info.hardware && answer.outcome.died_running() {
            pool.note_loss();
        }
        self.attempt.undefined.extend(answer.undefined);
        if answer.spirv.is_some() {
            (self.attempt.spirv, self.attempt.slots) = (answer.spirv, answer.slots);
        }
        self.attempt.outcome = answer.outcome;
        if pool.spec().kind.is_oclgrind() && self.audits { self.audit() } else { Ok(()) }
    }

    /// Looks for the faults of a user's kernel that Oclgrind misses in its ordinary mode.
    fn audit(&mut self) -> Result<(), Error> {
        if matches!(self.attempt.outcome, Outcome::Ran(_) | Outcome::Crashed { .. })
            && self.attempt.undefined.is_empty()
            && let (Audit::Faults(faults), _) = self.lab.audit(self.case, self.deadlines.run)?
        {
            self.attempt.undefined = faults;
        }
        Ok(())
    }

    /// Why a target is not to be given the case at all.
    fn obstacle(&self, info: &TargetInfo, pool: &Pool) -> Option<String> {
        if info.api.language() != self.case.language {
            return Some(format!("it does not take {}", self.case.language));
        }
        if pool.rest_left().is_some() {
            return Some("the device was lost twice and is being rested".into());
        }
        let mut offered = info.capabilities.clone();
        if info.api == crate::Api::Glsl {
            // Subgroup sizes and matrix shapes are a driver's affair.
            offered.subgroup_size = self.case.launch.requires.subgroup_size;
            offered.matrix_shapes.extend(&self.case.launch.requires.matrix_shapes);
        }
        lacks(&offered, &self.case.launch).map(|lacked| format!("it lacks {lacked}"))
    }

    /// No driver is given a module that the validator has not passed.
    fn validate(&mut self, front_end: &TargetId, job: &mut Job) -> Result<(), Error> {
        job.spirv = self.attempt.spirv.clone().unwrap_or_default();
        job.slots = self.attempt.slots.clone();
        let answer = self.ask(front_end, (&self.lab.validator, 0), Warmth::Warm, Stage::Validate, job)?;
        self.attempt.undefined.extend(answer.undefined);
        self.attempt.outcome = match answer.outcome {
            outcome @ (Outcome::Accepted | Outcome::InvalidSpirv { .. } | Outcome::Unsupported { .. }) => {
                outcome
            }
            failure => Answer::unsupported(format!("the validator {} on its module", failure.name())).outcome,
        };
        Ok(())
    }

    /// Has one worker try the job, and records its log and its timings under `target`.
    fn ask(
        &mut self,
        target: &TargetId,
        (pool, device): (&Pool, usize),
        warmth: Warmth,
        first: Stage,
        job: &Job,
    ) -> Result<Answer, Error> {
        let options = &self.lab.options;
        let buffers: usize =
            job.case.launch.args.iter().filter_map(Arg::buffer).map(|it| it.bytes.len()).sum();
        let memory = options.memory_cap + BUFFER_COPIES * buffers as u64;
        let limits = Limits { deadlines: self.deadlines, memory, ..options.limits() };
        let (mut worker, starting) = pool.take(target, warmth, options)?;
        let scratch = worker.scratch();
        let done = worker.attempt(device, job, first, &limits)?;
        pool.charge(&done.spent);
        let timing = |Spent { stage, wall, cpu }| Timing { target: target.clone(), stage, wall, cpu };
        self.attempt.timings.extend(starting.into_iter().chain(done.spent).map(timing));

        let mut answer = match done.answer {
            Ok(answer) => answer,
            Err(Refusal::Broken(reason)) => return Err(Error::Unusable { target: target.clone(), reason }),
            Err(Refusal::Misfit { key, problem }) => {
                pool.give_back(worker, options);
                return Err(Error::Misfit { key, problem });
            }
        };
        if pool.spec().kind.is_oclgrind() {
            oclgrind::interpret(&mut answer, &done.printed);
        }
        if !matches!(answer.outcome, Outcome::Crashed { .. }) && !oclgrind::is_exhausted(&done.printed) {
            pool.give_back(worker, options);
        }
        self.record(&answer, &done.printed, &scratch);
        Ok(answer)
    }

    /// What a kernel prints as it runs is no diagnostic, however much it looks like one.
    fn record(&mut self, answer: &Answer, printed: &str, scratch: &str) {
        let parts = [&answer.log, printed].map(|part| part.replace(scratch, ""));
        for part in parts.iter().filter(|part| !part.trim().is_empty()) {
            self.attempt.log += part.trim_end();
            self.attempt.log.push('\n');
        }
        let mut diagnostics = diagnostic::parse(&parts[0]);
        if diagnostics.is_empty() && !matches!(answer.outcome, Outcome::Ran(_)) {
            diagnostics = diagnostic::parse(&parts[1]);
        }
        self.attempt.diagnostics.extend(diagnostics);
    }
}

fn lacks(offered: &Capabilities, launch: &Launch) -> Option<String> {
    let versions = [("-cl-std=CL2.0", Feature::OpenclC2), ("-cl-std=CL3.0", Feature::OpenclC3)];
    let asked = |option| launch.options.split_whitespace().any(|word| word == option);
    if let Some((option, _)) =
        versions.into_iter().find(|&(option, feature)| asked(option) && !offered.has(feature))
    {
        return Some(option.into());
    }
    if launch.spirv > offered.spirv && offered.spirv.is_some() {
        return Some(format!("SPIR-V {}", serde_json::json!(launch.spirv).as_str().unwrap_or_default()));
    }
    offered.lacks(&launch.requires)
}
