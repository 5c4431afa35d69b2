//! Tries cases on real compilers and drivers, judges what comes back, and turns each failure into
//! a finding.

pub mod case_file;
pub mod check;
pub mod diagnostic;
mod discover;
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
pub mod worker;

pub use diagnostic::Diagnostic;
pub use discover::Missing;
pub use error::Error;
pub use finding::{Finding, FindingId};
pub use lab::{Deadlines, Lab, LabOptions};
pub use outcome::{Attempt, Outcome, Stage};
pub use route::Route;
pub use target::{Api, TargetId, TargetInfo};
pub use verdict::{Judgement, Verdict};
