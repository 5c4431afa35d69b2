//! The campaign's report: one self-contained HTML page.

mod overview;

pub use overview::{Baseline, FindingRow, MutantCounts, Overview, SlowKernel, TargetRow};
