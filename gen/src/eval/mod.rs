//! The reference.

mod cell;

pub use cell::Cell;
