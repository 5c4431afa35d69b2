//! Campaigns: scheduling cases over targets, and the store that they resume from.
//!
//! A *coordinator* plans jobs, one queue of them for each target, and keeps the records in the
//! campaign's folder. A *runner* is one machine's targets at work: it makes the cases of each job,
//! tries them, and triages what fails. The two meet only at a *queue*.

// Without the fleet, what only it uses is left unused.
#![cfg_attr(not(feature = "fleet"), allow(dead_code, unused_imports))]

mod backlog;
mod baseline;
mod coordinator;
mod corpus;
mod description;
mod error;
mod failure;
mod findings;
#[cfg(test)]
mod fixtures;
#[cfg_attr(not(feature = "fleet"), path = "no_fleet.rs")]
mod fleet;
mod folder;
mod incident;
mod job;
mod kept_cases;
mod latency;
mod machine;
mod mark;
mod marking;
mod merge;
mod night;
mod overview;
mod plan;
mod progress;
mod queue;
mod repro_folders;
mod run;
mod runner;
mod status;
mod store;
mod summary;
mod sweep;
mod tally;
mod threads;
mod tuning;

pub use description::Description;
pub use error::Error;
pub use findings::{Listed, findings, findings_since};
#[cfg(not(feature = "fleet"))]
pub use fleet::run_with_workers;
pub use fleet::{Load, simulate_workers, work};
pub use mark::Mark;
pub use marking::{mark, unmark};
pub use merge::merge;
pub use night::night;
pub use overview::write_report;
pub use progress::{Event, Observer, Progress, TargetProgress};
pub use run::run;
#[cfg(feature = "fleet")]
pub use run::run_with_workers;
pub use tuning::default_bodies;

const LAB_VERSION: &str = env!("CARGO_PKG_VERSION");
