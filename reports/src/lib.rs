//! Turns findings into what people read and run: repro folders and the HTML report.

pub mod page;
