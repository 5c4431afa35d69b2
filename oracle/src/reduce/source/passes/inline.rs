//! Writes a variable's value, a typedef's type or a function's body where it is used.

use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Kind, Node, Role, Tree};

use super::super::edit::{Edit, apply};
use super::super::names::{Uses, calls, declarators, declared, name, parameters, scope};

pub fn names(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let uses = Uses::of(&tree);
    let inline = |node: Node| {
        let [declarator] = declarators(node).collect::<Vec<_>>()[..] else { return None };
        let text = match node.kind() {
            Kind::Declaration => operand(case, declarator.child(Role::Value)?),
            Kind::Typedef => case.source[node.child(Role::Type)?.span()].into(),
            _ => return None,
        };
        let name = &name(declarator)?.text;
        let places = uses.within(name, scope(node));
        Some(places.fold(Edit::delete(node.span()), |edit, at| edit.and(at..at + name.len(), text.clone())))
    };
    // A name that a macro produced is not where it seems to be.
    let is_written = |edit: &Edit| edit.splices.iter().all(|(span, _)| span.end <= case.source.len());
    tree.nodes().rev().filter(|node| node.is_whole()).filter_map(inline).filter(is_written).collect()
}

/// A function that is called once: its statements go before the caller's, and its result in the call's place.
pub fn functions(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let functions = tree.root().children().filter(|node| node.kind() == Kind::Function && node.is_whole());
    functions.filter_map(|function| into_caller(case, &tree, function)).collect()
}

fn into_caller(case: &Case, tree: &Tree, function: Node) -> Option<Edit> {
    let [(call, arguments)] = &calls(tree, &declared(function).first()?.text).collect::<Vec<_>>()[..] else {
        return None;
    };
    let bound: Vec<_> = parameters(function).into_iter().map(declared).zip(arguments).collect();
    let substituted = |node: Node| {
        let (start, source) = (node.span().start, case.source[node.span()].into());
        let edits = node.tokens().iter().filter_map(|token| {
            let (_, argument) =
                bound.iter().find(|(names, _)| names.iter().any(|name| name.text == token.text))?;
            Some(Edit::replace(token.span.start - start..token.span.end - start, operand(case, **argument)))
        });
        let part = Case { source, launch: Default::default(), ..*case };
        Vec::from(apply(&part, &edits.collect::<Vec<_>>()).source)
    };
    let mut body: Vec<_> = function.child(Role::Body)?.children().collect();
    let result = body.pop_if(|last| last.kind() == Kind::Return).and_then(|last| last.children().next());
    let result = result.map_or(Vec::new(), |value| [b"(".into(), substituted(value), b")".into()].concat());
    let mut outer = std::iter::successors(Some(*call), |node| node.parent());
    let statement =
        outer.find(|node| node.parent().is_some_and(|parent| parent.kind() == Kind::Block))?.span();
    let before = [
        body.into_iter().flat_map(substituted).collect(),
        case.source[statement.start..call.span().start].to_vec(),
    ];
    Some(
        Edit::delete(function.span())
            .and(statement.start..call.span().end, [before.concat(), result].concat()),
    )
}

/// An expression's text, fit to stand anywhere.
fn operand(case: &Case, value: Node) -> Vec<u8> {
    use Kind::*;
    let text = &case.source[value.span()];
    match value.kind() {
        Identifier | Literal | Call | Subscript | Selection | Parenthesised => text.into(),
        _ => [b"(", text, b")"].concat(),
    }
}
