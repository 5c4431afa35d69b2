//! Asks Oclgrind whether a kernel is itself at fault, whichever targets are being tested.
//!
//! The kernel is built without optimisation, which would fold a read of an uninitialised variable
//! away. Oclgrind's check for such reads fails on many valid kernels, so it has workers of its
//! own, whose failures say nothing about anybody.

use std::time::Duration;

use warpsmith_gen::case::{Optimisation, Origin};
use warpsmith_gen::{Case, Language};

use super::Lab;
use super::pool::{Pool, Warmth};
use crate::target::opencl::oclgrind;
use crate::target::{Answer, Job};
use crate::worker::Limits;
use crate::{Error, Outcome, Stage, TargetId};

pub enum Audit {
    /// Races, bad accesses, divergent barriers or uninitialised values.
    Faults(Vec<String>),
    Clean {
        /// Whether uninitialised values were looked for too.
        thorough: bool,
        results: Vec<Vec<u8>>,
    },
    /// There is no Oclgrind, or it could not see the kernel through.
    Unable,
}

/// The thorough auditor and then the other, if one of `pools` is Oclgrind's.
pub(super) fn auditors(pools: &[Pool]) -> Vec<Pool> {
    let Some(pool) = pools.iter().find(|pool| pool.spec().kind.is_oclgrind()) else { return Vec::new() };
    let plain = pool.spec().clone().with_env("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable");
    let thorough = plain.clone().with_env("OCLGRIND_UNINITIALIZED", "1");
    [thorough, plain].map(|spec| Pool::new(spec, None, None, &[])).into()
}

impl Lab {
    /// Simulates an OpenCL case, allowing each stage `deadline` of CPU time, and says how much it took.
    pub(crate) fn audit(&self, case: &Case, deadline: Duration) -> Result<(Audit, Duration), Error> {
        let mut cpu = Duration::ZERO;
        if case.language != Language::OpenCl || !case.launch.can_run() {
            return Ok((Audit::Unable, cpu));
        }
        let (spirv, slots) = Default::default();
        let case = Case { origin: Origin::User, ..case.clone() };
        let job = Job { case, run: true, optimisation: Optimisation::None, spirv, slots };
        let first = usize::from(oclgrind::loses_track_of(&job.case.source));
        for (at, pool) in self.auditors.iter().enumerate().skip(first) {
            let answer = self.simulate(pool, &job, deadline, &mut cpu)?;
            match answer.outcome {
                _ if !answer.undefined.is_empty() => return Ok((Audit::Faults(answer.undefined), cpu)),
                Outcome::Ran(results) => return Ok((Audit::Clean { thorough: at == 0, results }, cpu)),
                Outcome::Crashed { .. } => {}
                _ => break,
            }
        }
        Ok((Audit::Unable, cpu))
    }

    fn simulate(
        &self,
        pool: &Pool,
        job: &Job,
        deadline: Duration,
        cpu: &mut Duration,
    ) -> Result<Answer, Error> {
        let limits = Limits { deadlines: self.options.deadlines.at_most(deadline), ..self.options.limits() };
        let (mut worker, _) = pool.take(&TargetId::new(oclgrind::FAMILY), Warmth::Warm, &self.options)?;
        let done = worker.attempt(0, job, Stage::Build, &limits)?;
        pool.charge(&done.spent);
        *cpu += done.spent.iter().map(|stage| stage.cpu).sum::<Duration>();
        let mut answer = done.answer.unwrap_or_else(|_| Answer::unsupported("the launch does not fit"));
        oclgrind::interpret(&mut answer, &done.printed);
        if !matches!(answer.outcome, Outcome::Crashed { .. }) && !oclgrind::is_exhausted(&done.printed) {
            pool.give_back(worker, &self.options);
        }
        Ok(answer)
    }
}
