//! Where a fault was seen, and what other targets make of the same case.

use itertools::Itertools;
use warpsmith_oracle::finding::Assessment;
use warpsmith_oracle::{Attempt, Finding, Outcome, TargetInfo, Verdict};

use crate::host::Goal;
use crate::repro::subject::{Culprit, Subject};
use crate::text::markdown;

/// The versions that have the fault, the newest first.
pub fn versions(finding: &Finding, assessment: &Assessment) -> String {
    let names = markdown(&finding.culprits_newest_first().iter().join(", "));
    let mended = if assessment.current { "" } else { " A newer version is right." };
    if names.is_empty() {
        names
    } else {
        let place = [assessment.kind.to_string(), assessment.stage.clone()].into_iter().dedup().join(", ");
        format!("Affected: {names} ({place}).{mended}")
    }
}

pub fn environment(subject: &Subject) -> String {
    let (finding, route) = (subject.finding, subject.finding.route());
    let mut rows = Vec::new();
    for (at, step) in route.steps().iter().enumerate().filter(|(_, step)| !step.is_ending()) {
        let role = if at == 0 { "Front end" } else { "Then" };
        rows.extend(subject.info(&step.target).map(|info| (role, named(info))));
    }
    if let Some(last) = subject.info(route.last()) {
        if route.ending().is_some() {
            let role = if subject.kind() == Culprit::OfflineCompiler { "Compiler" } else { "Driver" };
            rows.extend([(role, named(last)), ("Device", last.device.clone())]);
        }
        rows.extend([("OS", last.setup.os.clone()), ("CPU", last.setup.cpu.clone())]);
    }
    let rate = finding.repro_rate;
    rows.push(("Fails", format!("{} of {} tries, each in a new process", rate.failures, rate.tries)));
    rows.retain(|(_, value)| !value.is_empty());
    rows.iter().map(|(label, value)| format!("- {label}: {}", markdown(value))).join("\n")
}

fn named(info: &TargetInfo) -> String {
    let (family, version) = (info.id.family(), &info.version);
    if version.to_lowercase().starts_with(family) { version.clone() } else { format!("{family} {version}") }
}

/// The other routes, by what became of the case on each.
pub fn elsewhere(subject: &Subject) -> String {
    let finding = subject.finding;
    // The driver is beside the point where the case got no further than a front end.
    let name = |attempt: &Attempt| attempt.route_taken().to_string();
    let others = finding.others.iter().filter(|(attempt, _)| name(attempt) != name(&finding.failure));
    let tried =
        others.filter_map(|(attempt, verdict)| Some((result(subject, attempt, *verdict)?, name(attempt))));
    let attempts = finding.others.iter().map(|(attempt, _)| attempt).chain([&finding.failure]);
    let met = attempts.flat_map(|attempt| attempt.route.steps()).map(|step| step.target).collect_vec();
    let merged = finding.culprits.iter().filter(|id| !met.contains(id));
    let results = tried.chain(merged.map(|id| ((1, ALSO_FAILS.into()), id.to_string())));
    let groups = results.sorted().dedup().chunk_by(|(result, _)| result.clone());
    let mut lines = groups.into_iter().map(|((_, label), routes)| {
        format!("{label} {}.", markdown(&routes.map(|(_, route)| route).join(", ")))
    });
    lines.join("\n\n")
}

const ALSO_FAILS: &str = "Also fails on";

/// The words that lead in routes with this result, and their place among the others.
fn result(subject: &Subject, attempt: &Attempt, verdict: Verdict) -> Option<(u8, String)> {
    let found = subject.finding.verdict();
    Some(match &attempt.outcome {
        Outcome::Unsupported { .. } => return None,
        // A simulator that runs out of time shows nothing.
        Outcome::TimedOut { .. } if !verdict.blames() => return None,
        _ if verdict.blames() && verdict == found => (1, ALSO_FAILS.into()),
        _ if verdict.blames() => (2, format!("Fails otherwise ({verdict}) on")),
        _ if verdict == Verdict::Undefined => (2, "Reported as undefined by".into()),
        Outcome::Rejected { .. } if found == Verdict::AcceptsInvalid => (0, "Rightly refused by".into()),
        Outcome::Rejected { .. } => (3, "Refused by".into()),
        Outcome::Accepted if subject.goal() == Goal::Run => (4, "Compiled, and not run, by".into()),
        _ if found.blames() => (0, "Right on".into()),
        Outcome::Ran(_) => (0, "Ran on".into()),
        _ => (0, "Accepted by".into()),
    })
}
