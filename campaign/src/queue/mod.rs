//! All that passes between the coordinator, which plans and keeps the records, and the crews, which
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
use crate::job::{Job, JobId, LaneId, Offer};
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
    /// The crews that are alive.
    fn rosters(&self) -> Result<Vec<Roster>, Error>;
    /// Tells the crews to stop.
    fn close(&self) -> Result<(), Error>;

    // A crew's side.

    /// Says that this crew is alive, and asks whether it is still wanted.
    fn attend(&self, roster: Roster) -> Result<Phase, Error>;
    /// Takes a job from the first of these lanes that has one.
    fn lease(&self, lanes: &[LaneId]) -> Result<Option<Job>, Error>;
    /// Sends a report. One that settles a job ends the lease on it in the same step.
    fn post(&self, report: Report) -> Result<(), Error>;
    fn known_faults(&self) -> Result<Vec<KnownFault>, Error>;
    /// Says that this crew has sent its last report.
    fn leave(&self) -> Result<(), Error>;
}

/// The rhythm that suits a queue's cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// How long a job should take.
    pub job: Duration,
    /// How often a crew attends, and how long one that found no job waits.
    pub heartbeat: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Running,
    Over,
}

/// What a crew can do just now.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub slots: usize,
    /// Its lanes that are not being rested.
    pub ready: BTreeSet<LaneId>,
    /// Failures that it is triaging, or could be.
    pub backlog: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Report {
    Joined(Vec<Offer>),
    /// `tally.cases` says how far the job got. Without a job, it is the tally of a triage.
    Worked {
        lane: LaneId,
        job: Option<JobId>,
        tally: Box<Tally>,
        usage: Usage,
    },
    Found {
        lane: LaneId,
        profile: Option<Profile>,
        finding: Box<Finding>,
    },
    Checked(Box<Checked>),
    Specimen(Box<Specimen>),
    Rested {
        lane: LaneId,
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
pub(crate) struct Specimen {
    pub route: Route,
    /// Absent if it could not be made.
    pub case: Option<Case>,
    pub interest: Interest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Interest {
    /// The lab itself may be wrong about it, for this reason.
    Suspect(String),
    /// It compiled far slower than its size predicts.
    Slow { took: Duration, predicted: Duration },
}
