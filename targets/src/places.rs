//! The folders in which the lab looks for drivers and keeps its own files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;

pub struct Places {
    /// The prefixes that `warpsmith drivers install` has made.
    pub prefixes: Vec<PathBuf>,
}

impl Places {
    pub fn find() -> Places {
        let prefixes = drivers_folder().map(|folder| entries(&folder)).unwrap_or_default();
        // A hidden folder holds an installation that is under way.
        let is_whole =
            |prefix: &PathBuf| !prefix.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        Places { prefixes: prefixes.into_iter().filter(|prefix| prefix.is_dir()).filter(is_whole).collect() }
    }

    /// The prefixes of every version of a recipe.
    pub fn of(&self, recipe: &str) -> impl Iterator<Item = &PathBuf> {
        self.prefixes.iter().filter(move |prefix| is_of(prefix, recipe))
    }

    pub fn without(mut self, recipes: &[String]) -> Places {
        self.prefixes.retain(|prefix| !recipes.iter().any(|recipe| is_of(prefix, recipe)));
        self
    }
}

fn is_of(prefix: &Path, recipe: &str) -> bool {
    let rest = prefix.file_name().and_then(|name| name.to_str()?.strip_prefix(recipe));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

/// What a folder holds, in order. One that cannot be read holds nothing.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted().collect()
}

pub fn drivers_folder() -> Option<PathBuf> {
    Some(own_folder("XDG_DATA_HOME", ".local/share")?.join("drivers"))
}

/// The lab's folder under one of the XDG base directories.
pub fn own_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    let given = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(given.or_else(|| Some(env::home_dir()?.join(under_home)))?.join("warpsmith"))
}

pub fn host() -> String {
    fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into()
}
