//! A target as a runner sees it: the routes that end at it, and how it has behaved.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use arbitrary::Unstructured;
use warpsmith_gen::case::Optimisation;
use warpsmith_gen::{Capabilities, Profile};
use warpsmith_oracle::{Lab, Route, TargetInfo};

use super::health::Health;
use super::speed::Speed;
use crate::job::{Offer, TargetKey};
use crate::threads::lock;

/// The front end that costs least and knows most. Half of a Vulkan driver's cases go through it.
const MAIN_FRONT_END: &str = "shaderc";

pub(crate) struct LocalTarget {
    pub key: TargetKey,
    pub info: TargetInfo,
    /// At least one.
    routes: Vec<(Route, Capabilities)>,
    pub(super) health: Mutex<Health>,
    pub(super) speed: Mutex<Speed>,
    /// Time on its own mutants, less a multiple of the time spent showing them to other targets.
    pub(super) comparison_credit: Mutex<f64>,
}

impl LocalTarget {
    /// One for each target that `prefixes` name, or for all if there are none. A front end that is
    /// in the lab only to feed a driver gets none.
    pub fn all(lab: &Lab, prefixes: &[String]) -> Vec<LocalTarget> {
        let named = |target: &&TargetInfo| {
            prefixes.is_empty() || prefixes.iter().any(|prefix| target.id.as_str().starts_with(prefix))
        };
        let locals = lab.targets().iter().filter(named).map(|target| LocalTarget::new(lab, target));
        locals.filter(|local| !local.routes.is_empty()).collect()
    }

    fn new(lab: &Lab, target: &TargetInfo) -> LocalTarget {
        let mut routes = lab.routes(target.api.language());
        for route in &mut routes {
            if let Route::Glsl { front_end, driver, .. } = route
                && *front_end == target.id
            {
                *driver = None;
            }
        }
        routes.retain(|route| *route.last() == target.id);
        routes.sort();
        routes.dedup();
        LocalTarget {
            key: TargetKey::of(target),
            info: target.clone(),
            routes: routes.into_iter().map(|route| (route.clone(), lab.capabilities(&route))).collect(),
            health: Mutex::default(),
            speed: Mutex::default(),
            comparison_credit: Mutex::default(),
        }
    }

    pub fn offer(&self) -> Offer {
        let profiles =
            Profile::ALL.into_iter().filter(|&profile| self.suited(Some(profile)).next().is_some());
        Offer { target: self.info.clone(), profiles: profiles.collect() }
    }

    pub fn is_ready(&self) -> bool {
        !lock(&self.health).is_resting(Instant::now())
    }

    /// Picks one route for one case, in place of the product of front ends and levels.
    pub fn sample_route(
        &self,
        profile: Option<Profile>,
        dice: &mut Unstructured,
    ) -> Option<&(Route, Capabilities)> {
        let (main, others): (Vec<_>, Vec<_>) = self.suited(profile).partition(|(route, _)| is_main(route));
        let prefer_main = dice.arbitrary().unwrap_or(true);
        let among = if others.is_empty() || (prefer_main && !main.is_empty()) { main } else { others };
        dice.choose(&among).ok().copied()
    }

    /// The route to this target that is most like `model`.
    pub fn route_like(&self, model: &Route) -> &Route {
        let level = |route: &Route| match route {
            Route::Glsl { optimisation, .. } => *optimisation,
            Route::OpenCl(_) => Optimisation::None,
        };
        let likeness = |route: &&Route| {
            (route.front_end() == model.front_end(), is_main(route), level(route) == level(model))
        };
        self.routes.iter().map(|(route, _)| route).rev().max_by_key(likeness).unwrap_or(self.any_route())
    }

    pub fn any_route(&self) -> &Route {
        &self.routes[0].0
    }

    pub(super) fn earn_comparison_credit(&self, time: Duration, rate: f64) {
        *lock(&self.comparison_credit) += time.as_secs_f64() * rate;
    }

    fn suited(&self, profile: Option<Profile>) -> impl Iterator<Item = &(Route, Capabilities)> {
        let language = self.info.api.language();
        self.routes
            .iter()
            .filter(move |(_, able)| profile.is_none_or(|profile| profile.suits(language, able)))
    }
}

fn is_main(route: &Route) -> bool {
    route.front_end().is_some_and(|front_end| front_end.family() == MAIN_FRONT_END)
}
