//! shaderc and the validator in the caller's own process, where a fuzzer sees their coverage. This is
//! the one place where a compiler runs outside a worker: if it crashes, so does the caller.

use warpsmith_gen::case::Optimisation;
use warpsmith_gen::{Capabilities, Case, Language};
use warpsmith_targets::kinds::front_end::{self, FrontEnd, Which};
use warpsmith_targets::kinds::validator;
use warpsmith_targets::target::{Job, Target};

use crate::{Attempt, Error, Outcome, Route, TargetId};

pub struct InProcess {
    front_end: FrontEnd,
    id: TargetId,
}

impl InProcess {
    pub fn new() -> Result<InProcess, Error> {
        let opened = FrontEnd::open(&Which::Shaderc, Some(Capabilities::typical(Language::Glsl)));
        let front_end =
            opened.map_err(|reason| Error::Unusable { target: TargetId::new("shaderc"), reason })?;
        Ok(InProcess { id: TargetId::new(front_end.describe().id), front_end })
    }

    pub fn route(&self, optimisation: Optimisation) -> Route {
        Route::Glsl { front_end: self.id.clone(), optimisation, driver: None }
    }

    /// Compiles and validates, and does as little else as it can: the log is not read for diagnostics.
    pub fn attempt(&self, case: &Case, optimisation: Optimisation) -> Result<Attempt, Error> {
        let mut job = Job { options: front_end::options_of(optimisation), ..Job::new(case.clone()) };
        job.case.launch.spirv = Some(front_end::spirv_version(case));
        let built = self.front_end.build(&job).map_err(|refusal| Error::refused(&self.id, refusal))?;
        let mut attempt = Attempt {
            spirv: built.module(),
            log: built.log,
            ..Attempt::new(self.route(optimisation), built.outcome)
        };
        if let (Outcome::Accepted, Some(module)) = (&attempt.outcome, &attempt.spirv) {
            let examined = validator::examine(case, module);
            (attempt.outcome, attempt.undefined) = (examined.outcome, examined.undefined);
        }
        Ok(attempt)
    }
}
