//! Tries a finding's reduced case on a target that has not seen it: one on another machine, or a
//! driver that has been upgraded since.

use warpsmith_gen::Config;
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::{Api, Outcome, Route, Verdict};

use super::{Done, LocalTarget, Runner, cases};
use crate::Error;
use crate::failure::{Kernel, Recipe};
use crate::job::CrossCheck;
use crate::queue::{Checked, Report};

impl Runner<'_> {
    pub(super) fn cross_check(
        &self,
        local: &LocalTarget,
        check: &CrossCheck,
        done: &mut Done,
    ) -> Result<(), Error> {
        let CrossCheck { signature, case, .. } = check;
        // A kernel that hung one device would hang the next, and teach nothing that is worth that.
        if local.info.hardware && signature.verdict == Verdict::Hang {
            return Ok(());
        }
        let route = self.route_for(local, check);
        let mut attempt = self.lab.attempt(&route, case)?;
        if judge_one(case, &attempt).blames() {
            attempt = self.lab.attempt_fresh(&route, case)?;
        }
        if matches!(attempt.outcome, Outcome::Unsupported { .. }) {
            return Ok(());
        }
        let verdict = judge_one(case, &attempt);
        let another_version = local.info.id.family() == signature.family;
        let same_fault = verdict == signature.verdict
            && (attempt.target == local.info.id || verdict == Verdict::WrongValue);
        let culprit = (another_version && same_fault).then(|| local.info.id.clone());
        if verdict.blames() && culprit.is_none() && !(local.info.hardware && attempt.outcome.died_running()) {
            let config = Config::new(case.language, local.info.capabilities.clone());
            let recipe =
                Recipe { seed: 0, kernel: Kernel::Whole(Box::new(case.clone())), route: route.clone() };
            self.note_failure(cases::make(config, recipe, &[]), attempt.clone(), verdict, false, done);
        }
        let on_route = route.front_end().into_iter().chain([route.last()]);
        let targets = on_route.filter_map(|id| self.lab.info(id)).cloned().collect();
        self.queue.post(Report::Checked(Box::new(Checked {
            finding: signature.id(),
            attempt,
            verdict,
            targets,
            culprit,
        })))
    }

    /// The failing route with this target in its place. A front end keeps the driver, if
    /// that is here, or a wrong value could not show.
    fn route_for(&self, local: &LocalTarget, check: &CrossCheck) -> Route {
        let mut route = local.route_like(&check.route).clone();
        if let (Api::Glsl, Route::Glsl { driver, .. }, Route::Glsl { driver: Some(original), .. }) =
            (local.info.api, &mut route, &check.route)
        {
            *driver = self
                .lab
                .info(original)
                .filter(|original| !original.hardware)
                .map(|original| original.id.clone());
        }
        route
    }
}
