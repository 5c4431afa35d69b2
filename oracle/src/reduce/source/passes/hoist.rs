//! Replaces a branch, loop or block by what it holds.

use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Kind, Node, Tree};

use super::super::edit::Edit;

pub fn bodies(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    tree.nodes().filter(|node| node.is_whole()).flat_map(|node| alternatives(case, node)).collect()
}

fn alternatives(case: &Case, node: Node) -> Vec<Edit> {
    let text = |node: Node| case.source[node.span()].to_vec();
    let statements = || node.children().filter(|child| child.kind().is_statement());
    let is_nested = node.parent().is_some_and(|parent| parent.kind() != Kind::Function);
    let replacements = match node.kind() {
        Kind::If => {
            let otherwise =
                node.children().filter(|child| child.kind() == Kind::Else).flat_map(Node::children);
            let condition = node.children().next().map(|condition| [text(condition), b";".into()].concat());
            statements().chain(otherwise).map(text).chain(condition).collect()
        }
        // A `for` loop's own variable stays with its body.
        Kind::Loop | Kind::Switch | Kind::Case | Kind::Labelled => {
            vec![statements().flat_map(text).collect()]
        }
        Kind::Block if is_nested => {
            let span = node.span();
            let stands_in_block = node.parent().is_some_and(|parent| parent.kind() == Kind::Block);
            let inside = case.source.get(span.start + 1..span.end - 1).unwrap_or_default().trim_ascii();
            match (stands_in_block, statements().count()) {
                (false, 0) => vec![b";".into()],
                (true, _) | (false, 1) => vec![inside.into()],
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    };
    replacements.into_iter().map(|replacement| Edit::replace(node.span(), replacement)).collect()
}
