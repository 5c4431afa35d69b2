//! The rows that take or give floats.

use super::Row;

pub fn rows() -> Vec<Row> {
    Vec::new()
}
