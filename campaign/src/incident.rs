//! An incident is a time when a target could not do its work, or lost a device in doing it.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Incident {
    pub kind: IncidentKind,
    /// The target's name in the campaign.
    pub target: String,
    pub host: String,
    /// By that host's clock.
    pub time: SystemTime,
    /// How long the target was to be out of work.
    pub length: Duration,
    pub reason: String,
    /// The kernel that lost the device, and its report, relative to the campaign's folder.
    pub kernel: Option<PathBuf>,
    pub report: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum IncidentKind {
    Rest,
    /// A kernel crashed or hung a hardware GPU.
    Loss,
    /// A job that kept failing is not tried again.
    SetAside,
}

impl Incident {
    /// One that begins now. The coordinator fills in the target's name and the files.
    pub fn new(kind: IncidentKind, host: &str, length: Duration, reason: String) -> Incident {
        let (target, kernel, report) = Default::default();
        Incident { kind, target, host: host.into(), time: SystemTime::now(), length, reason, kernel, report }
    }
}
