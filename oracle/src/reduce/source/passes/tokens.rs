//! Deletes a few tokens at a time.

use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Token, tokens};

use super::super::edit::Edit;

const LONGEST_RUN: usize = 3;

pub fn delete(case: &Case) -> Vec<Edit> {
    let tokens = tokens(&case.source);
    let runs =
        (0..tokens.len()).rev().flat_map(|start| (1..=LONGEST_RUN).rev().map(move |len| start..start + len));
    let span = |run: &[Token]| run[0].span.start..run[run.len() - 1].span.end;
    runs.filter_map(|run| tokens.get(run)).map(|run| Edit::delete(span(run))).collect()
}
