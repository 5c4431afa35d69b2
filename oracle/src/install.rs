//! Installs drivers for this user.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use warpsmith_targets::install;
pub use warpsmith_targets::install::{Installed, Listener, Progress};

use crate::Error;

/// A driver and its version, written `pocl` or `pocl=5.0`.
#[derive(Clone)]
pub struct Driver(install::Driver);

impl Driver {
    /// What is installed if nothing is named.
    pub fn pinned() -> Vec<Driver> {
        install::Driver::pinned().into_iter().map(Driver).collect()
    }

    /// The one driver that `text` names, or every one for `all`.
    pub fn named(text: &str) -> Result<Vec<Driver>, String> {
        Ok(install::Driver::named(text)?.into_iter().map(Driver).collect())
    }

    /// Does nothing if the driver is there already. Returns its prefix.
    pub fn install(&self) -> Result<(Installed, PathBuf), Error> {
        Installer::new(&|_| {})?.install(self)
    }
}

/// Installs several drivers, which share its downloads, and tells a listener how far each has come.
pub struct Installer<'a>(install::Installer<'a>);

impl<'a> Installer<'a> {
    pub fn new(listener: Listener<'a>) -> Result<Installer<'a>, Error> {
        Ok(Installer(install::Installer::new(listener)?))
    }

    pub fn install(&mut self, driver: &Driver) -> Result<(Installed, PathBuf), Error> {
        Ok(self.0.install(&driver.0)?)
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
