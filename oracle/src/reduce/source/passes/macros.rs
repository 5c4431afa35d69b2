//! Expands macros and decides conditionals, so that the other passes see plain code.

use itertools::Itertools;
use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Directive, Tree};

use super::super::edit::Edit;
use super::super::layout::spell;

/// Directives that speak to the compiler rather than to the preprocessor.
fn is_kept(directive: &Directive) -> bool {
    directive.active && matches!(directive.name(), "pragma" | "version" | "extension" | "include" | "error")
}

/// The whole source, preprocessed.
pub fn all(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    if tree.directives().iter().all(is_kept) && !tree.tokens().iter().any(|token| token.expanded) {
        return Vec::new();
    }
    let (mut source, mut rest) = (Vec::new(), tree.tokens());
    for directive in tree.directives().iter().filter(|directive| is_kept(directive)) {
        let before;
        (before, rest) = rest.split_at(rest.partition_point(|token| token.span.start < directive.span.start));
        source.extend([&spell(before), &b"\n"[..], &case.source[directive.span.clone()], b"\n"].concat());
    }
    source.extend(spell(rest));
    vec![Edit::replace(0..case.source.len(), source)]
}

/// For a fault that needs some of the preprocessor's work left to the driver: one macro expanded
/// wherever it is used, and its definition deleted.
pub fn each(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let runs = tree.tokens().chunk_by(|a, b| a.span == b.span).filter(|run| run[0].expanded).collect_vec();
    let definitions = tree.directives().iter().filter(|directive| directive.name() == "define");
    let expand = |definition: &Directive| {
        let name = &definition.tokens.get(1)?.text;
        let uses = runs.iter().filter(|run| case.source[run[0].span.clone()].starts_with(name));
        Some(uses.fold(Edit::delete(definition.span.clone()), |edit, run| {
            edit.and(run[0].span.clone(), spell(run))
        }))
    };
    all(case).into_iter().chain(definitions.filter_map(expand)).collect()
}

/// Deletes each directive, and each conditional with or without what it holds.
pub fn directives(case: &Case) -> Vec<Edit> {
    let (tree, mut open, mut edits) = (Tree::of(case), Vec::new(), Vec::new());
    for directive in tree.directives() {
        let span = directive.span.clone();
        match directive.name() {
            "if" | "ifdef" | "ifndef" => open.push(span),
            "endif" => {
                let Some(start) = open.pop() else { continue };
                edits.push(Edit::delete(start.start..span.end));
                edits.push(Edit::delete(start).and(span, ""));
            }
            "version" => {}
            _ => edits.push(Edit::delete(span)),
        }
    }
    edits
}
