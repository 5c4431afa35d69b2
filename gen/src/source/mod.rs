//! Kernels as text, which may be anyone's and need not be valid: their syntax and signatures, mutants
//! and variants of them, and sketches.

mod extract;
mod items;
pub mod mutate;
pub mod signature;
pub mod sketch;
mod strict;
pub mod syntax;
mod usage;

pub use extract::{alone, flattened};
pub use strict::{Leeway, leeway, with_strict_floats};
pub use usage::Usage;
