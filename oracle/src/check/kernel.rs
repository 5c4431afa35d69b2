//! A user's kernel on disk, with the options and header folders that it is built under.
//!
//! The source is never edited. Workers have a working folder of their own, so every folder of headers
//! is named to the compiler again, by an absolute path that needs no quotes.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, path};

use itertools::Itertools;
use regex::bytes::Regex;
use tempfile::TempDir;
use walkdir::WalkDir;
use warpsmith_gen::case::options;
use warpsmith_gen::{Case, Language};

use super::defines;
use crate::diagnostic::Sources;
use crate::{Error, case_file};

pub struct Kernel {
    path: PathBuf,
    case: Case,
    /// Each folder of headers: as the compiler is told it, and as the user knows it.
    folders: Vec<(PathBuf, PathBuf)>,
    /// Holds a link to each folder whose own path would need quotes.
    links: Option<TempDir>,
}

/// The kernels and shaders in and below a folder, by name. Hidden folders are passed over.
pub fn kernels_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let visible =
        walk.filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."));
    let paths: Vec<_> = visible
        .map_ok(|entry| entry.into_path())
        .try_collect()
        .map_err(|error| Error::file(folder)(error.into()))?;
    let kernels = paths.iter().filter(|path| Language::of_path(path).is_some() && !path.is_dir());
    Ok(kernels.map(|path| path.strip_prefix(".").unwrap_or(path).into()).collect())
}

impl Kernel {
    /// `options` follow those of the launch file. Headers are looked for beside the kernel, then by
    /// the launch file's `-I` (relative to it), by that in `options`, and in `include`.
    pub fn read(path: &Path, options: &str, include: &[PathBuf]) -> Result<Kernel, Error> {
        let mut kernel =
            Kernel { path: path.into(), case: case_file::read(path)?, folders: Vec::new(), links: None };
        let launch = &kernel.case.launch;
        if launch.has_expectations() && !launch.can_run() {
            let key = if kernel.case.language == Language::Glsl { "groups" } else { "global" };
            let problem = "without it the kernel is not run, and `expect` would go unchecked".into();
            let error = warpsmith_gen::case::LaunchError { key: key.into(), problem };
            return Err(case_file::Error::Launch(case_file::launch_path(path), error).into());
        }
        if includes_something(&kernel.case.source) {
            let beside = path.parent().unwrap_or(Path::new(""));
            let of_launch = include_options(&launch.options).into_iter().map(|folder| beside.join(folder));
            let folders = [beside.into()].into_iter().chain(of_launch).chain(include_options(options));
            for folder in folders.chain(include.iter().cloned()).unique() {
                kernel.add_folder(folder)?;
            }
        }
        let first = kernel.folders.iter().map(|(alias, _)| format!("-I{}", alias.display()));
        let all = first.chain([kernel.case.launch.options.clone(), options.into()]);
        kernel.case.launch.options = all.filter(|part| !part.is_empty()).join(" ");
        Ok(kernel)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn language(&self) -> Language {
        self.case.language
    }

    /// The case with these `NAME=VALUE` macros defined too. It may name folders that last only as
    /// long as the kernel.
    pub fn case_with(&self, defines: &[String]) -> Case {
        let mut case = self.case.clone();
        let all =
            [case.launch.options].into_iter().chain(defines.iter().map(|define| defines::option(define)));
        case.launch.options = all.filter(|part| !part.is_empty()).join(" ");
        case
    }

    pub(super) fn sources(&self, options: &str) -> Sources {
        let mut sources = Sources::new(&self.path, &self.case.source, options);
        self.folders.iter().for_each(|(alias, folder)| sources.add_folder(alias, folder));
        sources
    }

    /// A folder that does not exist is passed over, as compilers do.
    fn add_folder(&mut self, folder: PathBuf) -> Result<(), Error> {
        let Ok(real) = fs::canonicalize(Path::new(".").join(&folder)) else { return Ok(()) };
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
        if real.as_os_str().as_encoded_bytes().iter().all(is_plain) {
            self.folders.push((real, folder));
            return Ok(());
        }
        let links = match &mut self.links {
            Some(links) => links,
            none => none.insert(TempDir::with_prefix("warpsmith").map_err(Error::file(&env::temp_dir()))?),
        };
        let link = links.path().join(self.folders.len().to_string());
        let alias = symlink(real, &link).and_then(|()| path::absolute(&link)).map_err(Error::file(&link))?;
        self.folders.push((alias, folder));
        Ok(())
    }
}

fn includes_something(source: &[u8]) -> bool {
    static INCLUDE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)#\s*include|__has_include").expect("the pattern is valid"));
    INCLUDE.is_match(source)
}

fn include_options(options: &str) -> Vec<PathBuf> {
    options::values(&options::split(options).unwrap_or_default(), "-I").map(PathBuf::from).collect()
}
