//! `warpsmith check`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::ensure;
use itertools::{Itertools, iproduct};
use warpsmith_gen::case::options;
use warpsmith_oracle::check::{self, Baseline, Define, Kernel, Report};
use warpsmith_oracle::{Error, Lab, Verdict, case_file};

use super::lab_args::LabArgs;
use super::messages::{self, printable};
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// Kernels (.cl), shaders (.comp), and folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Build options, after those in the launch file
    #[arg(long, allow_hyphen_values = true, default_value = "", hide_default_value = true, value_parser = closed_quotes)]
    options: String,
    /// Looks here for headers, as well as beside the kernel
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Checks with each of these values; several macros make a matrix
    #[arg(short = 'D', long, value_name = "NAME=A,B")]
    define: Vec<Define>,
    /// Exits with 1 only for these verdicts [default: all but agree]
    #[arg(long, value_name = "VERDICT,...", value_delimiter = ',')]
    fail_on: Vec<Verdict>,
    /// Does not fail for the objections listed in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Records today's objections in the baseline file, making it if need be
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// Runs kernels on hardware GPUs too, which a bad one can hang
    #[arg(long)]
    run_on_gpu: bool,
    /// How many builds run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    /// Prints one line of JSON for each file and combination of defines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn closed_quotes(text: &str) -> anyhow::Result<String> {
    options::split(text)?;
    Ok(text.into())
}

/// What has been seen so far. A file that cannot be checked does not stop the others.
struct Session<'a> {
    args: &'a Args,
    baseline: Option<Baseline>,
    verdicts: BTreeMap<Verdict, usize>,
    objects: bool,
    /// The latest. Earlier ones have been printed.
    trouble: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let combinations = check::combinations(&args.define).map_err(anyhow::Error::msg)?;
    let paths = paths(&args)?;
    let read = if args.update_baseline { Baseline::read_or_new } else { Baseline::read };
    let baseline = args.baseline.as_deref().map(read).transpose()?;
    let mut session =
        Session { args: &args, baseline, verdicts: BTreeMap::new(), objects: false, trouble: None };
    rayon::ThreadPoolBuilder::new()
        .num_threads(args.jobs.map_or(0, |jobs| jobs.get().into()))
        .build_global()?;

    // The lab is opened only once there is a kernel for it, so that a refusal is quick.
    let mut lab: Option<Lab> = None;
    for batch in paths.chunks(rayon::current_num_threads()) {
        let kernels = batch.iter().map(|path| Kernel::read(path, &args.options, &args.include));
        let kernels = kernels
            .filter_map(|kernel| kernel.map_err(|error| session.complain(error.to_string())).ok())
            .collect_vec();
        let lab = match &mut lab {
            _ if kernels.is_empty() => continue,
            Some(lab) => lab,
            none => none.insert(args.lab.open(args.run_on_gpu)?),
        };
        // A folder may hold both languages, and --targets may have chosen one.
        let is_wanted = |kernel: &&Kernel| {
            args.lab.targets.is_empty()
                || args.files.iter().any(|file| file == kernel.path())
                || !lab.routes(kernel.language()).is_empty()
        };
        let jobs =
            iproduct!(kernels.iter().filter(is_wanted), combinations.iter().map(Vec::as_slice)).collect_vec();
        for jobs in jobs.chunks(rayon::current_num_threads()) {
            for ((kernel, _), report) in jobs.iter().zip(check::report_on_all(lab, jobs)) {
                session.take(kernel, report)?;
            }
        }
    }
    session.finish()
}

fn paths(args: &Args) -> anyhow::Result<Vec<PathBuf>> {
    for folder in &args.include {
        ensure!(folder.is_dir(), "-I {}: there is no such folder", folder.display());
    }
    let mut paths = Vec::new();
    for path in &args.files {
        let found = if path.is_dir() { check::kernels_in(path)? } else { vec![path.clone()] };
        ensure!(!found.is_empty(), "{} holds no .cl or .comp file", path.display());
        paths.extend(found);
    }
    Ok(paths.into_iter().unique().collect())
}

impl Session<'_> {
    fn complain(&mut self, trouble: String) {
        if let Some(earlier) = self.trouble.replace(printable(&trouble)) {
            eprintln!("error: {earlier}");
        }
    }

    fn take(&mut self, kernel: &Kernel, report: Result<Report, Error>) -> anyhow::Result<()> {
        let mut report = match report {
            Ok(report) => report,
            Err(Error::Interrupted) => return Err(Error::Interrupted.into()),
            Err(error) => {
                let launch = case_file::launch_path(kernel.path());
                let at_fault = if matches!(error, Error::Misfit { .. }) && launch.exists() {
                    &launch
                } else {
                    kernel.path()
                };
                self.complain(format!("{}: {error}", at_fault.display()));
                return Ok(());
            }
        };
        if let Some(baseline) = &mut self.baseline {
            if self.args.update_baseline {
                baseline.record(&report);
            }
            baseline.excuse(&mut report);
        }
        let fail_on = &self.args.fail_on;
        self.objects |=
            report.objections.iter().any(|it| fail_on.is_empty() || fail_on.contains(&it.verdict));
        *self.verdicts.entry(report.verdict).or_default() += 1;
        if report.is_untried() {
            self.complain(format!("{}: none of the targets supports it", report.file));
        }
        let out = &mut io::stdout().lock();
        Ok(if self.args.json { writeln!(out, "{}", serde_json::json!(report)) } else { print(out, &report) }?)
    }

    fn finish(self) -> anyhow::Result<Status> {
        if let Some(baseline) = self.baseline.filter(|_| self.args.update_baseline) {
            baseline.write()?;
        }
        let checked: usize = self.verdicts.values().sum();
        if checked > 1 && !self.args.json {
            let counts = self.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).join(", ");
            writeln!(io::stdout(), "{checked} checked: {counts}")?;
        }
        if let Some(trouble) = self.trouble {
            anyhow::bail!(trouble);
        }
        ensure!(checked > 0, "none of the chosen targets takes these files' language");
        Ok(if self.objects { Status::Objects } else { Status::NothingToObject })
    }
}

fn print(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let name = printable(&[&report.file].into_iter().chain(&report.defines).join(" "));
    if let Some(doubt) = &report.doubt {
        writeln!(out, "{name}: {}", printable(doubt))?;
    }
    let culprits = if report.culprits.is_empty() {
        String::new()
    } else {
        format!(" in {}", report.culprits.iter().join(", "))
    };
    writeln!(out, "{name}: {}{culprits}", report.verdict)?;
    let width = report.results.iter().map(|row| row.target.as_str().len()).max().unwrap_or(0);
    for row in &report.results {
        let only =
            (!row.only.is_empty() && row.detail.is_some()).then(|| format!("(from {})", row.only.join(", ")));
        let rules = row.diagnostics.iter().filter_map(|it| it.diagnostic.rule.as_ref()).unique().join(", ");
        let remarks =
            row.detail.iter().chain(&only).chain(Some(&rules).filter(|_| row.detail.is_none())).join(" ");
        writeln!(
            out,
            "{}",
            format!("  {:width$}  {:11}  {}", row.target, row.outcome, printable(&remarks)).trim_end()
        )?;
    }
    for note in &report.notes {
        writeln!(out, "  note: {}", printable(note))?;
    }
    if !report.excused.is_empty() {
        writeln!(out, "  known from the baseline: {}", report.excused.iter().join(", "))?;
    }
    let supported = report.results.iter().filter(|row| row.outcome != "unsupported");
    let said = supported.flat_map(|row| row.diagnostics.iter().map(|it| (Some(row.target.as_str()), it)));
    messages::print(out, &said.collect_vec())?;
    // A refusal in words that are not understood must still be readable.
    for row in report.results.iter().filter(|row| row.outcome == "rejected" && row.diagnostics.is_empty()) {
        writeln!(out, "\n  the log of {}:", row.target)?;
        row.log.lines().take(20).try_for_each(|line| writeln!(out, "    {}", printable(line)))?;
    }
    writeln!(out)
}
