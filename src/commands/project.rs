//! What `check` and `init` share: the kernels that files or a manifest name, and the progress through them.

use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::{Itertools, iproduct};
use warpsmith_gen::Language;
use warpsmith_gen::case::options;
use warpsmith_oracle::check::{self, Define, Manifest, Program};

use super::messages::printable;

/// Between the lines that show progress in a log.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct ProjectArgs {
    /// Kernels, shaders, and folders of them [default: those of warpsmith.toml]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Reads the project from this file; any FILE then picks among its kernels
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// The files' language, whatever their names say
    #[arg(long, value_name = "LANGUAGE", value_parser = language)]
    lang: Option<Language>,
    /// Build options, after those in the launch file
    #[arg(long, allow_hyphen_values = true, default_value = "", hide_default_value = true, value_parser = closed_quotes)]
    options: String,
    /// Looks here for headers, as well as beside the kernel
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Builds with each of these values; several macros make a matrix
    #[arg(short = 'D', long, value_name = "NAME=A,B")]
    define: Vec<Define>,
    /// How many builds run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    /// Prints only what needs attention, and no progress
    #[arg(short, long)]
    pub quiet: bool,
}

pub fn closed_quotes(text: &str) -> anyhow::Result<String> {
    options::split(text)?;
    Ok(text.into())
}

fn language(key: &str) -> anyhow::Result<Language> {
    let keys = Language::ALL.iter().map(|language| language.facts().key).join(", ");
    Language::of_key(key).with_context(|| format!("the languages are {keys}"))
}

impl ProjectArgs {
    pub fn has_manifest(&self) -> bool {
        self.files.is_empty() || self.manifest.is_some()
    }

    /// The project, with what the flags add. Call it once.
    pub fn read(&self) -> anyhow::Result<Manifest> {
        let combinations = check::combinations(&self.define).map_err(anyhow::Error::msg)?;
        for folder in &self.include {
            ensure!(folder.is_dir(), "-I {}: there is no such folder", folder.display());
        }
        let mut project = if self.has_manifest() { self.of_manifest()? } else { self.of_files()? };
        let name = |define: &'_ String| define.split('=').next().map(String::from);
        let overridden = |(own, given): (&Vec<String>, &Vec<String>)| {
            let in_place = own.iter().map(|it| given.iter().find(|new| name(new) == name(it)).unwrap_or(it));
            in_place.chain(given).unique().cloned().collect_vec()
        };
        for program in &mut project.programs {
            program.language = self.lang.or(program.language);
            if !self.options.is_empty() {
                program.options += if program.options.is_empty() { "" } else { " " };
                program.options += &self.options;
            }
            program.include.extend(self.include.clone());
            program.builds = iproduct!(&program.builds, &combinations).map(overridden).unique().collect();
        }
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.map_or(0, |jobs| jobs.get().into()))
            .build_global()?;
        Ok(project)
    }

    fn of_manifest(&self) -> anyhow::Result<Manifest> {
        let usual = Path::new(Manifest::FILE_NAME);
        ensure!(
            self.manifest.is_some() || usual.exists(),
            "there is no {} here; name some files, or describe the project in one",
            usual.display()
        );
        let mut project = Manifest::read(self.manifest.as_deref().unwrap_or(usual))?;
        let holds = |program: &Program, file: &PathBuf| {
            let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
            program.files.iter().chain([&program.path]).any(|own| real(own).starts_with(real(file)))
        };
        for file in &self.files {
            ensure!(
                project.programs.iter().any(|it| holds(it, file)),
                "the manifest lists nothing at {}",
                file.display()
            );
        }
        project.programs.retain(|it| self.files.is_empty() || self.files.iter().any(|file| holds(it, file)));
        ensure!(!project.programs.is_empty(), "the manifest's `exclude` leaves no file");
        Ok(project)
    }

    fn of_files(&self) -> anyhow::Result<Manifest> {
        let mut paths = Vec::new();
        for path in &self.files {
            let found = match self.lang {
                _ if !path.is_dir() => vec![path.clone()],
                Some(language) => check::kernels_of(language, path)?,
                None => check::kernels_in(path)?,
            };
            let languages = Language::ALL.iter().filter(|&&it| self.lang.is_none_or(|only| only == it));
            let endings = languages.map(|language| language.extension()).join(" or .");
            ensure!(!found.is_empty(), "{} holds no .{endings} file", path.display());
            paths.extend(found);
        }
        let mut project = Manifest::default();
        project.programs = paths.iter().unique().map(|path| Program::of_file(path)).collect();
        Ok(project)
    }

    pub fn progress(&self, project: &Manifest) -> anyhow::Result<Progress> {
        let builds = project.programs.iter().map(|program| program.builds.len() as u64).sum();
        let is_watched = io::stderr().is_terminal();
        let bar = if is_watched && !self.quiet { ProgressBar::no_length() } else { ProgressBar::hidden() };
        bar.set_length(builds);
        bar.set_style(ProgressStyle::with_template("{elapsed_precise} {pos}/{len} {wide_msg}")?);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        let logged = (!is_watched && !self.quiet && self.has_manifest()).then(Instant::now);
        Ok(Progress { bar, logged })
    }
}

/// A line that is redrawn in a terminal. In a project's log, a line now and then.
pub struct Progress {
    bar: ProgressBar,
    logged: Option<Instant>,
}

impl Progress {
    pub fn reach(&mut self, done: usize, path: &Path) {
        let name = printable(&path.display().to_string());
        if let Some(logged) = self.logged.as_mut().filter(|at| at.elapsed() > LOG_INTERVAL) {
            eprintln!("{done}/{} {name}", self.bar.length().unwrap_or_default());
            *logged = Instant::now();
        }
        self.bar.set_position(done as u64);
        self.bar.set_message(name);
    }

    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Each program with each of its lists of defines.
pub fn builds(project: &Manifest) -> impl Iterator<Item = (&Program, &[String])> {
    project
        .programs
        .iter()
        .flat_map(|program| program.builds.iter().map(move |defines| (program, &defines[..])))
}
