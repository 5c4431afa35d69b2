//! Replaces expressions by constants and by their own operands.

use warpsmith_gen::syntax::{Kind, Node, Role, TokenKind, Tree};
use warpsmith_gen::{Case, Scalar};

use super::super::edit::Edit;
use super::super::names::with_comma;

/// Makes initializers and results trivial, which frees the functions and variables that they use.
pub fn values(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let is_value = |node: &Node| {
        let parent = node.parent().map(Node::kind);
        parent == Some(Kind::Return) || (parent == Some(Kind::InitDeclarator) && node.role() == Role::Value)
    };
    let values = tree.nodes().rev().filter(|node| is_value(node) && node.is_whole());
    values.filter_map(|node| Some(Edit::replace(node.span(), zero(case, node)?))).collect()
}

/// A zero of the type that `value` is given to, unless it is no shorter.
fn zero(case: &Case, value: Node) -> Option<Vec<u8>> {
    let mut outer = std::iter::successors(value.parent(), |node| node.parent());
    let ty =
        outer.find(|node| matches!(node.kind(), Kind::Declaration | Kind::Function))?.child(Role::Type)?;
    let is_constant = value.tokens().iter().all(|token| token.kind != TokenKind::Word);
    match value.kind() {
        Kind::InitializerList => (value.tokens().len() > 3).then(|| b"{0}".into()),
        _ if is_constant => None,
        _ if case.language.facts().initialiser_lists => Some(b"0".into()),
        _ => Some([&case.source[ty.span()], b"(0)"].concat()),
    }
}

/// The largest expressions come first.
pub fn simplify(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    tree.nodes().filter(|node| node.is_whole()).flat_map(|node| alternatives(case, node)).collect()
}

fn alternatives(case: &Case, node: Node) -> Vec<Edit> {
    let shorten_list =
        |list: Vec<Node>| (0..list.len()).map(|at| Edit::delete(with_comma(&list, at))).collect();
    match node.kind() {
        Kind::InitializerList => shorten_list(node.children().collect()),
        Kind::Declaration | Kind::Member => {
            let declarators: Vec<_> = node.children().filter(|it| it.role() == Role::Declarator).collect();
            if declarators.len() > 1 { shorten_list(declarators) } else { Vec::new() }
        }
        Kind::InitDeclarator => {
            let name = node.child(Role::Declarator);
            Vec::from_iter(name.map(|name| Edit::delete(name.span().end..node.span().end)))
        }
        kind if kind.is_expression() && has_value(node) => {
            let operands = operands(node).into_iter().map(|operand| case.source[operand.span()].to_vec());
            let replacements = constants(case, node).iter().map(|it| it.as_bytes().to_vec()).chain(operands);
            replacements.map(|text| Edit::replace(node.span(), text)).collect()
        }
        _ => Vec::new(),
    }
}

/// Leaves out names being declared or called, and the brackets that a statement needs.
fn has_value(node: Node) -> bool {
    let parent = node.parent().map(Node::kind);
    match node.role() {
        Role::Declarator | Role::Name | Role::Type => false,
        Role::Operand => parent != Some(Kind::Call),
        Role::Condition => node.kind() != Kind::Parenthesised || parent == Some(Kind::Conditional),
        _ => true,
    }
}

fn constants(case: &Case, node: Node) -> &'static [&'static str] {
    let needs_a_place = match node.parent().map(Node::kind) {
        Some(Kind::Assignment) => node.role() == Role::Left,
        Some(Kind::Subscript | Kind::Selection) => node.role() == Role::Operand,
        Some(Kind::Update | Kind::ExpressionStatement) => true,
        _ => false,
    };
    let is_condition =
        [Some(node), node.parent()].into_iter().flatten().any(|it| it.role() == Role::Condition);
    match case.language.facts().condition {
        _ if needs_a_place => &[],
        Scalar::Bool if is_condition => &["true", "false", "0"],
        _ => &["0", "1"],
    }
}

fn operands(node: Node<'_>) -> Vec<Node<'_>> {
    let holder = node.child(Role::Arguments).unwrap_or(node);
    holder.children().filter(|child| child.kind().is_expression() && child.is_whole()).collect()
}
