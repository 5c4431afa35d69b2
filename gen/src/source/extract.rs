//! Cuts a source down to the kernel that its launch runs. Every line keeps its number.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::items::{self, Item};
use super::syntax::{Directive, preprocess};
use crate::Case;

/// The source with the bodies of its other kernels emptied, so that it builds sooner.
pub fn alone(case: &Case) -> BString {
    let read = preprocess(&case.source, &case.launch.options);
    let items = items::items(&read.tokens, case.language);
    let mut source = case.source.clone();
    for other in unreached(case, &read.tokens, &items)
        .unwrap_or_default()
        .iter()
        .filter_map(|item| item.function.as_ref())
    {
        let (open, close) = (&read.tokens[other.body.start], &read.tokens[other.body.end - 1]);
        let inside = open.span.end..close.span.start;
        let mut depth = 0;
        let mut directives =
            read.directives.iter().filter(|directive| inside.contains(&directive.span.start));
        let is_self_contained = directives.all(|directive| {
            depth += i32::from(directive.name().starts_with("if")) - i32::from(directive.name() == "endif");
            depth >= i32::from(directive.name().starts_with("el"))
                && !["define", "undef", "include"].contains(&directive.name())
        });
        if other.is_kernel && is_self_contained && depth == 0 && !open.expanded && !close.expanded {
            source
                .get_mut(inside)
                .into_iter()
                .flatten()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        }
    }
    source
}

/// The kernel and what it calls, with macros replaced and conditions decided, so that every compiler
/// reads it as the lab does. There is none if the kernel is not found.
pub fn flattened(case: &Case) -> Option<BString> {
    let read = preprocess(&case.source, &case.launch.options);
    let items = items::items(&read.tokens, case.language);
    let mut is_kept = vec![true; read.tokens.len()];
    let mut dropped = Vec::new();
    for item in unreached(case, &read.tokens, &items)? {
        is_kept[item.tokens.clone()].fill(false);
        dropped.push(read.tokens[item.tokens.start].span.start..read.tokens[item.tokens.end - 1].span.end);
    }
    let macros: HashSet<&str> =
        read.directives.iter().filter(|it| it.name() == "define").map(|it| it.word(1)).collect();
    let still_matters = |directive: &&Directive| match directive.name() {
        "version" | "extension" | "include" => true,
        "pragma" if directive.word(1) == "OPENCL" => true,
        // One that names a macro is a hint that can no longer be read.
        "pragma" => {
            !dropped.iter().any(|span| span.contains(&directive.span.start))
                && !directive.tokens.iter().any(|token| macros.contains(token.str()))
        }
        _ => false,
    };
    let directives = read.directives.iter().filter(|directive| directive.active).filter(still_matters);
    let directives =
        directives.map(|directive| (directive.span.clone(), &case.source[directive.span.clone()][..], false));
    let tokens = read.tokens.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    let tokens = tokens.map(|(token, _)| (token.span.clone(), &token.text[..], token.expanded));

    let (mut flat, mut copied, mut was_expanded) = (BString::default(), 0, false);
    let mut line_ends = 0;
    for (span, text, is_expanded) in directives.merge_by(tokens, |a, b| a.0.start < b.0.start) {
        let gap = &case.source[copied.min(span.start)..span.start];
        line_ends += gap.find_iter("\n").count();
        if line_ends > 0 && span.start >= copied {
            let last_line = gap.rsplit_str("\n").next().unwrap_or_default();
            flat.extend(b"\n".repeat(std::mem::take(&mut line_ends)));
            flat.extend(last_line.iter().take_while(|byte| b" \t".contains(byte)));
        } else if !flat.is_empty() && (!gap.is_empty() || is_expanded || was_expanded) {
            flat.push(b' ');
        }
        flat.extend_from_slice(text);
        // A macro's arguments may go on over several lines, while its replacement is on one.
        if span.start >= copied {
            line_ends += case.source[span.clone()]
                .find_iter("\n")
                .count()
                .saturating_sub(text.find_iter("\n").count());
        }
        (copied, was_expanded) = (copied.max(span.end), is_expanded);
    }
    flat.push(b'\n');
    Some(flat)
}

fn unreached<'i>(case: &Case, tokens: &[super::syntax::Token], items: &'i [Item]) -> Option<Vec<&'i Item>> {
    let reached = items::reached(tokens, items, items::kernel(items, case.launch.entry.as_deref())?);
    let is_unreached = |item: &&Item| {
        item.function.as_ref().is_some_and(|it| reached.iter().all(|other| other.body != it.body))
    };
    Some(items.iter().filter(is_unreached).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Origin;
    use crate::{Language, Launch};

    const SOURCE: &str = "#define ADD(a, b) a += b\nint used(int x) { return -x; }\nkernel void other() {\n#pragma unroll\n for (;;); }\n\
                          kernel void k(global int *o) { // why\n#if N > 1\n  ADD(o[0],\n used(N));\n#endif\n#pragma unroll\n  for (;;);\n}";

    fn case() -> Case {
        let launch = Launch { entry: Some("k".into()), options: "-DN=2".into(), ..Launch::default() };
        Case { language: Language::OpenCl, source: SOURCE.into(), launch, origin: Origin::User }
    }

    #[test]
    fn flattening_keeps_the_kernel_on_its_lines() {
        let wanted = "\nint used(int x) { return -x; }\n\n\n\nkernel void k(global int *o) {\n\n  o [ 0 ] += used ( 2 )\n;\n\n#pragma unroll\n  for (;;);\n}\n";
        assert_eq!(flattened(&case()).unwrap(), wanted);
    }

    #[test]
    fn alone_only_other_kernels_are_emptied() {
        assert_eq!(
            alone(&case()),
            SOURCE.replace("#pragma unroll\n for (;;); }", &format!("{:14}\n{:11}}}", "", ""))
        );
    }
}
