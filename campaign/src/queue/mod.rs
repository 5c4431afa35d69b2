//! All that passes between the coordinator, which plans and keeps the records, and the runners, which
//! have the targets. A job or a report may be delivered twice; the coordinator counts each job once.

mod local;

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_gen::{Case, Profile};
use warpsmith_oracle::triage::KnownFault;
use warpsmith_oracle::{Attempt, Finding, FindingId, Route, TargetInfo, Verdict};

pub(crate) use local::LocalQueue;

use crate::Error;
use crate::job::{Job, JobId, Offer, TargetKey};
use crate::tally::{Tally, Usage};

pub(crate) trait Queue: Sync {
    fn pace(&self) -> Pace;

    // The coordinator's side.

    /// Adds jobs. One that is there already stays as it is.
    fn offer(&self, jobs: &[Job]) -> Result<(), Error>;
    fn withdraw(&self, jobs: &[JobId]) -> Result<(), Error>;
    /// The next reports. If there are none, it waits a moment for some.
    fn receive(&self) -> Result<Vec<Report>, Error>;
    /// Says that what was received so far has been saved, and need not be delivered again.
    fn acknowledge(&self) -> Result<(), Error>;
    /// Adds known faults, or replaces those of the same signature.
    fn publish(&self, faults: Vec<KnownFault>) -> Result<(), Error>;
    /// The runners that are alive.
    fn statuses(&self) -> Result<Vec<RunnerStatus>, Error>;
    /// Tells the runners to stop.
    fn close(&self) -> Result<(), Error>;

    // A runner's side.

    /// Says that this runner is alive, and asks whether it is still wanted.
    fn heartbeat(&self, status: RunnerStatus) -> Result<Phase, Error>;
    /// Takes a job from the first of these targets that has one.
    fn lease(&self, targets: &[TargetKey]) -> Result<Option<Job>, Error>;
    /// Sends a report. One that completes a job ends the lease on it in the same step.
    fn post(&self, report: Report) -> Result<(), Error>;
    fn known_faults(&self) -> Result<Vec<KnownFault>, Error>;
    /// Says that this runner has sent its last report.
    fn leave(&self) -> Result<(), Error>;
}

/// The rhythm that suits a queue's cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// How long a job should take.
    pub job: Duration,
    /// How often a runner sends a heartbeat, and how long one that found no job waits.
    pub heartbeat: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Running,
    Over,
}

/// What a runner can do just now.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RunnerStatus {
    pub slots: usize,
    /// Its targets that are not being rested.
    pub ready: BTreeSet<TargetKey>,
    /// Failures that it is triaging, or could be.
    pub backlog: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Report {
    Joined(Vec<Offer>),
    /// `tally.cases` says how far the job got. Without a job, it is the tally of a triage.
    Worked {
        target: TargetKey,
        job: Option<JobId>,
        tally: Box<Tally>,
        usage: Usage,
    },
    Found {
        target: TargetKey,
        profile: Option<Profile>,
        finding: Box<Finding>,
    },
    Checked(Box<Checked>),
    KeptCase(Box<KeptCase>),
    Rested {
        target: TargetKey,
        reason: String,
        length: Duration,
    },
}

/// What another target made of a finding's case.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checked {
    pub finding: FindingId,
    pub attempt: Attempt,
    pub verdict: Verdict,
    /// Every target on the attempt's route.
    pub targets: Vec<TargetInfo>,
    /// The target that was checked, if it is another version of the culprit and has the fault.
    pub culprit: Option<warpsmith_oracle::TargetId>,
}

/// A case that is no finding, but worth a look.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeptCase {
    pub route: Route,
    /// Absent if it could not be made.
    pub case: Option<Case>,
    pub why: WhyKept,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WhyKept {
    /// The lab itself may be wrong about it, for this reason.
    Suspect(String),
    /// It compiled far slower than its size predicts.
    Slow { took: Duration, predicted: Duration },
}
