//! The case that mutants are made from, parsed once, and what mutators ask about it.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;

use crate::case::{Demand, Origin, options};
use crate::source::syntax::words::is_type;
use crate::source::syntax::{Directive, Grammar, Kind, Meaning, Node, Symbol, Token, Tree, tokens};
use crate::{Case, Language};

/// A case, ready to be mutated many times.
pub struct Parent<'a> {
    pub(crate) case: &'a Case,
    pub(crate) language: Language,
    pub(crate) tree: Tree<'a>,
    pub(crate) meaning: Meaning,
    /// Every token as written.
    pub(crate) written: Vec<Token<'a>>,
    /// Every word of the source and the options, and of what macros make of them.
    words: HashSet<String>,
    macros: HashSet<String>,
    /// A number that no name of the form `ws<number>_` has.
    unused: u64,
    /// Whether it uses something that makes types or values differ from what the tree says.
    is_exotic: bool,
}

impl<'a> Parent<'a> {
    pub fn of(case: &'a Case) -> Parent<'a> {
        let (tree, written) = (Tree::of(case), tokens(&case.source));
        let options = case.launch.options.replace("-D", " ");
        let in_options = tokens(options.as_bytes());
        let all = written.iter().chain(tree.tokens()).chain(&in_options).filter(|token| token.is_word());
        let words: HashSet<_> =
            HashSet::<&str>::from_iter(all.map(Token::str)).into_iter().map(String::from).collect();

        let defines = tree.directives().iter().filter(|directive| directive.name() == "define");
        let in_flags = options.split_whitespace().filter_map(|word| word.split(['=', '(']).next());
        let macros: HashSet<String> =
            defines.map(|define| define.word(1)).chain(in_flags).map(String::from).collect();

        let numbers = words.iter().filter_map(|word| {
            word.to_lowercase().strip_prefix("ws")?.split_once('_')?.0.parse::<u32>().ok()
        });
        let exotic = [
            "__LINE__",
            "__COUNTER__",
            "__func__",
            "overloadable",
            "ext_vector_type",
            "vector_size",
            "address_space",
        ];
        Parent {
            case,
            language: case.language,
            meaning: Meaning::of(&tree),
            unused: numbers.max().map_or(1, |most| u64::from(most) + 1),
            is_exotic: exotic
                .iter()
                .chain(case.language.vocabulary().exotic)
                .any(|&word| words.contains(word) || words.contains(&format!("__{word}__")))
                || macros.iter().any(|name| is_type(case.language, name)),
            tree,
            written,
            words,
            macros,
        }
    }

    pub(crate) fn grammar(&self) -> &'static Grammar {
        self.language.grammar()
    }

    /// Whether it is known to be valid, in a version of the language that has all that mutators write.
    pub(crate) fn is_valid(&self) -> bool {
        let vouched = match &self.case.launch.label {
            Some(label) => label.demands == Demand::MustAccept,
            None => self.case.origin == Origin::Generated,
        };
        vouched && (self.vocabulary().is_recent)(self)
    }

    /// Whether every compiler reads `span`, and the item around it, as the tree does.
    pub(crate) fn is_certain(&self, span: Range<usize>) -> bool {
        let touches = |item: &Node| item.span().start <= span.end && span.start <= item.span().end;
        !self.is_exotic
            && self.tree.is_certain(span.clone())
            && self.tree.root().children().filter(touches).all(|item| self.tree.is_certain(item.span()))
    }

    /// The value of `-cl-std`.
    pub(crate) fn standard(&self) -> Option<String> {
        standard(&self.case.launch.options)
    }

    pub(crate) fn version(&self) -> Option<&Directive<'a>> {
        self.tree.directives().first().filter(|directive| directive.name() == "version")
    }

    /// A name that nothing else has.
    pub(crate) fn fresh(&self, stem: &str) -> String {
        format!("ws{}_{stem}", self.unused)
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub(crate) fn mentions_any(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.words.iter().any(|word| wanted(word))
    }

    pub(crate) fn is_macro(&self, word: &str) -> bool {
        self.macros.contains(word)
    }

    /// Whether the source gives a built-in's name a meaning of its own.
    pub(crate) fn redefines(&self, name: &str) -> bool {
        self.is_macro(name) || self.declarations_of(name) > 0
    }

    pub(crate) fn declarations_of(&self, name: &str) -> usize {
        self.meaning.symbols.iter().filter(|symbol| symbol.name == name).count()
    }

    /// The names in expressions that refer to `symbol`.
    pub(crate) fn uses<'s>(&'s self, symbol: &'s Symbol) -> impl Iterator<Item = Node<'s>> {
        let refers =
            move |node: &Node| self.meaning.symbol(*node).is_some_and(|found| std::ptr::eq(found, symbol));
        self.tree
            .nodes()
            .filter(move |node| node.kind() == Kind::Identifier && node.index() != symbol.declarator)
            .filter(refers)
    }

    /// The nodes that can be edited without touching any other.
    pub(crate) fn editable(&self) -> impl Iterator<Item = Node<'_>> {
        self.tree.nodes().skip(1).filter(|node| node.is_whole())
    }

    pub(crate) fn all(&self, kind: Kind) -> impl Iterator<Item = Node<'_>> {
        self.editable().filter(move |node| node.kind() == kind)
    }

    pub(crate) fn text(&self, node: Node) -> &'a [u8] {
        &self.case.source[node.span()]
    }

    /// Whether a directive starts within `span`.
    pub(crate) fn has_directive(&self, span: Range<usize>) -> bool {
        let directives = self.tree.directives();
        let next = directives.partition_point(|directive| directive.span.start < span.start);
        directives.get(next).is_some_and(|directive| directive.span.start < span.end)
    }

    /// Whether a token as written reaches the parser just there: it is in no directive, macro
    /// invocation or inactive group.
    pub(crate) fn is_plain(&self, token: &Token) -> bool {
        let active = self.tree.tokens();
        let next = active.partition_point(|other| other.span.start < token.span.start);
        active.get(next).is_some_and(|other| other.span == token.span && !other.expanded)
    }

    pub(crate) fn newline(&self) -> &'static str {
        if self.case.source.contains_str("\r\n") { "\r\n" } else { "\n" }
    }

    /// `text` as a line of its own, to be inserted at `offset`.
    pub(crate) fn line(&self, offset: usize, text: &str) -> String {
        let (source, newline) = (&self.case.source, self.newline());
        let before = if offset == 0
            || (source[..offset].ends_with(b"\n") && !source[..offset].trim_ascii_end().ends_with(b"\\"))
        {
            ""
        } else {
            newline
        };
        let after = if source[offset..].starts_with(newline.as_bytes()) { "" } else { newline };
        format!("{before}{text}{after}")
    }
}

pub(crate) fn standard(options: &str) -> Option<String> {
    options::split(options)
        .ok()?
        .iter()
        .rev()
        .find_map(|word| word.strip_prefix("-cl-std="))
        .map(String::from)
}
