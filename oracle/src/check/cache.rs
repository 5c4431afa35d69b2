//! Reports kept from earlier runs. There is one file for each build and choice of targets, which a later
//! run replaces, so the folder does not grow as kernels are edited.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use serde_json::json;
use sha2::{Digest, Sha256};
use warpsmith_targets::places;

use super::{Kernel, Report};
use crate::case_file;
use crate::{Error, Lab, TargetInfo};

pub struct Cache {
    folder: PathBuf,
    /// Of this program, the targets and the limits.
    surroundings: String,
}

pub(super) struct Slot {
    path: PathBuf,
    key: String,
}

impl Cache {
    /// In `folder`, or else in the user's cache folder.
    pub fn open(folder: Option<&Path>, lab: &Lab) -> Result<Cache, Error> {
        let own = || Some(places::own_folder("XDG_CACHE_HOME", ".cache")?.join("check"));
        let folder = folder.map(PathBuf::from).or_else(own).unwrap_or(".warpsmith-cache".into());
        fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        let program = env::current_exe().and_then(fs::metadata).map_err(Error::Spawn)?;
        // Another machine with the same drivers gives the same answers.
        let targets: Vec<_> = lab
            .targets()
            .iter()
            .map(|it| TargetInfo { host: String::new(), device_uuid: None, ..it.clone() })
            .collect();
        let options = lab.options();
        let limits = (options.deadlines, options.memory_cap, options.run_on_gpu, &options.targets);
        let all = format!("{:?}", (program.len(), program.modified().ok(), targets, lab.steps(), limits));
        Ok(Cache { folder, surroundings: hex::encode(Sha256::digest(all)) })
    }

    /// `task` is all else that the report depends on.
    pub(super) fn slot(&self, lab: &Lab, kernel: &Kernel, task: &str) -> Option<Slot> {
        let name = format!(
            "{:?}",
            (path::absolute(kernel.path()).ok()?, kernel.entry(), task, &lab.options().targets)
        );
        let key = hex::encode(kernel.digest()?.chain_update(&self.surroundings).finalize());
        Some(Slot {
            path: self.folder.join(hex::encode(&Sha256::digest(name)[..16])).with_extension("json"),
            key,
        })
    }
}

impl Slot {
    /// A file that is damaged or out of date is as good as none.
    pub fn read(&self) -> Option<Report> {
        let (key, report): (String, Report) = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        (key == self.key).then_some(report)
    }

    pub fn write(&self, report: &Report) -> Result<(), Error> {
        Ok(case_file::replace(&self.path, json!([self.key, report]).to_string().as_bytes())?)
    }
}
