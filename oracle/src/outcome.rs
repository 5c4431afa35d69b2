//! What happened when a case was tried on a route. An outcome is a fact; a verdict interprets it.

pub use warpsmith_targets::{Outcome, Stage};

pub use crate::attempt::{Artifact, Attempt, Timing, Trace};
