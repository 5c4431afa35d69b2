//! Lays a source out afresh: no comments, one statement to a line. Candidates that differ only in
//! white space then meet in the cache, and deleting a line means something.

use warpsmith_gen::syntax::{Token, TokenKind, tokens};

/// Deeper nesting is not indented further, which keeps the output linear in the input.
const DEEPEST_INDENT: usize = 12;

pub fn tidy(source: &[u8]) -> Vec<u8> {
    let tokens = tokens(source);
    let mut page = Page::default();
    let mut rest = &tokens[..];
    while let [token, after @ ..] = rest {
        rest = after;
        if token.is("#") && token.starts_line {
            let line;
            (line, rest) =
                after.split_at(after.iter().position(|next| next.starts_line).unwrap_or(after.len()));
            page.directive(token, line);
        } else {
            page.token(token, after.first());
        }
    }
    page.end_line();
    page.text
}

/// Tokens that were never written side by side, as after expanding a macro, spaced as people do.
pub fn spell(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && !are_joined(&tokens[at - 1], token) {
            text.push(b' ');
        }
        text.extend_from_slice(&token.text);
    }
    text
}

fn is_any(token: &Token, texts: &[&str]) -> bool {
    texts.iter().any(|text| token.is(text))
}

fn are_joined(before: &Token, token: &Token) -> bool {
    let is_name =
        before.kind == TokenKind::Word && !is_any(before, &["if", "for", "while", "switch", "return"]);
    let were_joined = !before.expanded && !token.expanded && before.span.end == token.span.start;
    were_joined
        || is_any(before, &["(", "[", ".", "->", "~"])
        || is_any(token, &[")", "]", ",", ";", "->"])
        || (is_any(token, &["(", "[", "."]) && (is_name || is_any(before, &[")", "]"])))
}

/// What a brace opens.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Brace {
    Block,
    /// The members of a type, after which a name may follow on the same line.
    Members,
    /// An initializer or an empty block, which stays on its line.
    Inline,
}

#[derive(Default)]
struct Page<'a> {
    text: Vec<u8>,
    line: Vec<Token<'a>>,
    braces: Vec<Brace>,
    parentheses: usize,
}

impl<'a> Page<'a> {
    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.text.extend(b"  ".repeat(self.braces.len().min(DEEPEST_INDENT)));
            self.text.extend(spell(&std::mem::take(&mut self.line)));
            self.text.push(b'\n');
        }
    }

    /// Spacing is kept, since `F(x)` and `F (x)` define different macros.
    fn directive(&mut self, hash: &Token, line: &[Token]) {
        self.end_line();
        let mut end = hash.span.end;
        self.text.push(b'#');
        for token in line {
            self.text.extend((token.span.start > end).then_some(b' '));
            self.text.extend_from_slice(&token.text);
            end = token.span.end;
        }
        self.text.push(b'\n');
    }

    fn token(&mut self, token: &Token<'a>, next: Option<&Token>) {
        let in_initializer = self.braces.last() == Some(&Brace::Inline);
        let next_is = |texts: &[&str]| next.is_some_and(|next| is_any(next, texts));
        if token.is("}") && !in_initializer {
            self.end_line();
        }
        self.line.push(token.clone());
        match *token.text {
            [b'('] => self.parentheses += 1,
            [b')'] => self.parentheses = self.parentheses.saturating_sub(1),
            [b'{'] => {
                let is_value = self.line.first().is_some_and(|first| first.is("return"))
                    || (self.line.iter().any(|it| it.is("="))
                        && !self.line.iter().any(|it| is_any(it, &["for", "if", "while"])));
                let stays = in_initializer || is_value || self.parentheses > 0 || next_is(&["}"]);
                let is_type = self
                    .line
                    .iter()
                    .rev()
                    .nth(1)
                    .is_some_and(|it| it.kind == TokenKind::Word && !is_any(it, &["else", "do"]));
                if !stays {
                    self.end_line();
                }
                self.braces.push(if stays {
                    Brace::Inline
                } else if is_type {
                    Brace::Members
                } else {
                    Brace::Block
                });
            }
            [b'}'] => {
                let closes_type = self.braces.pop() == Some(Brace::Members);
                let is_empty_block = self.line.len() > 1 && self.line[self.line.len() - 2].is("{");

                if (!in_initializer || is_empty_block) && !closes_type && !next_is(&[";", ",", ")", "else"]) {
                    self.end_line();
                }
            }
            [b';'] if self.parentheses == 0 => self.end_line(),
            // A quote that is never closed runs to the end of its line.
            _ if token.kind == TokenKind::Other && next.is_some_and(|next| next.starts_line) => {
                self.end_line()
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_gets_a_line_and_directives_keep_their_spacing() {
        let source = "#define F (x) \\\n + 1 // caf\u{e9}\r\nvoid f( int a ) { int b[2] = {1, 2}; /* c */ \
                      for (a = 0; a < 1; a++) { g (a); }\nif (a) {} }";
        let expected = "#define F (x) + 1\nvoid f(int a) {\n  int b[2] = {1, 2};\n  for (a = 0; a < 1; a++) {\n    \
                        g(a);\n  }\n  if (a) {}\n}\n";
        assert_eq!(String::from_utf8(tidy(source.as_bytes())).unwrap(), expected);
        assert_eq!(tidy(expected.as_bytes()), expected.as_bytes());
    }
}
