//! Makes the kernels that the lab tests with, and knows what each must do.
//!
//! Everything here is a pure function of its arguments: no driver, file or clock is touched.

pub mod capabilities;
pub mod case;
pub mod config;
pub mod construct;
pub mod corpus;
mod dice;
mod emit;
mod eval;
pub mod facts;
mod float;
mod generate;
mod guard;
pub mod ir;
mod lang;
mod language;
mod lower;
mod observe;
pub mod ops;
mod options;
pub mod pattern;
mod profiles;
pub mod scalar;
pub mod source;
pub mod sweep;

pub use capabilities::{Capabilities, Feature, MatrixShape, Requirements};
pub use case::{Case, Language, Launch};
pub use config::{Config, Construct, GENERATOR_VERSION, Profile, bytes_of_seed};
pub use construct::Part;
pub use eval::Undefined;
pub use ir::{Program, all_constructs};
pub use lower::Lowered;
pub use observe::Observation;
pub use profiles::generate;
pub use scalar::Scalar;
pub use source::{mutate, sketch, syntax};
