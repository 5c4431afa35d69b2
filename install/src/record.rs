//! What a folder was asked to hold, and the versions that it got.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Package, Registry, names_in};

const FILE: &str = "installed.json";

/// Each package's version, by its name.
pub type Versions = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub struct Record {
    asked: Vec<Package>,
    versions: Versions,
}

impl Record {
    pub fn new(asked: &[Package]) -> Record {
        Record { asked: asked.into(), versions: Versions::new() }
    }

    pub fn add(&mut self, versions: Versions) {
        self.versions.extend(versions);
    }

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let path = folder.join(FILE);
        serde_json::to_vec_pretty(self)
            .map_err(Into::into)
            .and_then(|json| fs::write(&path, json))
            .map_err(Error::file(&path))
    }

    fn read(folder: &Path) -> Option<Record> {
        serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()
    }
}

/// The version of each package in an installed folder, dependencies included, by its name.
pub fn versions(folder: &Path) -> BTreeMap<String, String> {
    Record::read(folder).map_or_else(|| linked(folder), |record| record.versions)
}

pub fn holds(folder: &Path, packages: &[Package]) -> bool {
    if let Some(record) = Record::read(folder) {
        return packages.iter().all(|package| record.asked.contains(package));
    }
    // A prefix that another conda client made has no record but conda's own.
    let here = linked(folder);
    folder.is_dir()
        && packages.iter().all(|package| {
            package.registry() == Registry::Conda
                && here.get(&package.name).is_some_and(|it| package.admits(it))
        })
}

/// Conda records each package that it has linked as `name-version-build.json`.
pub fn linked(prefix: &Path) -> Versions {
    let version = |file: String| {
        let (name, version) = file.strip_suffix(".json")?.rsplit_once('-')?.0.rsplit_once('-')?;
        Some((name.into(), version.into()))
    };
    names_in(&prefix.join("conda-meta")).filter_map(version).collect()
}
