//! The way that a case takes through targets.

use std::fmt;

use serde::{Deserialize, Serialize};
use warpsmith_gen::case::Optimisation;

use crate::TargetId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// An OpenCL driver or offline compiler.
    #[serde(rename = "opencl")]
    OpenCl(TargetId),
    /// A front end, the validator, and then a Vulkan driver if there is one.
    Glsl { front_end: TargetId, optimisation: Optimisation, driver: Option<TargetId> },
}

impl Route {
    /// The target at the end of the route.
    pub fn last(&self) -> &TargetId {
        match self {
            Route::OpenCl(target) => target,
            Route::Glsl { front_end, driver, .. } => driver.as_ref().unwrap_or(front_end),
        }
    }

    pub fn front_end(&self) -> Option<&TargetId> {
        match self {
            Route::OpenCl(_) => None,
            Route::Glsl { front_end, .. } => Some(front_end),
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Route::OpenCl(target) => target.fmt(f),
            Route::Glsl { front_end, optimisation, driver } => {
                let flag = match optimisation {
                    Optimisation::None => "",
                    Optimisation::Size => " -Os",
                    Optimisation::Performance => " -O",
                };
                let driver = driver.as_ref().map(|driver| format!(" + {driver}")).unwrap_or_default();
                f.pad(&format!("{front_end}{flag}{driver}"))
            }
        }
    }
}
