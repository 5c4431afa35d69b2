//! Deletes statements and definitions, the outermost first.

use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Kind, Node, Tree};

use super::super::edit::Edit;
use super::super::names::{Uses, is_binding};
use super::unused::with_semicolon;

/// Leaves out declarations that are in use, whose deletion could only fail.
pub fn delete(case: &Case, depth: usize) -> Option<Vec<Edit>> {
    let tree = Tree::of(case);
    let uses = Uses::of(&tree);
    let mut layer = vec![tree.root()];
    for _ in 0..=depth {
        layer = layer.into_iter().flat_map(items).collect();
    }
    let must_stay =
        |node: Node| uses.need(node) || is_result(node) || (case.launch.can_run() && is_binding(node));
    let can_go = |node: &&Node| node.is_whole() && !must_stay(**node);
    let edits = layer.iter().rev().filter(can_go).map(|node| Edit::delete(with_semicolon(case, *node)));
    (!layer.is_empty()).then(|| edits.collect())
}

/// The nearest nodes below `node` that could be left out.
fn items(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(parent) = pending.pop() {
        let is_list = matches!(parent.kind(), Kind::Root | Kind::Block | Kind::Members | Kind::Case);
        for child in parent.children().filter(|child| !child.kind().is_expression()) {
            if is_list || child.kind() == Kind::Else { found.push(child) } else { pending.push(child) }
        }
    }
    found.sort_by_key(|item| item.span().start);
    found
}

/// Whether it is the `return` that gives a function its value.
fn is_result(node: Node) -> bool {
    let function = node.parent().and_then(Node::parent).filter(|outer| outer.kind() == Kind::Function);
    node.kind() == Kind::Return && node.children().next().is_some() && function.is_some()
}
