//! The integer rows of CUDA C. Each gives its spelling for a choice of types, or none where CUDA has
//! no such operation.

mod integers;
mod ptx;
mod simd;
#[cfg(test)]
mod tests;

use super::Row;
use super::row::row;
use super::shape::WORDS;
use crate::Scalar;

/// `others` are the rows of the other languages, whose meanings it shares where it can.
pub fn rows(others: &[Row]) -> Vec<Row> {
    [integers::rows(others), simd::rows(), ptx::rows()].concat()
}

/// Starts a row for one of the machine's own operations, on 32-bit scalars.
fn native(name: &str, operands: usize) -> Row {
    row(name, operands).on(WORDS).widths(&[1]).native()
}

/// The letter that says whether a type is signed, in PTX and in the names of intrinsics.
fn sign(scalar: Scalar) -> char {
    if scalar.is_signed() { 's' } else { 'u' }
}

/// The type's name in PTX.
fn ptx_type(scalar: Scalar) -> String {
    format!("{}{}", sign(scalar), scalar.bits())
}

/// The part of a word that is numbered `at`, as an integer of the part's type.
fn part(scalar: Scalar, word: i128, at: u32) -> i128 {
    scalar.integer(scalar.wrap(word >> (at * scalar.bits())))
}

fn clamp(scalar: Scalar, value: i128) -> i128 {
    value.clamp(scalar.least(), scalar.greatest())
}
