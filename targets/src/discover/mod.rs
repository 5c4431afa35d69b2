//! Finds the targets of this machine: lists what might be one, asks each in a worker of its own,
//! and names those that answer.

mod declared;
mod names;

use std::path::Path;
use std::thread;

use itertools::Itertools;
use serde::Serialize;

use crate::gap::Gap;
use crate::kind::{Candidate, Spec};
use crate::kinds::{KINDS, has_gap};
use crate::places::{self, Places};
use crate::probes::{self, Probed};
use crate::target::Description;
use crate::worker::{Start, Worker};
use crate::{Error, Pool, TargetId, TargetInfo, WorkerOptions};

/// A driver that the lab knows of and cannot use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Missing {
    pub name: String,
    /// Why, and what to do about it.
    pub reason: String,
}

/// Where a target's workers are, and what it said of itself.
pub struct Location {
    pub pool: usize,
    /// Its place among the devices of that pool's workers.
    pub device: usize,
    pub description: Description,
}

#[derive(Default)]
pub struct Found {
    pub targets: Vec<(TargetInfo, Location)>,
    pub pools: Vec<Pool>,
    pub missing: Vec<Missing>,
}

/// With `afresh`, every driver is asked again what it offers, whatever it said before. Some of those
/// that `prefixes` cannot name are not asked at all, and are neither found nor missing.
pub fn all(
    targets_file: Option<&Path>,
    prefixes: &[String],
    afresh: bool,
    options: &WorkerOptions,
) -> Result<Found, Error> {
    let declared = declared::read(targets_file)?;
    let places = Places::find().without(&declared.skip);
    let mut candidates = declared.candidates;
    if declared.discover {
        candidates.extend(KINDS.iter().flat_map(|kind| (kind.find)(&places)));
    }
    let unasked = candidates.extract_if(.., |it| !it.may_be_named(prefixes)).collect_vec();
    let probes = thread::scope(|scope| {
        let probing =
            candidates.iter().map(|it| scope.spawn(|| probe(&it.spec, afresh, options))).collect_vec();
        let joined = probing.into_iter().map(|thread| thread.join());
        joined
            .map(|probe| probe.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect::<Result<Vec<_>, _>>()
    })?;

    let mut found = Found::default();
    for (candidate, probe) in candidates.into_iter().zip(probes) {
        match probe {
            Ok((probed, pool)) => found.add(&candidate, probed, pool),
            Err(reason) => found.missing.push(Missing { name: candidate.origin, reason }),
        }
    }
    // The lab's own interpreter is a target only where a compiler has something for it.
    let made = found.targets.iter().filter_map(|(info, _)| info.api.gives()).collect_vec();
    found.targets.retain(|(info, _)| !has_gap(&info.id, Gap::Interprets) || made.contains(&info.api.takes()));
    names::number_twins(found.targets.iter_mut().map(|(info, _)| info).collect());
    found.targets.sort_by_key(|(info, _)| (info.api, info.id.clone()));
    if declared.discover {
        let mut absent = found.absent();
        absent.retain(|it| {
            !unasked.iter().flat_map(|it| &it.foreseen).any(|(start, _)| start.starts_with(&it.name))
        });
        found.missing.splice(..0, absent);
    }
    Ok(found)
}

/// What `spec` holds, or why it holds nothing. A worker that had to be asked is kept warm.
fn probe(
    spec: &Spec,
    afresh: bool,
    options: &WorkerOptions,
) -> Result<Result<(Probed, Pool), String>, Error> {
    let (probed, worker, spent) = match probes::recall(spec).filter(|_| !afresh) {
        Some(probed) => (probed, None, Vec::new()),
        None => match Worker::start(options.program, spec, &options.limits)? {
            // Its id would stand for no version, in the cache and in every finding.
            (Start::Ready(_, devices), _) if devices.iter().any(|device| device.id.ends_with('-')) => {
                return Ok(Err("it gives no version".into()));
            }
            (Start::Ready(worker, devices), spent) => (probes::remember(spec, devices), Some(worker), spent),
            (Start::Failed(reason), _) => {
                probes::forget(spec);
                return Ok(Err(reason));
            }
        },
    };
    if probed.devices.is_empty() {
        return Ok(Err("it finds no device".into()));
    }
    let pool = Pool::probed(spec.clone(), probed.clone(), worker, &spent);
    Ok(Ok((probed, pool)))
}

impl Found {
    /// The drivers that the lab expects, and how to get each.
    fn absent(&self) -> Vec<Missing> {
        let is_here = |start: &str| self.targets.iter().any(|(info, _)| info.id.as_str().starts_with(start));
        let expected = KINDS.iter().flat_map(|kind| kind.expected).filter(|(start, _)| !is_here(start));
        expected
            .map(|&(name, remedy)| Missing { name: name.into(), reason: format!("not found; {remedy}") })
            .collect()
    }

    fn add(&mut self, candidate: &Candidate, probed: Probed, pool: Pool) {
        let earlier = self.targets.len();
        for (device, description) in probed.devices.iter().enumerate() {
            let info = TargetInfo {
                id: TargetId::new(names::id(description, candidate.name.as_deref())),
                api: description.api,
                runs: description.runs,
                hardware: description.hardware || candidate.is_hardware && description.runs,
                device: description.device.clone(),
                version: description.version.clone(),
                host: places::host(),
                device_uuid: description.device_uuid.clone(),
                library_hash: probed.hash(description),
                capabilities: description.capabilities.clone(),
                setup: candidate.spec.setup(),
            };
            // Two `.icd` files, or two places on the path, may lead to one library.
            let is_same = |known: &TargetInfo| known.id == info.id && known.library_hash == info.library_hash;
            if !self.targets[..earlier].iter().any(|(known, _)| is_same(known)) {
                let description = description.clone();
                self.targets.push((info, Location { pool: self.pools.len(), device, description }));
            }
        }
        self.pools.push(pool);
    }
}
