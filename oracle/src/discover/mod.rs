//! Finds the targets of this machine: lists what might be one, asks each in a worker of its own,
//! and names those that answer.

mod cache;
mod declared;
mod glsl;
mod known;
mod names;
mod opencl;
mod places;

use std::thread;

use itertools::Itertools;
use serde::Serialize;

pub(crate) use self::cache::{Probed, forget};
pub(crate) use self::places::{Places, drivers_folder};
use crate::lab::Pool;
use crate::target::Spec;
use crate::worker::{Start, Worker};
use crate::{Error, LabOptions, TargetId, TargetInfo};

/// A driver that the lab knows of and cannot use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Missing {
    pub name: String,
    /// Why, and what to do about it.
    pub reason: String,
}

/// Something that may hold targets.
pub(crate) struct Candidate {
    /// What to call it if it holds none.
    origin: String,
    spec: Spec,
    /// The id that `targets.toml` gives it.
    name: Option<String>,
}

impl Candidate {
    fn new(origin: impl Into<String>, spec: Spec) -> Candidate {
        Candidate { origin: origin.into(), spec, name: None }
    }
}

/// Where a target's workers are, and which of their devices it is.
pub(crate) struct Seat {
    pub pool: usize,
    pub device: usize,
}

#[derive(Default)]
pub(crate) struct Found {
    pub targets: Vec<(TargetInfo, Seat)>,
    pub pools: Vec<Pool>,

    pub missing: Vec<Missing>,
}

pub(crate) fn all(options: &LabOptions) -> Result<Found, Error> {
    let places = Places::find();
    let declared = declared::read(options.targets_file.as_deref())?;
    let mut candidates = declared.candidates;
    if declared.discover {
        candidates.extend(opencl::candidates(&places));
        candidates.extend(glsl::candidates(&places));
    }
    let probes = thread::scope(|scope| {
        let probing = candidates.iter().map(|it| scope.spawn(|| probe(&it.spec, options))).collect_vec();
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
    names::number_twins(found.targets.iter_mut().map(|(info, _)| info).collect());
    found.targets.sort_by_key(|(info, _)| (info.api, info.id.clone()));
    if declared.discover {
        let absent = known::absent(&found);
        found.missing.splice(..0, absent);
    }
    Ok(found)
}

/// What `spec` holds, or why it holds nothing. A worker that had to be asked is kept warm.
fn probe(spec: &Spec, options: &LabOptions) -> Result<Result<(Probed, Pool), String>, Error> {
    let (probed, worker, spent) = match cache::recall(spec).filter(|_| !options.probe_afresh) {
        Some(probed) => (probed, None, Vec::new()),
        None => match Worker::start(options.worker_program.as_deref(), spec, &options.limits())? {
            (Start::Ready(worker, devices), spent) => (cache::remember(spec, devices), Some(worker), spent),
            (Start::Failed(reason), _) => {
                forget(spec);
                return Ok(Err(reason));
            }
        },
    };
    if probed.devices.is_empty() {
        return Ok(Err("it finds no device".into()));
    }
    let pool = Pool::new(spec.clone(), Some(probed.clone()), worker, &spent);
    Ok(Ok((probed, pool)))
}

impl Found {
    fn add(&mut self, candidate: &Candidate, probed: Probed, pool: Pool) {
        let earlier = self.targets.len();
        for (device, description) in probed.devices.iter().enumerate() {
            let info = TargetInfo {
                id: TargetId::new(names::id(description, candidate.name.as_deref())),
                api: description.api,
                runs: description.runs,
                hardware: description.hardware,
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
                self.targets.push((info, Seat { pool: self.pools.len(), device }));
            }
        }
        self.pools.push(pool);
    }
}
