//! An interpreter for the PTX that compilers emit. Each instruction is written from the PTX ISA, and
//! none shares code with the lab's reference, so the two cannot agree on a mistake by accident.
//!
//! It never guesses. A value that the ISA leaves open (`.approx`, division by zero, memory that was
//! never written) is *unknown*, bit by bit, and so is what is computed from it. An instruction that
//! it does not know, or a store that hangs on an unknown value, ends the run as [`Error::Unsupported`].
//!
//! ```
//! use warpsmith_ptx::{Argument, Launch, Module};
//!
//! let module = Module::parse(
//!     ".entry k(.param .u64 out) {
//!          .reg .b64 %rd;
//!          ld.param.u64 %rd, [out];
//!          st.global.u8 [%rd], 7;
//!      }",
//! )?;
//! let launch = Launch::new([1; 3], [1; 3], vec![Argument::Buffer(&[0, 0])]);
//! assert_eq!(module.run("k", &launch)?[0].bytes, [7, 0]);
//! # Ok::<(), warpsmith_ptx::Error>(())
//! ```

#![forbid(unsafe_code)]

mod address;
mod code;
mod error;
mod float;
mod isa;
mod launch;
mod machine;
mod parse;
mod types;
mod value;

pub use code::Module;
pub use error::Error;
pub use launch::{Argument, Launch};
pub use machine::{Contents, Executed};
