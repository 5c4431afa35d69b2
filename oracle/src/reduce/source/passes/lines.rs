//! Deletes lines.

use bstr::ByteSlice;
use warpsmith_gen::Case;

use super::super::edit::Edit;

pub fn delete(case: &Case) -> Vec<Edit> {
    let mut end = case.source.len();
    let delete = |line: &[u8]| {
        end -= line.len();
        Edit::delete(end..end + line.len())
    };
    case.source.lines_with_terminator().rev().map(delete).collect()
}
