//! Shrinks a failing case while the fault stays the same.

pub(crate) mod program;
pub mod source;
