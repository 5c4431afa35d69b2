//! A report as people read it.

use std::io::{self, Write};

use itertools::Itertools;
use warpsmith_oracle::Verdict;
use warpsmith_oracle::check::{Discrepancy, Objection, Report, Row};
use warpsmith_oracle::diagnostic::{Explained, Severity, is_lack_of_device};

use crate::commands::messages::{Shown, printable};

#[derive(Default)]
pub struct Printer {
    shown: Shown,
}

impl Printer {
    pub fn print(&mut self, out: &mut impl Write, report: &Report) -> io::Result<()> {
        let name = printable(&report.name());
        if let Some(doubt) = &report.doubt {
            writeln!(out, "{name}: {}", printable(doubt))?;
        }
        writeln!(out, "{name}: {}", headline(report))?;
        let width = report.results.iter().map(|row| row.target.as_str().len()).max().unwrap_or(0);
        for row in &report.results {
            let line = format!("  {:width$}  {:11}  {}", row.target, row.outcome, printable(&remarks(row)));
            writeln!(out, "{}", line.trim_end())?;
        }
        if let Some(variants) = report.variants.as_ref().filter(|it| it.runs > 0 && it.differences.is_empty())
        {
            writeln!(out, "  {} runs of variants gave the original's results", variants.runs)?;
        }
        for found in report.variants.iter().flat_map(|it| &it.differences) {
            describe(found).iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
        }
        for note in &report.notes {
            writeln!(out, "  note: {}", printable(note))?;
        }
        if !report.excused.is_empty() {
            writeln!(out, "  known from the baseline: {}", report.excused.iter().join(", "))?;
        }
        let rows = report.results.iter().filter(|row| !row.is_unsupported() && !is_excused(report, row));
        let said =
            rows.clone().flat_map(|row| causes(row).into_iter().map(|it| (Some(row.target.as_str()), it)));
        self.shown.print(out, &said.collect_vec())?;
        // A refusal in words that are not understood must still be readable.
        for row in rows.filter(|row| row.outcome == "rejected" && row.diagnostics.is_empty()) {
            writeln!(out, "\n  the log of {}:", row.target)?;
            row.log.lines().take(20).try_for_each(|line| writeln!(out, "    {}", printable(line)))?;
        }
        writeln!(out)
    }
}

fn headline(report: &Report) -> String {
    match (report.verdict, report.compared) {
        (Verdict::Agree, _) if report.unchecked.is_some() => "not checked".into(),
        (Verdict::Agree, 0) => "agree, but no values were compared".into(),
        (Verdict::Agree, 1) => "agree, 1 value compared".into(),
        (Verdict::Agree, count) => format!("agree, {count} values compared"),
        (verdict, _) if report.culprits.is_empty() => verdict.to_string(),
        (verdict, _) => format!("{verdict} in {}", report.culprits.iter().join(", ")),
    }
}

fn remarks(row: &Row) -> String {
    match &row.detail {
        Some(detail) if row.only.is_empty() => detail.clone(),
        Some(detail) => format!("{detail} (from {})", row.only.join(", ")),
        None => causes(row).iter().filter_map(|it| it.diagnostic.rule.as_ref()).unique().join(", "),
    }
}

pub fn describe(found: &Discrepancy) -> Vec<String> {
    let changes = found.changes.iter().map(|change| {
        let place =
            change.path.iter().zip(change.line).map(|(path, line)| format!("{path}:{line}: ")).join("");
        format!("  {place}{}: {}", change.kind, change.text)
    });
    let first =
        format!("variant {} differs from the original on {}: {}", found.seed, found.route, found.detail);
    [first].into_iter().chain(changes).collect()
}

fn is_excused(report: &Report, row: &Row) -> bool {
    let is_its = |objection: &Objection| objection.target.as_deref() == Some(row.target.as_str());
    report.excused.iter().any(is_its) && !report.objections.iter().any(is_its)
}

/// A target's messages. Where the first error is that the device lacks a type, the others follow from it.
pub fn causes(row: &Row) -> Vec<&Explained> {
    let first = row.diagnostics.iter().find(|it| it.diagnostic.severity == Severity::Error);
    let lack = first.and_then(|it| it.diagnostic.rule.as_deref()).filter(|rule| is_lack_of_device(rule));
    // Newer clang says this of every extension that it has without a pragma.
    let is_idle = |it: &Explained| {
        it.diagnostic.severity != Severity::Error && it.diagnostic.message.contains("does not require pragma")
    };
    row.diagnostics
        .iter()
        .filter(|it| !is_idle(it) && (lack.is_none() || it.diagnostic.rule.as_deref() == lack))
        .collect()
}
