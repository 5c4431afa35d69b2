//! A pass looks at a case and proposes edits, the most promising first. It needs no driver and
//! promises nothing: the search finds out which edits keep the fault.

pub mod brackets;
pub mod expressions;
pub mod hoist;
pub mod includes;
pub mod inline;
pub mod launch;
pub mod lines;
pub mod macros;
pub mod options;
pub mod parameters;
pub mod results;
pub mod statements;
#[cfg(test)]
mod tests;
pub mod tokens;
pub mod unused;

use warpsmith_gen::Case;

use super::edit::Edit;

#[derive(Clone, Copy)]
pub enum Pass {
    /// Most of its edits can be made together, so they are tried in halves, then quarters, and so on.
    Bulk(fn(&Case) -> Vec<Edit>),
    /// The same for each depth of nesting in turn, since an outer edit makes the inner ones needless.
    Layered(fn(&Case, usize) -> Option<Vec<Edit>>),
    /// Each of its edits needs those before it, so only leading parts of the list are tried.
    Leading(fn(&Case) -> Vec<Edit>),
    /// Its edits are alternatives, or seldom succeed.
    Single(fn(&Case) -> Vec<Edit>),
}

use Pass::*;

/// What changes nothing that the kernel does.
pub const HARMLESS: &[Pass] = &[Bulk(unused::functions)];

/// These remove most of a large kernel in few tries, and are repeated before any other is tried.
/// The launch comes first, since a kernel that need not run is cheaper to try and needs no guard.
pub const COARSE: &[Pass] = &[
    Single(launch::none),
    Leading(unused::kernels),
    Bulk(unused::declarations),
    Layered(brackets::unparsed),
    Layered(statements::delete),
    Bulk(unused::declarations),
    Bulk(expressions::values),
    Bulk(unused::declarations),
];

/// From what knows most about the language to what knows least.
pub const FINE: &[Pass] = &[
    Bulk(macros::directives),
    Single(hoist::bodies),
    Single(launch::smaller),
    Single(expressions::simplify),
    Bulk(unused::declarations),
    Single(parameters::unused),
    Single(inline::functions),
    Single(inline::names),
    Single(results::discard),
    Single(macros::each),
    Single(options::each),
];

/// These try nearly everything and seldom succeed, so they wait until nothing else does.
pub const LAST: &[Pass] = &[Bulk(lines::delete), Single(brackets::pairs), Single(tokens::delete)];
