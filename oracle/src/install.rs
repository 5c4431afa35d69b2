//! Installs drivers for this user.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use warpsmith_targets::install;
pub use warpsmith_targets::install::Installed;

use crate::Error;

/// A driver and its version, written `pocl` or `pocl=5.0`.
#[derive(Clone)]
pub struct Driver(install::Driver);

impl Driver {
    /// The drivers that the lab is tested with.
    pub fn pinned() -> Vec<Driver> {
        install::Driver::pinned().into_iter().map(Driver).collect()
    }

    /// Does nothing if the driver is there already. Returns its prefix.
    pub fn install(&self) -> Result<(Installed, PathBuf), Error> {
        Ok(self.0.install()?)
    }
}

impl FromStr for Driver {
    type Err = String;

    fn from_str(text: &str) -> Result<Driver, String> {
        text.parse().map(Driver)
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
