//! Respells preprocessed tokens as the plain C that tree-sitter's grammar reads.
//!
//! Every qualifier becomes `const`, every type `int` and every other name `x`; a GLSL block becomes
//! a struct, and attributes vanish. The grammar cannot tell types from variables, so a variable
//! that it might take for a type becomes `0`. Each word remembers the tokens that it stands for.

use std::collections::HashSet;
use std::ops::Range;

use super::lexer::{Token, TokenKind};
use super::words::{is_keyword, is_qualifier, is_type};
use crate::{Language, Part};

pub(super) struct PlainC {
    pub text: String,
    /// For each word, its offset in `text` and its tokens.
    words: Vec<(usize, Range<usize>)>,
}

impl PlainC {
    pub fn of(tokens: &[Token], language: Language) -> PlainC {
        let mut speller = Speller {
            tokens,
            language,
            partners: partners(tokens),
            types: HashSet::new(),
            braces: Vec::new(),
            typedef_depth: None,
            last: ["", ""],
            linkages: 0,
            assembly_end: 0,
        };
        let mut plain = PlainC { text: String::new(), words: Vec::new() };
        let mut at = 0;
        while at < tokens.len() {
            let (word, end) = speller.spell(at);
            if !word.is_empty() {
                plain.push(word, at..end);
                // The grammar has no node for a declaration without a declarator.
                if speller.note(word) && speller.is(end, ";") {
                    plain.push("x", end..end);
                }
            }
            at = end;
        }
        plain
    }

    fn push(&mut self, word: &str, tokens: Range<usize>) {
        self.words.push((self.text.len(), tokens));
        self.text.extend([word, " "]);
    }

    /// The tokens that the words within `bytes` of the text stand for.
    pub fn tokens(&self, bytes: Range<usize>) -> Range<usize> {
        let before = |offset| self.words.partition_point(|(start, _)| *start < offset);
        match &self.words[before(bytes.start)..before(bytes.end)] {
            [] => 0..0,
            words => words[0].1.start..words[words.len() - 1].1.end,
        }
    }
}

/// For each `(` and `[`, the position after its partner; for any other token, that after itself.
fn partners(tokens: &[Token]) -> Vec<usize> {
    let mut partners = Vec::from_iter(1..=tokens.len());
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match *token.text {
            [b'(' | b'['] => open.push(at),
            [b')' | b']'] => open.pop().into_iter().for_each(|start| partners[start] = at + 1),
            _ => {}
        }
    }
    partners
}

struct Speller<'t> {
    tokens: &'t [Token<'t>],
    language: Language,
    partners: Vec<usize>,
    /// The names of typedefs, and in GLSL of structs.
    types: HashSet<&'t str>,
    /// For each open brace, whether it starts a list of members.
    braces: Vec<bool>,
    /// How many braces are open around the typedef that is being read.
    typedef_depth: Option<usize>,
    /// The last two words, the latest first.
    last: [&'t str; 2],
    /// How many braces of `extern "C"` are open. They vanish, so that what they hold is at the top.
    linkages: usize,
    /// The position after the last `asm` statement, which is read as a call.
    assembly_end: usize,
}

impl<'t> Speller<'t> {
    fn text(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", Token::str)
    }

    fn is(&self, at: usize, text: &str) -> bool {
        self.text(at) == text
    }

    fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(Token::is_word)
    }

    /// Keeps track of where `word` leaves us. Says whether it ends a type.
    fn note(&mut self, word: &'t str) -> bool {
        let is_tagged = |word| matches!(word, "struct" | "union" | "enum");
        let [last, before] = self.last;
        self.last = [word, last];
        match word {
            "{" => self.braces.push(is_tagged(last) || is_tagged(before)),
            "}" => return self.braces.pop() == Some(true),
            "typedef" => self.typedef_depth = Some(self.braces.len()),
            ";" if self.typedef_depth == Some(self.braces.len()) => self.typedef_depth = None,
            _ => {}
        }
        word == "int" || (word == "x" && is_tagged(last))
    }

    /// The word for the tokens from `at` on, and the position after them.
    fn spell(&mut self, at: usize) -> (&'t str, usize) {
        if let Some(spelt) = self.language.grammar().is_cpp.then(|| self.spell_cpp(at)).flatten() {
            return spelt;
        }
        let text = self.text(at);
        let word = match self.tokens[at].kind {
            TokenKind::Word => return self.spell_word(at),
            TokenKind::Number | TokenKind::Character => "0",
            TokenKind::String => "\"\"",
            TokenKind::Punctuator if text == "[" && self.is(at + 1, "[") => return ("", self.partners[at]),
            TokenKind::Punctuator if text == "^^" => "||",
            TokenKind::Punctuator if !text.starts_with('#') => text,
            TokenKind::Punctuator | TokenKind::Other => "@",
        };
        (word, at + 1)
    }

    /// The same for the forms of C++ that have a likeness in C.
    fn spell_cpp(&mut self, at: usize) -> Option<(&'t str, usize)> {
        const LONGEST_TYPE: usize = 16;
        let is_string = |at| self.tokens.get(at).is_some_and(|token: &Token| token.kind == TokenKind::String);
        let is_scope = |at| self.is(at, ":") && self.is(at + 1, ":") && self.is_word(at + 2);
        let (text, is_new_name) =
            (self.text(at), matches!(self.last[0], "struct" | "union" | "enum" | "int"));
        Some(match text {
            "extern" if is_string(at + 1) && self.is(at + 2, "{") => {
                self.linkages += 1;
                ("", at + 3)
            }
            "extern" if is_string(at + 1) => ("const", at + 2),
            "}" if self.linkages > 0 && self.braces.is_empty() => {
                self.linkages -= 1;
                ("", at + 1)
            }
            "__launch_bounds__" | "__align__" | "alignas" if self.is(at + 1, "(") => {
                ("", self.partners[at + 1])
            }
            "asm" | "__asm__" => {
                let open = at + 1 + usize::from(self.text(at + 1).contains("volatile"));
                self.assembly_end = *self.partners.get(open)?;
                ("x", open)
            }
            ":" if at < self.assembly_end => (",", (at..).find(|&at| !self.is(at, ":"))?),
            "static_cast" | "reinterpret_cast" | "const_cast" => {
                ("x", (at..at + LONGEST_TYPE).find(|&at| self.is(at, ">") && self.is(at + 1, "("))? + 1)
            }
            _ if self.is_word(at) && is_scope(at + 1) => {
                ("x", (at + 1..).step_by(3).find(|&at| !is_scope(at))?)
            }
            _ if is_new_name || !(is_type(self.language, text) || self.types.contains(text)) => return None,
            _ if self.is(at + 1, "{") => ("(int)", at + 1),
            _ if self.is(at + 1, "(") && !self.is(at + 2, "*") => ("x", at + 1),
            _ => return None,
        })
    }

    fn spell_word(&mut self, at: usize) -> (&'t str, usize) {
        let (text, grammar) = (self.text(at), self.language.grammar());
        if matches!(text, "__attribute__" | "__attribute" | "_Pragma") && self.is(at + 1, "(") {
            return ("", self.partners[at + 1]);
        }
        if is_keyword(text) {
            return (text, at + 1);
        }
        if matches!(self.last[0], "." | "->" | "struct" | "union" | "enum" | "goto") {
            if grammar.tags_are_types && self.is(at - 1, "struct") {
                self.types.insert(text);
            }
            return ("x", at + 1);
        }
        if let Some(end) = self.after_qualifier(at) {
            return if self.language.facts().buffer_blocks {
                self.block_qualifiers(end)
            } else {
                ("const", end)
            };
        }
        if is_type(self.language, text) || (self.types.contains(text) && !matches!(self.last[0], "int" | "x"))
        {
            return if grammar.constructors { self.type_or_constructor(at) } else { self.c_type(at) };
        }
        if self.typedef_depth == Some(self.braces.len())
            && matches!(self.text(at + 1), ";" | "," | "[" | "__attribute__")
        {
            self.types.insert(text);
        }
        (if self.starts_expression(at) { "0" } else { "x" }, at + 1)
    }

    /// Whether the name at `at` starts an expression in a place where a type could start too.
    fn starts_expression(&self, at: usize) -> bool {
        let starred = self.is(at + 1, "*");
        match self.last {
            _ if self.is_word(at + 1) => false,
            ["(", "x" | "int"] => false,
            ["(", _] => !(starred && self.is(at + 2, ")")),
            [";" | "{" | "}", _] => starred && !self.language.facts().has(Part::Pointer),
            _ => false,
        }
    }

    fn after_qualifier(&self, at: usize) -> Option<usize> {
        let layout = self.language.facts().buffer_blocks && self.is(at, "layout") && self.is(at + 1, "(");
        if layout {
            Some(self.partners[at + 1])
        } else {
            is_qualifier(self.language, self.text(at)).then_some(at + 1)
        }
    }

    /// A run of qualifiers is one word, since what follows it says what it is.
    fn block_qualifiers(&self, mut end: usize) -> (&'t str, usize) {
        while let Some(next) = self.after_qualifier(end) {
            end = next;
        }
        match (self.text(end), self.text(end + 1)) {
            (";", _) => ("int", end),
            (name, "{") if name != "struct" => ("struct", end),
            _ => ("const", end),
        }
    }

    fn type_or_constructor(&self, at: usize) -> (&'t str, usize) {
        const LONGEST_PARAMETERS: usize = 64;
        let mut end = at + 1;
        if self.is(at, "coopmat") && self.is(end, "<") {
            let mut parameters = std::iter::successors(Some(end), |&at| self.partners.get(at).copied());
            let close = parameters.by_ref().take(LONGEST_PARAMETERS).find(|&at| self.is(at, ">"));
            end = close.map_or(end, |close| close + 1);
        }
        while self.is(end, "[") {
            end = self.partners[end];
        }
        (if self.is(end, "(") { "0" } else { "int" }, end)
    }

    fn c_type(&self, at: usize) -> (&'t str, usize) {
        let combines =
            |at| matches!(self.text(at), "signed" | "unsigned" | "char" | "short" | "int" | "long");
        ("int", at + (at..).take_while(|&at| combines(at)).count().max(1))
    }
}
