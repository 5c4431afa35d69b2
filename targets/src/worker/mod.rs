//! No driver runs in the main process. A worker is a child process that loads one driver or
//! compiler and tries one case after another, until it dies or is retired.
//!
//! `process`, `requests` and `watch` are the parent's side, `serve` and `trap` the child's.

pub mod frames;
mod orphans;
mod process;
mod protocol;
mod requests;
mod serve;
mod trap;
mod usage;
mod watch;

pub(crate) use process::Worker;
pub(crate) use requests::Start;
pub use serve::serve;
pub use watch::Spent;

/// The hidden subcommand under which a worker program must call [`serve`].
pub const SUBCOMMAND: &str = "serve-target";
