//! Turns findings into what people read and run: repro folders and the HTML report.

pub mod bundle;
mod error;
mod host;
pub mod known;
pub mod page;
pub mod replay;
pub mod repro;
mod text;

pub use error::Error;
