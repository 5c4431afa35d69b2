//! What is known of labels while a function is being read.

use std::collections::HashMap;

/// The labels of one block, and the branches that are still to be pointed at theirs.
#[derive(Default)]
pub(super) struct Labels<'a> {
    pub positions: HashMap<&'a str, usize>,
    /// From `.branchtargets`.
    pub tables: HashMap<&'a str, Vec<&'a str>>,
    pub pending: Vec<Reference<'a>>,
}

pub(super) struct Reference<'a> {
    pub label: &'a str,
    pub instruction: usize,
    /// Which of an indexed branch's targets it is.
    pub entry: usize,
}
