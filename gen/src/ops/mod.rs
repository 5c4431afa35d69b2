//! The table of operations. A row holds all that the lab knows of one: its types, its spelling and
//! clause in each language, its meaning, its domain, and the guard that keeps operands inside it.

mod bits;
mod builtins;
mod conversions;
mod cuda;
mod float;
mod operators;
mod relational;

#[cfg(test)]
mod tests;

pub(crate) use crate::ir::operation::{Application, Context, Domain, Entry, Row, entries, row, shape};
pub use crate::ir::operation::{Instance, Operation, Term, find};

impl Row {
    /// The whole table.
    pub(crate) fn all() -> Vec<Row> {
        let rows = [
            operators::rows(),
            builtins::rows(),
            bits::rows(),
            relational::rows(),
            conversions::rows(),
            float::rows(),
        ]
        .concat();
        let cuda = cuda::rows(&rows);
        [rows, cuda].concat()
    }
}
