//! What a run of `check` has seen so far. A file that cannot be checked does not stop the others.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use itertools::Itertools;
use warpsmith_oracle::check::{Baseline, Kernel, Report};
use warpsmith_oracle::{Error, Verdict, case_file};

use super::annotation::Tested;
use super::ci;
use super::text::Printer;
use crate::Status;
use crate::commands::messages::printable;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Junit,
    Github,
}

pub struct Rules {
    pub format: Format,
    pub quiet: bool,
    pub fail_on: Vec<Verdict>,
    pub updates_baseline: bool,
    pub records: bool,
    /// For the variants that differ.
    pub out: Option<PathBuf>,
}

pub struct Session {
    rules: Rules,
    baseline: Option<Baseline>,
    printer: Printer,
    tested: Vec<Tested>,
    verdicts: BTreeMap<Verdict, usize>,
    cached: usize,
    has_recorded: bool,
    objects: bool,
    troubles: HashSet<String>,
    /// The latest. Earlier ones have been printed.
    trouble: Option<String>,
}

impl Session {
    pub fn new(rules: Rules, baseline: Option<Baseline>) -> Session {
        let (printer, tested, verdicts, cached, has_recorded, objects, troubles, trouble) =
            Default::default();
        Session {
            rules,
            baseline,
            printer,
            tested,
            verdicts,
            cached,
            has_recorded,
            objects,
            troubles,
            trouble,
        }
    }

    pub fn complain(&mut self, path: &Path, trouble: String) {
        if !self.troubles.insert(trouble.clone()) {
            return;
        }
        self.tested.push(Tested::unchecked(path, &trouble));
        if let Some(earlier) = self.trouble.replace(printable(&trouble)) {
            eprintln!("error: {earlier}");
        }
    }

    pub fn take(&mut self, kernel: &Kernel, report: Result<Report, Error>) -> anyhow::Result<()> {
        let mut report = match report {
            Ok(report) => report,
            Err(Error::Interrupted) => return Err(Error::Interrupted.into()),
            Err(error) => {
                let is_of_launch = matches!(error, Error::Misfit { .. }) && kernel.launch_path().exists();
                let at_fault = if is_of_launch { kernel.launch_path() } else { kernel.path() };
                let names_file = matches!(error, Error::File { .. } | Error::CaseFile(_));
                let trouble =
                    if names_file { error.to_string() } else { format!("{}: {error}", at_fault.display()) };
                self.complain(at_fault, trouble);
                return Ok(());
            }
        };
        if let Some(baseline) = &mut self.baseline {
            if self.rules.updates_baseline {
                baseline.record(&report);
            }
            baseline.excuse(&mut report);
        }
        self.keep_variants(kernel, &mut report)?;
        let Rules { fail_on, format, quiet, .. } = &self.rules;
        let fails = |verdict: Verdict| fail_on.is_empty() || fail_on.contains(&verdict);
        self.objects |= report.objections.iter().any(|it| fails(it.verdict));
        *self.verdicts.entry(report.verdict).or_default() += 1;
        self.cached += usize::from(report.cached);
        self.has_recorded |= report.recorded;
        let out = &mut io::stdout().lock();
        match format {
            Format::Text | Format::Json if *quiet && report.objections.is_empty() => {}
            Format::Text => self.printer.print(out, &report)?,
            Format::Json => writeln!(out, "{}", serde_json::json!(report))?,
            _ if report.unchecked.is_some() => {}
            _ => self.tested.push(Tested::of(&report, &fails)),
        }
        if let Some(why) = &report.unchecked {
            self.complain(kernel.path(), format!("{}: {why}", report.name()));
        }
        Ok(())
    }

    /// Each goes under a name that nothing has yet.
    fn keep_variants(&self, kernel: &Kernel, report: &mut Report) -> anyhow::Result<()> {
        let (Some(folder), Some(variants)) = (&self.rules.out, &report.variants) else { return Ok(()) };
        for case in variants.differences.iter().filter_map(|found| found.case.as_ref()) {
            fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
            let stem = kernel.path().file_stem().unwrap_or_default().display();
            let mut names =
                (1..).map(|number| folder.join(format!("{stem}-{number}.{}", case.language.extension())));
            let path = names
                .find(|path| !path.exists() && !case_file::launch_path(path).exists())
                .unwrap_or_default();
            case_file::write(case, &path)?;
            report.notes.push(format!("a variant that differs is in {}", path.display()));
        }
        Ok(())
    }

    pub fn finish(self) -> anyhow::Result<Status> {
        if let Some(baseline) = self.baseline.filter(|_| self.rules.updates_baseline) {
            baseline.write()?;
        }
        let checked: usize = self.verdicts.values().sum();
        let out = &mut io::stdout().lock();
        match self.rules.format {
            Format::Sarif => writeln!(out, "{:#}", ci::sarif(&self.tested))?,
            Format::Junit => ci::junit(out, &self.tested)?,
            Format::Github => ci::github(out, &self.tested)?,
            Format::Text | Format::Json => {}
        }
        let is_wanted =
            self.rules.format == Format::Github || (self.rules.format == Format::Text && checked > 1);
        if is_wanted && (self.objects || !self.rules.quiet) {
            let counts = self.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).join(", ");
            let cached =
                if self.cached > 0 { format!(" ({} unchanged)", self.cached) } else { String::new() };
            writeln!(out, "{checked} checked{cached}: {counts}")?;
        }
        if let Some(trouble) = self.trouble {
            anyhow::bail!(trouble);
        }
        ensure!(checked > 0, "none of the chosen targets takes these files' language");
        ensure!(
            self.has_recorded || !self.rules.records,
            "nothing is recorded without a launch file that runs the kernel; `warpsmith init` writes one"
        );
        Ok(if self.objects { Status::Objects } else { Status::NothingToObject })
    }
}
