//! How a campaign went, apart from what it found: when it ran, what stopped its targets, and what still
//! waits. The page and `warpsmith findings` both open with it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use itertools::Itertools;

use super::units::{duration, moment, percent, plural};

/// A target that was at work for less of the time than this is trouble.
const HEALTHY_SHARE: f64 = 0.9;
const MOST_NAMED: usize = 4;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Night {
    pub state: State,
    pub runs: Vec<Run>,
    pub targets: Vec<Work>,
    pub incidents: Vec<Incident>,
    /// Failures that triage has yet to look at.
    pub waiting: u64,
    pub suspects: Vec<Suspect>,
    /// For a running campaign: if the page has not been written again by then, the campaign has stopped.
    pub overdue: Option<SystemTime>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    Running,
    #[default]
    Ended,
    /// Its process ended without saving for the last time.
    Killed,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Run {
    pub started: SystemTime,
    /// When it last saved, where the store says.
    pub until: Option<SystemTime>,
}

/// What one target did with its time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Work {
    pub target: String,
    /// The share of its time in which it took cases, where that was recorded.
    pub at_work: Option<f64>,
    /// The share of its sweep that is done.
    pub swept: Option<f64>,
    pub waiting: u64,
}

/// A rest, the loss of a device, or a job that was set aside.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Incident {
    /// A noun, such as `rest`.
    pub kind: String,
    pub target: String,
    pub host: String,
    pub time: Option<SystemTime>,
    pub length: Duration,
    pub reason: String,
    /// Its kernel and its report, relative to the page.
    pub files: Vec<PathBuf>,
}

/// A case that casts doubt on the lab's own reference or label.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Suspect {
    pub reason: String,
    /// Relative to the page.
    pub files: Vec<PathBuf>,
}

impl Run {
    pub fn new(started: SystemTime, until: Option<SystemTime>) -> Run {
        Run { started, until }
    }
}

impl State {
    pub const fn name(self) -> &'static str {
        match self {
            State::Running => "running",
            State::Ended => "ended",
            State::Killed => "killed",
        }
    }
}

impl Work {
    pub(super) fn is_healthy(&self) -> bool {
        self.at_work.is_none_or(|share| share >= HEALTHY_SHARE)
    }
}

impl Night {
    /// The first start, and the last sign of life.
    pub(super) fn span(&self) -> Option<(SystemTime, Option<SystemTime>)> {
        let last = self.runs.iter().max_by_key(|run| run.until.unwrap_or(run.started))?;
        Some((self.runs.iter().map(|run| run.started).min()?, last.until))
    }

    /// When it ran, in a sentence.
    pub fn headline(&self) -> Option<String> {
        let (start, end) = self.span()?;
        let runs = if self.runs.len() > 1 { format!(", in {} runs", self.runs.len()) } else { String::new() };
        Some(match (self.state, end) {
            (State::Running, _) => format!("Running since {}{runs}.", moment(start)),
            (_, Some(end)) => format!("Ran from {} to {}{runs}.", moment(start), moment(end)),
            (_, None) => format!("Started {}{runs}.", moment(start)),
        })
    }

    /// A sentence for each thing that cost the campaign time or findings.
    pub fn trouble(&self) -> Vec<String> {
        let killed =
            (self.state == State::Killed).then(|| "It was killed; the same command resumes it.".into());
        let idle = self.worst_first().filter(|work| !work.is_healthy()).collect_vec();
        let idle =
            idle.iter().map(|work| format!("{} {}", work.target, percent(work.at_work.unwrap_or(0.0))));
        let idle = (idle.len() > 0).then(|| format!("At work only part of the time: {}.", some_of(idle)));
        let kinds = self.incidents.iter().into_group_map_by(|incident| &incident.kind);
        let incidents = kinds.into_iter().sorted_by_key(|(kind, _)| *kind).map(|(kind, all)| {
            let targets = all.iter().map(|incident| incident.target.clone()).unique().collect_vec();
            let time: Duration = all.iter().map(|incident| incident.length).sum();
            let time = if time.is_zero() { String::new() } else { format!(", {} in all", duration(time)) };
            format!("{} × {kind}{time}: {}.", all.len(), some_of(targets.into_iter()))
        });
        let waiting = (self.waiting > 0 && self.state != State::Running).then(|| {
            format!("{} still to be triaged; `warpsmith triage` goes on.", plural(self.waiting, "failure"))
        });
        killed.into_iter().chain(idle).chain(incidents).chain(waiting).collect()
    }

    /// All of it for a terminal: any trouble, when it ran, the time at work and every incident. `dir` is
    /// the campaign's folder.
    pub fn lines(&self, dir: &Path) -> Vec<String> {
        let trouble = Some(self.trouble().join(" ")).filter(|trouble| !trouble.is_empty());
        let shares = |what: &str, share: fn(&Work) -> Option<f64>| {
            let known = self.worst_first().filter_map(|work| Some((percent(share(work)?), &work.target)));
            let groups =
                known.into_group_map().into_iter().sorted_by_key(|(share, _)| (share.len(), share.clone()));
            let text =
                groups.map(|(share, targets)| format!("{share} {}", targets.iter().join(", "))).join("; ");
            (!text.is_empty()).then(|| format!("{what}: {text}."))
        };
        let waiting = (self.state == State::Running && self.waiting > 0)
            .then(|| format!("{} waiting for triage.", plural(self.waiting, "failure")));
        let incidents =
            self.incidents.iter().map(|Incident { kind, target, time, length, reason, files, .. }| {
                let time = time.map(moment).unwrap_or_default();
                let length =
                    if length.is_zero() { String::new() } else { format!(", {}", duration(*length)) };
                let kernel =
                    files.first().map(|file| format!(" ({})", dir.join(file).display())).unwrap_or_default();
                format!("  {time}  {target}: {kind}{length}: {reason}{kernel}")
            });
        let (at_work, swept) = (shares("At work", |work| work.at_work), shares("Swept", |work| work.swept));
        [trouble, self.headline(), at_work, swept, waiting].into_iter().flatten().chain(incidents).collect()
    }

    pub(super) fn worst_first(&self) -> impl Iterator<Item = &Work> {
        self.targets.iter().sorted_by(|a, b| a.at_work.unwrap_or(1.0).total_cmp(&b.at_work.unwrap_or(1.0)))
    }
}

fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    match names.len().saturating_sub(MOST_NAMED) {
        0 => names.into_iter().join(", "),
        more => format!("{} and {more} more", names.take(MOST_NAMED).join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_night_with_stopped_drivers_does_not_look_healthy() {
        let at = |hours: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(hours * 3600);
        let work =
            |target: &str, share| Work { target: target.into(), at_work: Some(share), ..Work::default() };
        let mut night = Night {
            runs: vec![Run::new(at(22), Some(at(30)))],
            targets: vec![work("cpu", 1.0)],
            ..Night::default()
        };
        assert_eq!(night.headline().unwrap(), "Ran from 1970-01-01 22:00 UTC to 1970-01-02 06:00 UTC.");
        assert!(night.trouble().is_empty());

        let length = Duration::from_secs(600);
        let rest = Incident { kind: "rest".into(), target: "gpu-a".into(), length, ..Incident::default() };
        night.targets.extend([work("gpu-a", 0.5), work("gpu-b", 0.031)]);
        (night.incidents, night.waiting, night.state) = (vec![rest.clone(), rest], 1, State::Killed);
        let said = [
            "It was killed; the same command resumes it.",
            "At work only part of the time: gpu-b 3%, gpu-a 50%.",
            "2 × rest, 20 min in all: gpu-a.",
            "1 failure still to be triaged; `warpsmith triage` goes on.",
        ];
        assert_eq!(night.trouble(), said);
        let lines = night.lines(Path::new("night"));
        assert_eq!([&lines[0], &lines[2]], [&said.join(" "), "At work: 3% gpu-b; 50% gpu-a; 100% cpu."]);
    }
}
