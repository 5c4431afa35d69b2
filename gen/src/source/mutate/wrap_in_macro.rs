//! `wrap-in-macro`: hides an expression, statement or type behind a macro that gives back the same
//! tokens.

use itertools::Itertools;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::{Kind, Node, Role, Token, TokenKind, preprocess, tokens};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "wrap-in-macro",
    summary: "Hides an expression, statement or type behind a macro or a -D option",
    weight: 3,
    propose,
};

/// Keeps a `#define` within the 4,095 characters of a line that C99 5.2.4.1 promises.
const LONGEST: usize = 1000;

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let is_site = |node: &Node| {
        let is_callee = node.role() == Role::Operand && node.is_child_of(Kind::Call);
        let is_syntax = node.kind() == Kind::Parenthesised || is_callee;
        let can_hide =
            node.kind().is_expression() || matches!(node.kind(), Kind::ExpressionStatement | Kind::TypeName);
        can_hide && !is_syntax && node.span().len() < LONGEST && !parent.has_directive(node.span())
    };
    let node = dice.choose(parent.editable().filter(is_site))?;
    let written = tokens(parent.text(node));
    let is_plain =
        |token: &Token| !matches!(token.kind, TokenKind::String | TokenKind::Character | TokenKind::Other);
    let text = written
        .iter()
        .map(|token| is_plain(token).then(|| token.str()))
        .collect::<Option<Vec<_>>>()?
        .join(" ");

    let [name, inner] = ["wrap", "inner"].map(|stem| parent.fresh(stem).to_uppercase());
    let mutation = Mutation::new(rule::SAME_RESULTS, Claim::SameResults);
    let (invocation, definitions) = match dice.below(5) {
        0 if written.len() == 1 => {
            let (mutation, name) = parent.through_option(mutation, &text, dice);
            return Some(mutation.replace(node.span(), name))
                .filter(|mutation| keeps_tokens(parent, mutation));
        }
        1 if written.len() == 1 && written[0].is_word() && text.len() > 1 => {
            let (head, tail) =
                text.split_at(text.rfind(|letter: char| !letter.is_ascii_digit()).filter(|&at| at > 0)?);
            (format!("{name}({head}, {tail})"), vec![format!("{name}(a, b) a##b")])
        }
        2 => (format!("{name}({text})"), vec![format!("{name}(x) x")]),
        3 => (
            format!("{name}({text}, 0)"),
            vec![format!("{inner}(x) x"), format!("{name}(x, unused) {inner}(x)")],
        ),
        _ => (name.clone(), vec![format!("{name} {text}")]),
    };
    let offset = parent.before_item(node)?;
    let lines = definitions.iter().map(|definition| format!("#define {definition}")).join(parent.newline());
    Some(mutation.replace(node.span(), invocation).insert(offset, parent.line(offset, &lines)))
        .filter(|mutation| keeps_tokens(parent, mutation))
}

/// A bare comma, a neighbouring name or another macro could make them differ.
fn keeps_tokens(parent: &Parent, mutation: &Mutation) -> bool {
    let (source, _) = mutation.apply(&parent.case.source);
    let after = preprocess(&source, &format!("{}{}", parent.case.launch.options, mutation.options));
    after.tokens.iter().map(|token| &token.text).eq(parent.tree.tokens().iter().map(|token| &token.text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl, outcomes};

    #[test]
    fn code_goes_into_bodies_arguments_pastes_and_options() {
        makes(
            &opencl("int f(int i) { return i+1; }"),
            &MUTATOR,
            &[
                "MustAccept same-results: #define WS1_WRAP i + 1\nint f(int i) { return WS1_WRAP; }",
                "MustAccept same-results: #define WS1_WRAP(x) x\nint f(int i) { return WS1_WRAP(i)+1; }",
                "MustAccept same-results: #define WS1_WRAP(a, b) a##b\nint f(WS1_WRAP(in, t) i) { return i+1; }",
                "MustAccept same-results: int f(int i) { return i+WS1_VALUE; } | -D",
            ],
        );
    }

    #[test]
    fn a_literal_that_needs_an_extension_stays_behind_it() {
        let source = "#extension GL_ARB_gpu_shader_int64 : require\nvoid main() { 5ul; 7; }";
        let made = outcomes(&glsl(source), &MUTATOR);
        assert!(made.iter().any(|outcome| outcome.contains("VALUE=7")), "{made:?}");
        assert!(made.iter().all(|outcome| !outcome.contains("VALUE=5ul")), "{made:?}");
    }

    #[test]
    fn a_bare_comma_is_never_an_argument() {
        let made = outcomes(&opencl("void f(int i) { i++, i--; }"), &MUTATOR);
        assert!(made.iter().all(|outcome| !outcome.contains("WS1_WRAP(i ++ ,")), "{made:?}");
    }
}
