//! Tries cases on real compilers and drivers, judges what comes back, and turns each failure into
//! a finding.

mod attempt;
pub mod bisect;
mod brackets;
pub mod case_file;
pub mod check;
pub mod diagnostic;
mod error;
pub mod finding;
pub mod fuzz;
pub mod install;
pub mod judge;
mod lab;
pub mod outcome;
pub mod reduce;
pub mod route;
pub mod target;
pub mod triage;
pub mod verdict;

pub use attempt::Attempt;
pub use diagnostic::Diagnostic;
pub use error::Error;
pub use finding::{Finding, FindingId};
pub use lab::{Deadlines, Lab, LabOptions, Loss, is_named};
pub use route::{Route, Step};
pub use verdict::{Judgement, Verdict};
pub use warpsmith_targets::discover::Missing;
pub use warpsmith_targets::{Api, Form, LossKind, Outcome, Stage, TargetId, TargetInfo, clock, file, worker};
