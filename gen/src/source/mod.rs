//! Kernels as text, which may be anyone's and need not be valid: their syntax, mutants of them, and
//! sketches.

pub mod mutate;
pub mod sketch;
pub mod syntax;
