//! Fills in `report.html` from a campaign's records.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;
use warpsmith_gen::{Construct, all_constructs};
use warpsmith_oracle::TargetId;
use warpsmith_reports::page::{self, FindingRow, MutantCounts, Overview, SlowKernel, TargetRow};

use crate::plan::TargetState;
use crate::store::{Baseline, Records, Store};
use crate::{Error, LAB_VERSION, Listed, findings, folder};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Running,
    Ended,
}

/// Writes `dir/report.html` from the campaign in `dir`.
pub fn write_report(dir: &Path) -> Result<(), Error> {
    let store = Store::read(dir)?;
    write(dir, &store, &store.load()?, State::Ended)
}

pub(crate) fn write(dir: &Path, store: &Store, records: &Records, state: State) -> Result<(), Error> {
    let (totals, all) = (&records.totals, records.tally());
    let listed = findings::list(store, records, &records.findings)?;
    let slow_kernels = totals.kept_cases.slow.iter().map(|slow| SlowKernel {
        target: slow.target.clone(),
        kernel: slow.file.display().to_string(),
        bytes: slow.bytes,
        took: slow.took,
        predicted: slow.predicted,
    });
    let overview = Overview {
        name: folder::name(dir),
        running: state == State::Running,
        facts: vec![
            ("Seed".into(), totals.seed.to_string()),
            ("Profiles".into(), all.profiles.keys().join(", ")),
            ("Warpsmith".into(), LAB_VERSION.into()),
        ],
        elapsed: totals.elapsed,
        cases: all.cases,
        outputs: all.outputs,
        outputs_checked: all.outputs_checked,
        cpu: totals.usage.total(),
        driver_cpu: totals.usage.drivers,
        findings: listed.into_iter().map(|finding| finding_row(dir, finding)).collect(),
        targets: records.targets.values().map(target_row).collect(),
        mutants: records.targets.values().flat_map(mutants).collect(),
        constructs: constructs(records, all.exercised),
        slow_kernels: slow_kernels.collect(),
        baseline: store.baseline()?.map(|baseline| comparison(records, baseline)),
    };
    folder::replace(&dir.join("report.html"), &page::render(&overview))
}

fn finding_row(dir: &Path, finding: Listed) -> FindingRow {
    let report = fs::read(dir.join(&finding.dir).join("report.md"));
    FindingRow {
        id: finding.id.to_string(),
        verdict: finding.verdict,
        culprits: finding.culprits,
        title: finding.title,
        hits: finding.hits,
        found_after: Duration::from_secs_f64(finding.found_after_seconds),
        new: finding.new,
        mark: finding.mark.map(|mark| mark.to_string()),
        note: finding.note,
        dir: finding.dir,
        report: match report {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into(),
            Err(cause) => format!("report.md cannot be read: {cause}"),
        },
    }
}

fn target_row(target: &TargetState) -> TargetRow {
    let [p50, p99, max] = target.tally.compile.percentiles();
    TargetRow {
        id: TargetId::new(&target.name),
        device: target.info.device.clone(),
        cases: target.tally.cases,
        cpu: target.tally.cpu,
        p50,
        p99,
        max,
        trouble: target
            .last_rest
            .as_ref()
            .map(|reason| format!("rests: {}; the last because {reason}", target.rests)),
    }
}

fn mutants(target: &TargetState) -> impl Iterator<Item = ((String, TargetId), MutantCounts)> {
    target.tally.mutators.iter().map(|(mutator, mutants)| {
        let counts =
            MutantCounts { tried: mutants.tried, rejected: mutants.rejected, faults: mutants.failed };
        ((mutator.clone(), TargetId::new(&target.name)), counts)
    })
}

fn constructs(records: &Records, exercised: BTreeMap<Construct, u64>) -> BTreeMap<Construct, u64> {
    let languages = records.targets.values().map(|target| target.info.api.language()).unique();
    let mut all: BTreeMap<_, _> =
        languages.flat_map(all_constructs).map(|construct| (construct, 0)).collect();
    all.extend(exercised);
    all
}

fn comparison(records: &Records, Baseline { name, targets, mut titles }: Baseline) -> page::Baseline {
    for entry in &records.findings {
        titles.remove(&entry.id);
    }
    let not_seen = titles.into_iter().map(|(id, title)| (id.to_string(), title)).collect();
    page::Baseline { name, targets, not_seen }
}
