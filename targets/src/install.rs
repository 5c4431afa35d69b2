//! Installs pinned CPU drivers from conda-forge for this user, each in a prefix of its own, since
//! they conflict.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use itertools::Itertools;

use crate::kind::Recipe;
use crate::kinds::KINDS;
use crate::places::drivers_folder;
use crate::{Error, command};

fn recipes() -> impl Iterator<Item = &'static Recipe> {
    KINDS.iter().flat_map(|kind| kind.recipes)
}

/// A driver and its version, written `pocl` or `pocl=5.0`.
#[derive(Clone)]
pub struct Driver {
    recipe: &'static Recipe,
    version: String,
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
        let names = || format!("the drivers are {}", recipes().map(|recipe| recipe.name).join(", "));
        let recipe = recipes().find(|recipe| recipe.name == name).ok_or_else(names)?;
        let version = version.unwrap_or(recipe.package.1);
        if !version.split('.').all(|part| part.parse::<u32>().is_ok()) {
            return Err(format!("a version looks like {}", recipe.package.1));
        }
        Ok(Driver { recipe, version: version.into() })
    }
}

impl std::fmt::Display for Driver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.recipe.name, self.version)
    }
}

impl Driver {
    /// The drivers that the lab is tested with.
    pub fn pinned() -> Vec<Driver> {
        recipes().map(|recipe| Driver { recipe, version: recipe.package.1.into() }).collect()
    }

    /// Does nothing if the driver is there already. Returns its prefix.
    pub fn install(&self) -> Result<(Installed, PathBuf), Error> {
        let failed = |problem: String| Error::Install { driver: self.to_string(), problem };
        let folder =
            drivers_folder().ok_or_else(|| failed("neither XDG_DATA_HOME nor HOME is set".into()))?;
        fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        let lock = File::open(&folder).map_err(Error::file(&folder))?;
        lock.lock().map_err(Error::file(&folder))?;

        let (name, packages) = self.plan();
        let prefix = folder.join(name);
        if packages.iter().all(|package| holds(&prefix, package)) {
            return Ok((Installed::Already, prefix));
        }
        let micromamba = command::find("micromamba").ok_or_else(|| {
            failed("micromamba is not on PATH; it is one file that needs no root: see docs/targets.md".into())
        })?;
        // What an interrupted installation or an older pin left would be taken for a driver.
        let clear = || {
            if prefix.exists() { fs::remove_dir_all(&prefix).map_err(Error::file(&prefix)) } else { Ok(()) }
        };
        clear()?;
        let mut create = Command::new(&micromamba);
        create.args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ]);
        create.arg(&prefix).args(&packages);
        let finished = command::finish(create).map_err(Error::file(&micromamba))?;
        if !finished.status.success() {
            clear()?;
            let words: Vec<_> = finished.output.split_whitespace().take(60).collect();
            return Err(failed(format!("micromamba says: {}", words.join(" "))));
        }
        Ok((Installed::Now, prefix))
    }

    /// The name of its prefix, and the packages for it.
    fn plan(&self) -> (String, Vec<String>) {
        let Recipe { name, package: (package, pinned), folder, tools } = self.recipe;
        let driver = format!("{package}={}", self.version);
        if self.version == *pinned {
            (folder.to_string(), tools.iter().map(|tool| tool.to_string()).chain([driver]).collect())
        } else {
            (format!("{name}-{}", self.version), vec![driver])
        }
    }
}

/// Whether a prefix holds a package, written `name=version`. Conda records each one that it has linked.
fn holds(prefix: &Path, package: &str) -> bool {
    let start = package.replace('=', "-");
    let mut records = fs::read_dir(prefix.join("conda-meta")).into_iter().flatten().flatten();
    records.any(|record| {
        record
            .file_name()
            .to_string_lossy()
            .strip_prefix(&start)
            .is_some_and(|rest| rest.starts_with(['-', '.']))
    })
}
