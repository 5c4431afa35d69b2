//! The campaign's report: one self-contained HTML page. Its markup, style and script are in the
//! crate's `templates/` folder.

mod account;
mod chart;
mod findings;
mod links;
mod night;
mod overview;
mod tables;
mod units;

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use warpsmith_oracle::TargetId;

use self::chart::Chart;
pub use self::findings::Cause;
use self::findings::{Filter, Listed};
use self::links::{file_name, href, pieces};
pub use self::night::{Incident, Night, Run, State, Suspect, Work};
pub use self::overview::{Baseline, FindingRow, MutantCounts, Overview, SlowKernel, TargetRow};
use self::tables::{HeatMap, Kind};
use self::units::{count, duration, moment, percent, plural, rate, timestamp};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    overview: &'a Overview,
    night: &'a Night,
    trouble: Vec<String>,
    figures: Vec<Figure>,
    /// How many findings are new.
    new: usize,
    findings: Vec<Listed<'a>>,
    filters: Vec<Filter>,
    /// Targets that the baseline lacked, and those that only it had.
    added: Vec<&'a TargetId>,
    removed: Vec<&'a TargetId>,
    chart: Chart,
    heat: HeatMap<'a>,
    coverage: Vec<Kind<'a>>,
}

struct Figure {
    label: &'static str,
    value: String,
    remark: String,
}

/// The page of a campaign of which only the overview is known.
pub fn render(overview: &Overview) -> String {
    let state = if overview.running { State::Running } else { State::Ended };
    render_night(overview, &Night { state, ..Night::default() }, &BTreeMap::new())
}

/// The whole page. `causes` is by finding id.
pub fn render_night(overview: &Overview, night: &Night, causes: &BTreeMap<String, Cause>) -> String {
    let findings = findings::listed(&overview.findings, causes);
    let new = overview.findings.iter().filter(|finding| finding.new).count();
    let now: BTreeSet<&TargetId> = overview.targets.iter().map(|target| &target.id).collect();
    let before: BTreeSet<&TargetId> =
        overview.baseline.iter().flat_map(|baseline| &baseline.targets).collect();
    let page = Page {
        overview,
        night,
        trouble: night.trouble(),
        figures: figures(overview, night, new),
        new,
        filters: findings::filters(&findings),
        findings,
        added: now.difference(&before).copied().collect(),
        removed: before.difference(&now).copied().collect(),
        chart: Chart::of(overview),
        heat: HeatMap::of(overview),
        coverage: tables::coverage(overview),
    };
    page.to_string()
}

impl Page<'_> {
    fn is_running(&self) -> bool {
        self.night.state == State::Running
    }

    fn findings_of(&self, target: &TargetId) -> usize {
        self.overview.findings.iter().filter(|finding| finding.culprits.contains(target)).count()
    }
}

fn figures(overview: &Overview, night: &Night, new: usize) -> Vec<Figure> {
    let share = |part: f64, whole: f64, of_what: &str| {
        if whole > 0.0 { format!("{} {of_what}", percent(part / whole)) } else { String::new() }
    };
    let new = overview.baseline.as_ref().map(|_| format!("{new} new")).unwrap_or_default();
    let checked = share(overview.outputs_checked as f64, overview.outputs as f64, "of all");
    let in_drivers = share(overview.driver_cpu.as_secs_f64(), overview.cpu.as_secs_f64(), "in drivers");
    [
        ("Distinct findings", count(overview.findings.len() as u64), new),
        ("Failures waiting", count(night.waiting), "for triage".into()),
        (
            "Time",
            duration(overview.elapsed),
            format!("on {}", plural(overview.targets.len() as u64, "target")),
        ),
        ("Cases", count(overview.cases), format!("{} a second", rate(overview.cases, overview.elapsed))),
        ("Outputs checked", count(overview.outputs_checked), checked),
        ("CPU", duration(overview.cpu), in_drivers),
    ]
    .map(|(label, value, remark)| Figure { label, value, remark })
    .into()
}
