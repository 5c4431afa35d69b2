//! The lab: the targets of this machine, each with its pool of workers.

mod audit;
mod chain;
mod options;
mod pool;
mod select;

use std::sync::atomic::Ordering;
use std::time::Duration;

use itertools::{Itertools, iproduct};
use warpsmith_gen::case::{Optimisation, Origin};
use warpsmith_gen::{Capabilities, Case, Language};

pub(crate) use self::audit::Audit;
use self::chain::Chain;
pub use self::options::{Deadlines, LabOptions};
pub(crate) use self::pool::Pool;
use self::pool::Warmth;
use crate::discover::{self, Missing, Seat};
use crate::target::{Kind, Spec};
use crate::{Api, Attempt, Error, Route, TargetId, TargetInfo};

/// Any number of threads may try cases at once. Dropping the lab ends its workers.
pub struct Lab {
    options: LabOptions,
    targets: Vec<TargetInfo>,
    /// One for each of `targets`.
    seats: Vec<Seat>,
    pools: Vec<Pool>,
    validator: Pool,
    auditors: Vec<Pool>,
    missing: Vec<Missing>,
}

impl Lab {
    /// Finds the targets, and keeps those that the options name. It is an error if none is left.
    pub fn open(options: LabOptions) -> Result<Lab, Error> {
        let lab = Lab::survey(options)?;
        if lab.targets.is_empty() { Err(Error::NoDriver) } else { Ok(lab) }
    }

    /// Like [`Lab::open`], for those who want to know what is missing even if everything is.
    pub fn survey(options: LabOptions) -> Result<Lab, Error> {
        let discover::Found { mut targets, pools, missing } = discover::all(&options)?;
        let chosen =
            select::by_prefix(&targets.iter().map(|(info, _)| info).collect_vec(), &options.targets)?;
        targets.retain(|(info, _)| chosen.contains(&info.id));
        let (targets, seats): (Vec<_>, Vec<Seat>) = targets.into_iter().unzip();
        let unused = pools.iter().enumerate().filter(|(at, _)| seats.iter().all(|seat| seat.pool != *at));
        unused.for_each(|(_, pool)| pool.empty());
        let validator = Pool::new(Spec::new(Kind::Validator), None, None, &[]);
        let auditors = audit::auditors(&pools);
        Ok(Lab { options, targets, seats, pools, validator, auditors, missing })
    }

    pub fn options(&self) -> &LabOptions {
        &self.options
    }

    /// OpenCL targets, then front ends, then Vulkan drivers, each in order of id.
    pub fn targets(&self) -> &[TargetInfo] {
        &self.targets
    }

    pub fn info(&self, id: &TargetId) -> Option<&TargetInfo> {
        self.targets.iter().find(|info| info.id == *id)
    }

    pub fn is_hardware(&self, id: &TargetId) -> bool {
        self.info(id).is_some_and(|info| info.hardware)
    }

    /// How much longer a target is given no case, after its driver has lost a GPU twice.
    pub fn rest_left(&self, id: &TargetId) -> Option<Duration> {
        self.seat(id).ok()?.1.rest_left()
    }

    /// The known drivers that are not here, and those that are here and cannot be used.
    pub fn missing(&self) -> &[Missing] {
        &self.missing
    }

    /// Every way through the targets. For GLSL that is each front end at each level of
    /// optimisation that it has, before each driver, or alone if there is no driver.
    pub fn routes(&self, language: Language) -> Vec<Route> {
        let of = |api| self.targets.iter().filter(move |info| info.api == api).map(|info| info.id.clone());
        if language == Language::OpenCl {
            return of(Api::OpenCl).map(Route::OpenCl).collect();
        }
        let drivers = of(Api::Vulkan).map(Some).pad_using(1, |_| None).collect_vec();
        let levelled =
            of(Api::Glsl).flat_map(|id| self.levels(&id).iter().map(move |&level| (id.clone(), level)));
        iproduct!(levelled, drivers)
            .map(|((front_end, optimisation), driver)| Route::Glsl { front_end, optimisation, driver })
            .collect()
    }

    /// The levels of optimisation that a front end has.
    pub fn levels(&self, front_end: &TargetId) -> &[Optimisation] {
        self.seat(front_end).map_or(&[], |(_, pool, _)| pool.spec().kind.levels())
    }

    /// What a case may ask for on a route. A target that is not here offers no feature.
    pub fn capabilities(&self, route: &Route) -> Capabilities {
        let of = |id| match self.info(id) {
            Some(info) => info.capabilities.clone(),
            None => Capabilities { features: [].into(), ..Capabilities::typical(Language::OpenCl) },
        };
        match route {
            Route::Glsl { front_end, driver: Some(driver), .. } => of(driver).behind(&of(front_end)),
            _ => of(route.last()),
        }
    }

    /// Tries a case on a warm worker. A crash or a hang is an outcome, and not an error.
    pub fn attempt(&self, route: &Route, case: &Case) -> Result<Attempt, Error> {
        Chain::new(self, route, case, Warmth::Warm, self.options.deadlines).follow()
    }

    /// Tries a case in a worker that has run nothing else, and which then joins the warm ones.
    pub fn attempt_fresh(&self, route: &Route, case: &Case) -> Result<Attempt, Error> {
        Chain::new(self, route, case, Warmth::Fresh, self.options.deadlines).follow()
    }

    /// Tries a case on a warm worker, allowing each stage at most `deadline` of CPU time.
    pub fn attempt_within(&self, route: &Route, case: &Case, deadline: Duration) -> Result<Attempt, Error> {
        Chain::new(self, route, case, Warmth::Warm, self.options.deadlines.at_most(deadline)).follow()
    }

    /// Tries a shader with its module altered between the front end and the validator, to show what a
    /// fault there would look like. A hardware GPU takes the case for a user's.
    pub fn attempt_altered(
        &self,
        route: &Route,
        case: &Case,
        alter: &dyn Fn(&mut Vec<u32>),
    ) -> Result<Attempt, Error> {
        let case = Case { origin: Origin::User, ..case.clone() };
        Chain::new(self, route, &case, Warmth::Warm, self.options.deadlines).follow_altering(alter)
    }

    /// Finishes a route whose front end has already `made` a module that passed the validator.
    pub(crate) fn attempt_behind(
        &self,
        made: &Attempt,
        route: &Route,
        case: &Case,
    ) -> Result<Attempt, Error> {
        Chain::new(self, route, case, Warmth::Warm, self.options.deadlines).resume(made)
    }

    /// For the reducer, which audits a kernel itself when it needs to.
    pub(crate) fn attempt_unaudited(
        &self,
        route: &Route,
        case: &Case,
        deadlines: Deadlines,
    ) -> Result<Attempt, Error> {
        Chain::new(self, route, case, Warmth::Warm, deadlines).unaudited().follow()
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.options.stop.load(Ordering::Relaxed)
    }

    /// The CPU time of all workers so far, their starts and their children included.
    pub fn driver_cpu(&self) -> Duration {
        self.pools.iter().chain([&self.validator]).chain(&self.auditors).map(Pool::cpu).sum()
    }

    /// A target, its pool, and its place among the devices of that pool's workers.
    fn seat(&self, id: &TargetId) -> Result<(&TargetInfo, &Pool, usize), Error> {
        let found = self.targets.iter().zip(&self.seats).find(|(info, _)| info.id == *id);
        let (info, seat) = found.ok_or_else(|| select::unknown(id.as_str(), &self.targets))?;
        Ok((info, &self.pools[seat.pool], seat.device))
    }
}
