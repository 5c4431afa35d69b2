//! A target is one compiler under test: a driver with its device, a GLSL front end, or an offline
//! compiler.

mod info;

pub use info::{Api, TargetId, TargetInfo};
