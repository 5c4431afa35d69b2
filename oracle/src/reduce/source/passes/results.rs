//! Makes a function `void`.

use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Kind, Node, Role, Tree};

use super::super::edit::Edit;

/// With and without the values that it returned.
pub fn discard(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let functions = tree.root().children().filter(|node| node.kind() == Kind::Function);
    functions.flat_map(|function| [false, true].map(|keep| void(case, function, keep))).flatten().collect()
}

fn void(case: &Case, function: Node, keep_values: bool) -> Option<Edit> {
    let edit = Edit::replace(function.child(Role::Type)?.span(), "void");
    let returns = function.subtree().filter(|node| node.kind() == Kind::Return);
    Some(returns.fold(edit, |edit, node| {
        let value = node.children().next().filter(|_| keep_values);
        edit.and(node.span(), value.map_or(Vec::new(), |value| [&case.source[value.span()], b";"].concat()))
    }))
}
