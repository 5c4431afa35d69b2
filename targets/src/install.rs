//! Installs compilers for this user, each recipe in a prefix of its own, since they conflict.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use itertools::Itertools;
pub use warpsmith_install::{Listener, Progress};

use crate::Error;
use crate::kind::{Kind, Recipe};
use crate::kinds::KINDS;
use crate::places::drivers_folder;

/// Stands for every recipe.
const ALL: &str = "all";

fn recipes() -> impl Iterator<Item = &'static Recipe> {
    KINDS.iter().flat_map(|kind| kind.recipes)
}

/// A driver and its version, written `pocl` or `pocl=5.0`.
#[derive(Clone)]
pub struct Driver {
    recipe: &'static Recipe,
    /// Unless it is the recipe's own.
    version: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installed {
    Now,
    Already,
}

impl FromStr for Driver {
    type Err = String;

    fn from_str(text: &str) -> Result<Driver, String> {
        let (name, version) =
            text.split_once('=').map_or((text, None), |(name, version)| (name, Some(version)));
        let names = || format!("the drivers are {}, or {ALL}", recipes().map(|it| it.name).join(", "));
        let recipe = recipes().find(|recipe| recipe.name == name).ok_or_else(names)?;
        if version.is_some_and(|it| !it.split('.').all(|part| part.parse::<u32>().is_ok())) {
            let example = if recipe.version.is_empty() { "26.2" } else { recipe.version };
            return Err(format!("a version looks like {example}"));
        }
        Ok(Driver { recipe, version: version.filter(|&it| it != recipe.version).map(Into::into) })
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.version.as_deref().unwrap_or(self.recipe.version);
        f.pad(format!("{} {version}", self.recipe.name).trim_end())
    }
}

impl Driver {
    /// What is installed if nothing is named.
    pub fn pinned() -> Vec<Driver> {
        recipes().filter(|recipe| recipe.by_default).map(|recipe| Driver { recipe, version: None }).collect()
    }

    /// The one driver that `text` names, or all of them.
    pub fn named(text: &str) -> Result<Vec<Driver>, String> {
        if text == ALL {
            return Ok(recipes().map(|recipe| Driver { recipe, version: None }).collect());
        }
        Ok(vec![text.parse()?])
    }

    fn folder(&self) -> String {
        let Recipe { name, folder, .. } = self.recipe;
        self.version.as_ref().map_or(folder.to_string(), |version| format!("{name}-{version}"))
    }
}

/// Drivers that one installer installs share its indexes and downloads.
pub struct Installer<'a> {
    folder: PathBuf,
    inner: warpsmith_install::Installer<'a>,
}

impl<'a> Installer<'a> {
    pub fn new(listener: Listener<'a>) -> Result<Installer<'a>, Error> {
        let failed = |problem: String| Error::Install { driver: "drivers".into(), problem };
        let folder =
            drivers_folder().ok_or_else(|| failed("neither XDG_DATA_HOME nor HOME is set".into()))?;
        let inner = warpsmith_install::Installer::new(&folder, listener);
        Ok(Installer { inner: inner.map_err(|error| failed(error.to_string()))?, folder })
    }

    /// Does nothing if the driver is there already. Returns its prefix.
    pub fn install(&mut self, driver: &Driver) -> Result<(Installed, PathBuf), Error> {
        let (name, packages) = (driver.folder(), (driver.recipe.packages)(driver.version.as_deref()));
        let owns = |kind: &&&Kind| kind.recipes.iter().any(|it| it.name == driver.recipe.name);
        let finish = KINDS.iter().find(owns).expect("a recipe is some kind's").finish;
        match self.inner.install_and(&name, &packages, finish) {
            Ok(true) => Ok((Installed::Now, self.folder.join(name))),
            Ok(false) => Ok((Installed::Already, self.folder.join(name))),
            Err(error) => Err(Error::Install { driver: driver.to_string(), problem: error.to_string() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_has_a_folder_of_its_own() {
        let folder = |text: &str| text.parse::<Driver>().unwrap().folder();
        assert_eq!(
            ["lavapipe", "lavapipe=26.2.3", "lavapipe=25"].map(folder),
            ["vulkan", "vulkan", "lavapipe-25"]
        );
        assert!(Driver::named("all").unwrap().iter().map(Driver::folder).all_unique());
        assert!(recipes().map(|recipe| recipe.name).all_unique());
    }
}
