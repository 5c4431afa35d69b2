//! `summary.json`: a campaign's figures, for scripts.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value, json};
use warpsmith_gen::config::GENERATOR_VERSION;
use warpsmith_gen::{Construct, all_constructs};

use crate::incident::Incident;
use crate::job::TargetKey;
use crate::latency::Latency;
use crate::plan::TargetState;
use crate::store::{Records, Store};
use crate::tally::Tally;
use crate::{Error, LAB_VERSION, findings, folder, status};

/// Changes only if a key changes its meaning.
const FORMAT: u32 = 1;

pub(crate) fn write(dir: &Path, store: &Store, records: &Records) -> Result<(), Error> {
    let (totals, all) = (&records.totals, records.tally());
    let waiting = store.waiting()?;
    let cpu = totals.usage.total().as_secs_f64();
    let targets: Map<_, _> = records
        .targets
        .iter()
        .map(|(key, target)| {
            (target.name.clone(), of_target(records, key, waiting.get(key).copied().unwrap_or(0)))
        })
        .collect();
    let reduction = totals.usage.reduction().as_secs_f64();
    let mut summary = counts(&all, waiting.values().sum());
    summary.extend(object(json!({
        "format": FORMAT,
        "lab_version": LAB_VERSION,
        "generator_version": GENERATOR_VERSION,
        "seed": totals.seed,
        "seconds": totals.elapsed.as_secs_f64(),
        "cpu_seconds": cpu,
        "driver_cpu_seconds": totals.usage.drivers.as_secs_f64(),
        "lab_cpu_seconds": totals.usage.lab.as_secs_f64(),
        "reduction_cpu_seconds": reduction,
        "reduction_share": if cpu > 0.0 { reduction / cpu } else { 0.0 },
        "lab_share": if cpu > 0.0 { totals.usage.lab.as_secs_f64() / cpu } else { 0.0 },
        "swept": records.swept(),
        "peak_memory_bytes": totals.peak_memory,
        "status": status::of(dir, store)?,
        "runs": store.runs()?,
        "incidents": Vec::from_iter(store.incidents()?.iter().map(incident)),
        "findings": findings::list(store, records, &records.findings)?,
        "slow_kernels": Vec::from_iter(totals.kept_cases.slow.iter().map(|slow| json!({
            "target": slow.target,
            "file": slow.file,
            "bytes": slow.bytes,
            "seconds": slow.took.as_secs_f64(),
            "predicted_seconds": slow.predicted.as_secs_f64(),
        }))),
        "targets": targets,
    })));
    folder::replace(&dir.join("summary.json"), format!("{:#}\n", Value::Object(summary)))
}

/// The keys that the whole campaign and each target have alike.
fn counts(tally: &Tally, waiting: u64) -> Map<String, Value> {
    let mut failures = object(json!(tally.failures));
    failures.insert("untriaged".into(), waiting.into());
    failures.insert("untriaged_share".into(), (waiting as f64 / tally.failures.seen.max(1) as f64).into());
    object(json!({
        "cases": tally.cases,
        "sketches": tally.sketches,
        "bodies": tally.bodies,
        "outputs": tally.outputs,
        "outputs_checked": tally.outputs_checked,
        "outcomes": tally.outcomes,
        "failures": failures,
        "timeout_cpu_seconds": tally.timeout_cpu.as_secs_f64(),
        "profiles": tally.profiles,
    }))
}

fn of_target(records: &Records, key: &TargetKey, waiting: u64) -> Value {
    let state = &records.targets[key];
    let TargetState { info: target, tally, .. } = state;
    let stages = tally.stages.iter().map(|(stage, latency)| (stage.name(), latency));
    let latencies = stages.chain([("compile", &tally.compile)]);
    let exercised: BTreeSet<&Construct> = tally.exercised.keys().collect();
    let mut not_exercised: BTreeSet<_> = state.languages.iter().copied().flat_map(all_constructs).collect();
    not_exercised.retain(|construct| !exercised.contains(construct));
    let mut summary = counts(tally, waiting);
    summary.extend(object(json!({
        "api": target.api,
        "device": target.device,
        "version": target.version,
        "hosts": state.hosts,
        "device_uuid": target.device_uuid,
        "library_hash": target.library_hash,
        "cpu_seconds": tally.cpu.as_secs_f64(),
        "at_work": records.at_work(key),
        "swept": state.swept(),
        "sweep": state.sweep.as_ref().map(|sweep| json!({
            "kernels": sweep.offer.kernels,
            "first_part": sweep.offer.first_part,
            "done": sweep.done,
            "unchecked_items": tally.unswept_items,
        })),
        "rests": state.rests,
        "last_rest": state.last_rest,
        "latency": Map::from_iter(latencies.map(|(name, latency)| (name.into(), milliseconds(latency)))),
        "mutators": tally.mutators,
        "exercised": tally.exercised,
        "not_exercised": not_exercised,
    })));
    summary.into()
}

fn incident(incident: &Incident) -> Value {
    json!({
        "kind": incident.kind,
        "target": incident.target,
        "host": incident.host,
        "time": humantime::format_rfc3339_seconds(incident.time).to_string(),
        "length": incident.length.as_secs_f64(),
        "reason": incident.reason,
        "kernel": incident.kernel,
        "report": incident.report,
    })
}

fn milliseconds(latency: &Latency) -> Value {
    let [p50, p99, max] = latency.percentiles().map(|duration| duration.as_micros() as f64 / 1000.0);
    json!({ "count": latency.count(), "p50_ms": p50, "p99_ms": p99, "max_ms": max })
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(object) = value { object } else { Map::new() }
}
