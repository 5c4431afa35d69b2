//! Makes the kernels that the lab tests with, and knows what each must do.
//!
//! Everything here is a pure function of its arguments: no driver, file or clock is touched.

pub mod capabilities;
pub mod case;
pub mod config;
mod eval;
mod float;
pub mod ir;
pub mod ops;
pub mod scalar;
pub mod syntax;

pub use capabilities::{Capabilities, Feature, MatrixShape, Requirements};
pub use case::{Case, Language, Launch};
pub use config::{Config, Construct, Profile};
pub use scalar::Scalar;
