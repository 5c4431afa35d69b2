//! Shows a campaign's progress on stderr: a live table on a terminal, and otherwise plain lines.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use warpsmith_campaign::{Event, Progress, TargetProgress};

use super::messages::printable;

const PLAIN_LINE_EVERY: Duration = Duration::from_secs(15);

pub struct Watch {
    /// Hidden unless stderr is a terminal.
    live: ProgressBar,
    started: Instant,
    /// How many periods had passed when the last plain line was printed.
    periods: AtomicU64,
}

impl Watch {
    pub fn new() -> Watch {
        let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
        Watch {
            live: ProgressBar::no_length().with_style(style),
            started: Instant::now(),
            periods: AtomicU64::new(0),
        }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Progress(progress) if !self.live.is_hidden() => self.live.set_message(table(&progress)),
            Event::Progress(progress) => {
                let periods = self.started.elapsed().as_secs() / PLAIN_LINE_EVERY.as_secs();
                if self.periods.swap(periods, Ordering::Relaxed) < periods {
                    self.say(&headline(&progress));
                }
            }
            Event::Found(finding) => {
                let novelty = if finding.new { "new" } else { "known" };
                self.say(&printable(&format!(
                    "{novelty} finding {}, {}: {}",
                    finding.id, finding.verdict, finding.title
                )));
            }
            Event::Rested { target, reason, length } => {
                self.say(&printable(&format!("resting {target} for {}: {reason}", clock(length))));
            }
            Event::DeviceLost { target, reason, report } => {
                let report = report.map(|path| format!("; see {}", path.display())).unwrap_or_default();
                self.say(&printable(&format!("a kernel lost the device of {target}: {reason}{report}")));
            }
            Event::Notice(notice) => self.say(&printable(&notice)),
            Event::Ended(progress) => {
                self.live.finish_and_clear();
                self.say(&table(&progress));
            }
            _ => {}
        }
    }

    /// A campaign outlives the terminal or pipe that it was started on.
    fn say(&self, text: &str) {
        self.live.suspend(|| _ = writeln!(io::stderr(), "{text}"));
    }
}

fn headline(progress: &Progress) -> String {
    let Progress { elapsed, cases, findings, suspects, waiting, crews, .. } = progress;
    let rate = *cases as f64 / elapsed.as_secs_f64().max(1.0);
    let mut line =
        format!("{}: {cases} cases ({rate:.1}/s), {findings} findings, {suspects} suspects", clock(*elapsed));
    if *waiting > 0 {
        line += &format!(", {waiting} failures wait for triage");
    }
    if let Some(swept) = progress.swept.filter(|swept| *swept > 0.0) {
        line += &format!(", {} swept", percent(swept));
    }
    if *crews > 1 {
        line += &format!(", {crews} machines");
    }
    if let Some(remaining) = progress.remaining.filter(|remaining| remaining.as_secs() > 0) {
        line += &format!(", {} left", clock(remaining));
    }
    line
}

fn table(progress: &Progress) -> String {
    let width =
        progress.targets.iter().map(|target| target.name.len()).max().unwrap_or(0).max("target".len());
    let mut table = format!(
        "{:width$} {:>9} {:>8} {:>6} {:>11} {:>8} {:>8}\n",
        "target", "cases", "findings", "swept", "compile p50", "p99", "max"
    );
    for TargetProgress { name, cases, findings, compile: [p50, p99, max], ready, swept, .. } in
        &progress.targets
    {
        let state = if *ready || progress.crews == 0 { "" } else { "  idle" };
        let swept = swept.map(percent).unwrap_or_default();
        table += &format!(
            "{:width$} {cases:9} {findings:8} {swept:>6} {p50:>11.1?} {p99:>8.1?} {max:>8.1?}{state}\n",
            printable(name)
        );
    }
    table + &headline(progress)
}

/// Rounded down, so that 100% means all.
fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}

fn clock(duration: Duration) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(duration.as_secs()))
}
