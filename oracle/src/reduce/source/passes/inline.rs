//! Writes a variable's value, a typedef's type or a function's body where it is used.

use std::collections::HashMap;

use itertools::Itertools;
use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Kind, Node, Role, Tree};

use super::super::edit::{Edit, apply};
use super::super::names::{Uses, calls, declarators, declared, name, parameters, scope};

pub fn names(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let uses = Uses::of(&tree);
    let inline = |node: Node| {
        let (name, text) = meaning(case, node)?;
        let places = uses.within(&name, scope(node));
        Some(places.fold(Edit::delete(node.span()), |edit, at| edit.and(at..at + name.len(), text.clone())))
    };
    // A name that a macro produced is not where it seems to be.
    let is_written = |edit: &Edit| edit.splices.iter().all(|(span, _)| span.end <= case.source.len());
    tree.nodes().rev().filter(|node| node.is_whole()).filter_map(inline).filter(is_written).collect()
}

/// The name that a declaration, typedef or assignment gives a meaning, and that meaning.
fn meaning(case: &Case, node: Node) -> Option<(Vec<u8>, Vec<u8>)> {
    let only_declarator = declarators(node).exactly_one().ok();
    let (named, text) = match node.kind() {
        Kind::Declaration => (only_declarator?, operand(case, only_declarator?.child(Role::Value)?)),
        Kind::Typedef => (only_declarator?, case.source[node.child(Role::Type)?.span()].to_vec()),
        Kind::ExpressionStatement => {
            let assignment = node.children().next().filter(|it| it.kind() == Kind::Assignment)?;
            let variable = assignment.child(Role::Left).filter(|it| it.kind() == Kind::Identifier)?;
            (variable, operand(case, assignment.child(Role::Right)?))
        }
        _ => return None,
    };
    Some((name(named)?.text.to_vec(), text))
}

/// A function that is called once: its statements go before the caller's, and its result in the call's place.
pub fn functions(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let functions = tree.root().children().filter(|node| node.kind() == Kind::Function && node.is_whole());
    functions.filter_map(|function| into_caller(case, &tree, function)).collect()
}

fn into_caller(case: &Case, tree: &Tree, function: Node) -> Option<Edit> {
    let (call, arguments) = calls(tree, &declared(function).first()?.text).exactly_one().ok()?;
    let outer = std::iter::successors(Some(call), |node| node.parent());
    let statement =
        outer.clone().find(|node| node.parent().is_some_and(|it| it.kind() == Kind::Block))?.span();
    let caller = outer.clone().find(|node| node.kind() == Kind::Function)?;
    let block = function.child(Role::Body)?;

    // A parameter that is written to becomes a variable, and any other gives way to its argument.
    let bound = parameters(function).into_iter().zip(arguments);
    let (written, read): (Vec<_>, Vec<_>) = bound.partition(|(parameter, _)| is_assigned(*parameter, block));
    let variables = block.children().chain(written.iter().map(|(parameter, _)| *parameter));
    let mut spellings = fresh_names(variables, caller);
    for (parameter, argument) in read {
        spellings
            .extend(declared(parameter).first().map(|name| (name.text.to_vec(), operand(case, argument))));
    }

    let mut text = Vec::new();
    for (parameter, argument) in written {
        text.extend(
            [respelt(case, parameter, &spellings), b" = ".to_vec(), operand(case, argument), b";".to_vec()]
                .concat(),
        );
    }
    let mut body = block.children().collect_vec();
    let result = body.pop_if(|last| last.kind() == Kind::Return).and_then(|last| last.children().next());
    text.extend(body.into_iter().flat_map(|node| respelt(case, node, &spellings)));
    text.extend_from_slice(&case.source[statement.start..call.span().start]);
    if let Some(value) = result {
        text.extend([b"(".to_vec(), respelt(case, value, &spellings), b")".to_vec()].concat());
    }
    Some(Edit::delete(function.span()).and(statement.start..call.span().end, text))
}

/// Names, each with what to write instead.
type Spellings = HashMap<Vec<u8>, Vec<u8>>;

fn is_assigned(parameter: Node, body: Node) -> bool {
    let mut changes = body.subtree().filter(|node| matches!(node.kind(), Kind::Assignment | Kind::Update));
    let is_parameter = |place: Node| {
        place.kind() == Kind::Identifier
            && declared(parameter).iter().any(|name| name.text == place.tokens()[0].text)
    };
    changes.any(|change| change.children().next().is_some_and(is_parameter))
}

/// Numbers the names that `declarations` share with `caller`.
fn fresh_names<'t>(declarations: impl Iterator<Item = Node<'t>>, caller: Node) -> Spellings {
    let is_taken = |name: &[u8]| caller.tokens().iter().any(|token| *token.text == *name);
    let names = declarations.flat_map(declared).map(|name| name.text.to_vec()).filter(|name| is_taken(name));
    let rename = |name: Vec<u8>| {
        let mut numbered =
            (2..u32::MAX).map(|number| [name.clone(), number.to_string().into_bytes()].concat());
        let fresh = numbered.find(|fresh| !is_taken(fresh))?;
        Some((name, fresh))
    };
    names.filter_map(rename).collect()
}

fn respelt(case: &Case, node: Node, spellings: &Spellings) -> Vec<u8> {
    let start = node.span().start;
    let edits = node.tokens().iter().filter_map(|token| {
        let spelling = spellings.get(&*token.text)?.clone();
        Some(Edit::replace(token.span.start - start..token.span.end - start, spelling))
    });
    let part = Case { source: case.source[node.span()].into(), launch: Default::default(), ..*case };
    Vec::from(apply(&part, &edits.collect_vec()).source)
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
