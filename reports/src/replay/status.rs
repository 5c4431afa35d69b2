//! What a retest comes to.

use serde::Serialize;
use warpsmith_oracle::TargetId;

/// Where targets differ the first counts, though any result counts before `Untested`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    StillFailing,
    /// It fails, and not as it did.
    Changed,
    Fixed,
    Untested,
    /// It is right on a target that is no version of its culprit, which says nothing of a fix.
    RightElsewhere,
}

/// What one target makes of the case today.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Retest {
    pub target: TargetId,
    pub status: Status,
    pub tries: u32,
    /// What it does instead, or why it could not be tried.
    pub detail: Option<String>,
}

impl Status {
    pub const fn fails(self) -> bool {
        matches!(self, Status::StillFailing | Status::Changed)
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Status::StillFailing => "still failing",
            Status::Changed => "changed",
            Status::Fixed => "fixed",
            Status::RightElsewhere => "right on another driver",
            Status::Untested => "untested",
        })
    }
}
