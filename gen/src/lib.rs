//! Makes the kernels that the lab tests with, and knows what each must do.
//!
//! Everything here is a pure function of its arguments: no driver, file or clock is touched.

pub mod capabilities;
pub mod case;
pub mod config;
pub mod corpus;
mod emit;
mod eval;
mod float;
mod generate;
pub mod ir;
mod lower;
pub mod mutate;
mod observe;
pub mod ops;
pub mod scalar;
mod settle;
pub mod sketch;
pub mod syntax;

pub use capabilities::{Capabilities, Feature, MatrixShape, Requirements};
pub use case::{Case, Language, Launch};
pub use config::{Config, Construct, GENERATOR_VERSION, Profile, bytes_of_seed};
pub use eval::Undefined;
pub use generate::generate;
pub use ir::{Program, all_constructs};
pub use lower::Lowered;
pub use observe::Observation;
pub use scalar::Scalar;
