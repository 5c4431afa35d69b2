//! Tries cases on real compilers and drivers, judges what comes back, and turns each failure into
//! a finding.

pub mod case_file;
pub mod diagnostic;
pub mod finding;
pub mod outcome;
pub mod route;
pub mod target;
pub mod verdict;

pub use diagnostic::Diagnostic;
pub use finding::{Finding, FindingId};
pub use outcome::{Attempt, Outcome, Stage};
pub use route::Route;
pub use target::{Api, TargetId, TargetInfo};
pub use verdict::{Judgement, Verdict};
