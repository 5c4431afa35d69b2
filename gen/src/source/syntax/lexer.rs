//! Preprocessing tokens (C99 6.4), which serve GLSL too. Any bytes can be split.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    /// Anything that starts like a number, well formed or not.
    Number,
    Character,
    String,
    Punctuator,
    /// A stray byte, or a quote or comment that is never closed.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: Cow<'a, [u8]>,
    /// Where it is written, or the whole macro invocation that produced it.
    pub span: Range<usize>,
    /// Whether it is the first of a logical line.
    pub starts_line: bool,
    /// Whether a macro produced it.
    pub expanded: bool,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text.as_bytes()
    }

    /// Its text, unless that is not UTF-8, as only a quote or a stray byte can be.
    pub(crate) fn str(&self) -> &str {
        self.text.to_str().unwrap_or("")
    }

    pub(crate) fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    pub(super) fn into_owned<'any>(self) -> Token<'any> {
        let Token { kind, text, span, starts_line, expanded } = self;
        Token { kind, text: Cow::Owned(text.into_owned()), span, starts_line, expanded }
    }
}

/// Every token as written, those of directives and inactive code included.
pub fn tokens(source: &[u8]) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut at = if source.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let mut starts_line = true;
    while at < source.len() {
        let rest = &source[at..];
        if let Some(len) = blank(rest) {
            starts_line |= matches!(rest[0], b'\n' | b'\r');
            at += len;
            continue;
        }
        let (kind, len) = token(rest);
        let text = Cow::Borrowed(&rest[..len]);
        tokens.push(Token { kind, text, span: at..at + len, starts_line, expanded: false });
        starts_line = false;
        at += len;
    }
    tokens
}

/// The length of the white space, line splice or comment at the start.
fn blank(rest: &[u8]) -> Option<usize> {
    match rest {
        [b' ' | b'\t' | b'\n' | b'\r' | 0x0b | 0x0c, ..] => Some(1),
        [b'/', b'*', body @ ..] => Some(body.find("*/")? + 4),
        [b'/', b'/', ..] => {
            let mut len = 2;
            while !matches!(rest.get(len), None | Some(b'\n' | b'\r')) {
                len += splice(&rest[len..]).unwrap_or(1);
            }
            Some(len)
        }
        _ => splice(rest),
    }
}

/// The length of the backslash and line ending at the start.
pub(super) fn splice(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'\\', b'\r', b'\n', ..] => Some(3),
        [b'\\', b'\n' | b'\r', ..] => Some(2),
        _ => None,
    }
}

fn token(rest: &[u8]) -> (TokenKind, usize) {
    let punctuator = |len| (TokenKind::Punctuator, len);
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number(rest)),
        [first, ..] if in_word(*first) => {
            (TokenKind::Word, rest.iter().position(|&byte| !in_word(byte)).unwrap_or(rest.len()))
        }
        [b'"', ..] => quoted(rest, TokenKind::String),
        [b'\'', ..] => quoted(rest, TokenKind::Character),
        [b'/', b'*', ..] => (TokenKind::Other, rest.len()),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => punctuator(3),
        [b'-', b'>', ..] => punctuator(2),
        [first, b'=', ..] if b"+-*/%&|^<>=!".contains(first) => punctuator(2),
        [first, second, ..] if first == second && b"+-&|^<>#".contains(first) => punctuator(2),
        [first, ..] if b"+-*/%&|^<>=!~?:;,.#(){}[]".contains(first) => punctuator(1),
        _ => (TokenKind::Other, 1),
    }
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn number(rest: &[u8]) -> usize {
    let continues = |pair: &[u8]| {
        in_word(pair[1]) || pair[1] == b'.' || (b"+-".contains(&pair[1]) && b"eEpP".contains(&pair[0]))
    };
    1 + rest.windows(2).take_while(|pair| continues(pair)).count()
}

fn quoted(rest: &[u8], kind: TokenKind) -> (TokenKind, usize) {
    let mut len = 1;
    loop {
        match rest.get(len) {
            None | Some(b'\n' | b'\r') => return (TokenKind::Other, len.min(rest.len())),
            Some(b'\\') => len += splice(&rest[len..]).unwrap_or(2),
            Some(&byte) if byte == rest[0] => return (kind, len + 1),
            Some(_) => len += 1,
        }
    }
}

/// The position of the first delimiter that has no partner or the wrong one.
pub(crate) fn first_unbalanced(tokens: &[Token]) -> Option<usize> {
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match *token.text {
            [b'('] => open.push((at, b')')),
            [b'['] => open.push((at, b']')),
            [b'{'] => open.push((at, b'}')),
            [close @ (b')' | b']' | b'}')] if open.pop().is_none_or(|(_, wanted)| wanted != close) => {
                return Some(at);
            }
            _ => {}
        }
    }
    open.first().map(|&(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(source: &[u8]) -> String {
        let shown =
            |token: &Token| format!("{}{}", if token.starts_line { "|" } else { "" }, token.text.as_bstr());
        tokens(source).iter().map(shown).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_longest_token_is_taken() {
        assert_eq!(
            split(b"a<<=1.e+3f-b->c+++.5 \"x\\\"y\"'}'"),
            r#"|a <<= 1.e+3f - b -> c ++ + .5 "x\"y" '}'"#
        );
    }

    #[test]
    fn marks_comments_and_splices_are_blank() {
        let source = b"\xef\xbb\xbfa // caf\xe9 \\\r\n {\r\nb /* \n } */ c \\\r\n d\re";
        assert_eq!(split(source), "|a |b c d |e");
    }

    #[test]
    fn an_open_quote_ends_with_its_line() {
        assert_eq!(split(b"don't {\nx \"\\"), "|don 't { |x \"\\");
    }

    #[test]
    fn the_unbalanced_delimiter_is_found() {
        let first = |source: &str| first_unbalanced(&tokens(source.as_bytes()));
        assert_eq!(
            [first("{(a)[b]}"), first("{(a]}"), first("{}}"), first("a{()")],
            [None, Some(3), Some(2), Some(1)]
        );
    }
}
