//! A target as a runner sees it: the routes that end at it, and how it has behaved.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use arbitrary::Unstructured;
use warpsmith_gen::case::Optimisation;
use warpsmith_gen::{Capabilities, Language, Profile};
use warpsmith_oracle::{Lab, Route, TargetInfo};

use super::health::Health;
use super::speed::Speed;
use crate::job::{Offer, TargetKey};
use crate::threads::lock;

/// The front end that costs least and knows most. Half of a Vulkan driver's cases go through it.
const MAIN_FRONT_END: &str = "shaderc";

/// A route, with what a kernel for it must keep to.
pub(super) struct SourceRoute {
    pub route: Route,
    pub language: Language,
    pub capabilities: Capabilities,
}

pub(crate) struct LocalTarget {
    pub key: TargetKey,
    pub info: TargetInfo,
    /// At least one.
    routes: Vec<SourceRoute>,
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
            routes: routes
                .into_iter()
                .map(|route| SourceRoute {
                    capabilities: lab.capabilities(&route),
                    language: target.api.language(),
                    route,
                })
                .collect(),
            health: Mutex::default(),
            speed: Mutex::default(),
            comparison_credit: Mutex::default(),
        }
    }

    pub fn offer(&self) -> Offer {
        let profiles =
            Profile::ALL.into_iter().filter(|&profile| self.suited(Some(profile)).next().is_some());
        Offer::new(self.info.clone(), profiles.collect())
    }

    pub fn is_ready(&self) -> bool {
        !lock(&self.health).is_resting(Instant::now())
    }

    /// Picks one route for one case, in place of the product of front ends and levels.
    pub(super) fn sample_route(
        &self,
        profile: Option<Profile>,
        dice: &mut Unstructured,
    ) -> Option<&SourceRoute> {
        let (main, others): (Vec<_>, Vec<_>) = self.suited(profile).partition(|it| is_main(&it.route));
        let prefer_main = dice.arbitrary().unwrap_or(true);
        let among = if others.is_empty() || (prefer_main && !main.is_empty()) { main } else { others };
        dice.choose(&among).ok().copied()
    }

    /// The route to this target that is most like `model`.
    pub fn route_like(&self, model: &Route) -> &Route {
        let level = |route: &Route| match route {
            Route::Glsl { optimisation, .. } => *optimisation,
            _ => Optimisation::None,
        };
        let likeness = |route: &&Route| {
            (route.front_end() == model.front_end(), is_main(route), level(route) == level(model))
        };
        self.routes.iter().map(|it| &it.route).rev().max_by_key(likeness).unwrap_or(self.any_route())
    }

    pub fn has_route(&self, route: &Route) -> bool {
        self.routes.iter().any(|it| it.route == *route)
    }

    pub fn any_route(&self) -> &Route {
        &self.routes[0].route
    }

    pub(super) fn earn_comparison_credit(&self, time: Duration, rate: f64) {
        *lock(&self.comparison_credit) += time.as_secs_f64() * rate;
    }

    fn suited(&self, profile: Option<Profile>) -> impl Iterator<Item = &SourceRoute> {
        self.routes
            .iter()
            .filter(move |it| profile.is_none_or(|profile| profile.suits(it.language, &it.capabilities)))
    }
}

fn is_main(route: &Route) -> bool {
    route.front_end().is_some_and(|front_end| front_end.family() == MAIN_FRONT_END)
}
