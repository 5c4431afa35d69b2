//! The tree, and ways to walk it.

use std::ops::Range;

use itertools::Itertools;

use super::kind::{Kind, Role};
use super::lexer::{Token, first_unbalanced};
use super::parse::{Entry, parse};
use super::preprocess::{Directive, Preprocessed, preprocess};
use crate::{Case, Language};

/// The active code of a source, with its macros replaced.
pub struct Tree<'a> {
    language: Language,
    tokens: Vec<Token<'a>>,
    directives: Vec<Directive<'a>>,
    entries: Vec<Entry>,
    /// In order, and apart.
    doubts: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

impl<'a> Tree<'a> {
    pub fn of(case: &'a Case) -> Tree<'a> {
        Tree::parse(&case.source, case.language, &case.launch.options)
    }

    /// Never fails: what cannot be parsed is a [`Kind::Error`], or is left out.
    pub fn parse(source: &'a [u8], language: Language, options: &str) -> Tree<'a> {
        let Preprocessed { tokens, directives, mut doubts } = preprocess(source, options);
        let entries = parse(&tokens, language);
        let mut tree = Tree { language, tokens, directives, entries, doubts: Vec::new() };
        doubts.extend(tree.syntax_errors());
        doubts.sort_by_key(|doubt| doubt.start);
        let merge = |a: Range<usize>, b: Range<usize>| {
            if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) }
        };
        tree.doubts = doubts.into_iter().coalesce(merge).collect();
        tree
    }

    /// The items that have errors. Past an unbalanced one, scopes cannot be trusted either.
    fn syntax_errors(&self) -> Vec<Range<usize>> {
        let extent = |item: Node| match first_unbalanced(item.tokens()) {
            Some(_) => item.span().start..usize::MAX,
            None => item.span(),
        };
        let mut errors = self.root().children().filter(|item| item.has_error()).map(extent).collect_vec();
        errors.extend((errors.is_empty() && self.root().has_error()).then_some(0..usize::MAX));
        errors
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// Every node, parents before their children.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.root().subtree()
    }

    pub(crate) fn node(&self, index: usize) -> Node<'_> {
        Node { tree: self, index }
    }

    /// The tokens after preprocessing.
    pub fn tokens(&self) -> &[Token<'a>] {
        &self.tokens
    }

    /// Every directive, active or not.
    pub fn directives(&self) -> &[Directive<'a>] {
        &self.directives
    }

    /// Whether every compiler must read these bytes as the tree does.
    pub fn is_certain(&self, span: Range<usize>) -> bool {
        let next = self.doubts.partition_point(|doubt| doubt.end <= span.start);
        self.doubts.get(next).is_none_or(|doubt| doubt.start >= span.end.max(span.start + 1))
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index]
    }

    fn at(self, index: usize) -> Node<'t> {
        Node { index, ..self }
    }

    /// Its position in [`Tree::nodes`].
    pub(crate) fn index(self) -> usize {
        self.index
    }

    /// The positions of its tokens in [`Tree::tokens`].
    pub(crate) fn token_range(self) -> Range<usize> {
        self.entry().tokens.clone()
    }

    /// The text of its first token.
    pub(crate) fn word(self) -> &'t str {
        self.tokens().first().map_or("", Token::str)
    }

    /// The operator of a prefix, binary or selecting expression.
    pub(crate) fn operator(self) -> &'t str {
        let first =
            self.children().next().filter(|first| first.token_range().start == self.token_range().start);
        first.and_then(|first| self.tree.tokens.get(first.token_range().end)).map_or(self.word(), Token::str)
    }

    /// Its parent, and so on up to the root.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub(crate) fn is_child_of(self, kind: Kind) -> bool {
        self.parent().is_some_and(|parent| parent.kind() == kind)
    }

    /// Itself and the declarators within it, down to the name.
    pub(crate) fn declarators(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(Some(self), |node| node.child(Role::Declarator))
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn role(self) -> Role {
        self.entry().role
    }

    pub fn has_error(self) -> bool {
        self.entry().broken
    }

    pub fn tokens(self) -> &'t [Token<'t>] {
        &self.tree.tokens[self.entry().tokens.clone()]
    }

    /// The bytes of the source that it comes from, whole macro invocations included.
    pub fn span(self) -> Range<usize> {
        match self.tokens() {
            [] => 0..0,
            tokens => tokens[0].span.start..tokens[tokens.len() - 1].span.end,
        }
    }

    /// Whether its span holds nothing else, so that replacing those bytes replaces just this node.
    /// A part of a macro's replacement is not whole.
    pub fn is_whole(self) -> bool {
        let (span, tokens) = (self.span(), &self.entry().tokens);
        self.tree.tokens[..tokens.start].last().is_none_or(|before| before.span.end <= span.start)
            && self.tree.tokens.get(tokens.end).is_none_or(|after| after.span.start >= span.end)
    }

    pub fn parent(self) -> Option<Node<'t>> {
        (self.index != 0).then(|| self.at(self.entry().parent))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let within = move |index| (index < self.entry().end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().end))
    }

    /// The first child in this role.
    pub fn child(self, role: Role) -> Option<Node<'t>> {
        self.children().find(|child| child.role() == role)
    }

    /// Itself and all below it, parents before their children.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Node<'t>> {
        (self.index..self.entry().end).map(move |index| self.at(index))
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.entry(), other.entry())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The source text of each whole node of a kind, in a source that must parse.
    fn all(kind: Kind, language: Language, source: &str) -> Vec<&str> {
        let tree = Tree::parse(source.as_bytes(), language, "");
        assert!(tree.is_certain(0..source.len()), "{source}");
        tree.nodes()
            .filter(|node| node.kind() == kind && node.is_whole())
            .map(|node| &source[node.span()])
            .collect()
    }

    #[test]
    fn opencl_qualifiers_and_attributes_parse() {
        let source = "\u{feff}typedef struct { float4 v; } S;\r\n__kernel __attribute__((reqd_work_group_size(8, 1, 1)))\r\n\
                      void k(const __global S *restrict in, local unsigned int *local *p, read_only image2d_t i) {}";
        assert_eq!(
            all(Kind::Parameter, Language::OpenCl, source),
            ["const __global S *restrict in", "local unsigned int *local *p", "read_only image2d_t i"]
        );
    }

    #[test]
    fn casts_are_told_from_brackets() {
        let source = "typedef int T; int f(int a, int *b) { return (T)(a) + (a) - 1 + (b[0]) * (uint)-a + (int2)(a, a).x; }";
        assert_eq!(all(Kind::Cast, Language::OpenCl, source), ["(T)(a)", "(uint)-a", "(int2)(a, a).x"]);
    }

    #[test]
    fn glsl_blocks_constructors_and_matrices_parse() {
        let source = "#version 450\nlayout(local_size_x = 8) in;\nstruct S { int a; };\n\
                      layout(binding = 0) readonly buffer B { S s[]; };\n\
                      void main() { coopmat<float, 3, (4 > 2 ? 8 : 16), 8, 0> a, b; a * b;\n\
                      [[unroll]] for (;;) { float[2] f = float[](1.0, S(1).a); } }";
        assert_eq!(
            all(Kind::Declaration, Language::Glsl, source),
            [
                "layout(local_size_x = 8) in;",
                "struct S { int a; };",
                "layout(binding = 0) readonly buffer B { S s[]; };",
                "coopmat<float, 3, (4 > 2 ? 8 : 16), 8, 0> a, b;",
                "float[2] f = float[](1.0, S(1).a);"
            ]
        );
    }

    #[test]
    fn macros_may_hide_any_syntax() {
        let source = "#define EACH(i) for (int i = 0; i < 4; i++) {\n#define END }\n\
                      void f(int s) {\n#if 0\n}}}\n#endif\nEACH(j) s += j; END }";
        assert_eq!(all(Kind::Loop, Language::OpenCl, source), ["EACH(j) s += j; END"]);
        assert_eq!(all(Kind::Binary, Language::OpenCl, source), [""; 0]);
    }

    #[test]
    fn an_error_casts_doubt_on_its_own_item() {
        let tree = Tree::parse(b"void f() { int a = ; } void g() { }", Language::OpenCl, "");
        assert_eq!(
            tree.root().children().map(|item| tree.is_certain(item.span())).collect_vec(),
            [false, true]
        );
    }

    #[test]
    fn deep_nesting_needs_no_stack() {
        let depth = 20_000;
        let source = format!(
            "void f() {}{}1{};{}",
            "{".repeat(depth),
            "(".repeat(depth),
            ")".repeat(depth),
            "}".repeat(depth)
        );
        assert_eq!(all(Kind::Parenthesised, Language::OpenCl, &source).len(), depth);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_source_has_a_tree_within_it(
            words in prop::collection::vec(
                prop::sample::select(Vec::from_iter(
                    "\n# \n#define \n#if \n#else \n#endif defined ## F F( ( ) [ ] { } , ; ... * 1 \" \\ /* int typedef \
                     struct layout in coopmat < > __attribute__ \u{e9}".split(' '),
                )),
                0..40,
            ),
            language in prop::sample::select(vec![Language::OpenCl, Language::Glsl]),
        ) {
            let source = words.join(" ");
            let tree = Tree::parse(source.as_bytes(), language, "");
            prop_assert!(tree.nodes().all(|node| source.as_bytes().get(node.span()).is_some()));
        }
    }
}
