//! Splits PTX into tokens (PTX ISA 4.1 to 4.4), leaving out comments and debugging sections.

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
}

/// The tokens, and for each `.loc` its own line and the line that it names in the main source file
/// (0 in any other file).
pub(super) fn split(text: &str) -> (Vec<Token<'_>>, Vec<(u32, u32)>) {
    let (mut tokens, mut locations, mut main_file) = (Vec::with_capacity(text.len() / 5), Vec::new(), None);
    let (bytes, mut at, mut line) = (text.as_bytes(), 0, 1u32);
    let until = |at: usize, end: &str| text[at..].find(end).map_or(text.len(), |found| at + found);
    let past = |at: usize, end: &str| (until(at, end) + end.len()).min(text.len());
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at = match (byte, bytes.get(at + 1)) {
            (b' ' | b'\t' | b'\r' | b'\n' | 0, _) => {
                (at, line) = (at + 1, line.saturating_add((byte == b'\n').into()));
                continue;
            }
            (b'/', Some(b'/')) => {
                at = until(at, "\n");
                continue;
            }
            (b'/', Some(b'*')) => past(at + 2, "*/"),
            (b'"', _) => past(at + 1, "\""),
            (b'<', Some(b'<')) | (b'>', Some(b'>')) => at + 2,
            _ if byte == b'.' || is_word(byte) => end_of_word(bytes, at),
            _ => text.ceil_char_boundary(at + 1),
        };
        match &text[start..at] {
            directive @ (".loc" | ".file") => {
                let end = until(at, "\n");
                let mut words = text[at..end].split_whitespace().map(|word| word.parse::<u32>().ok());
                let (file, source_line) = (words.next().flatten(), words.next().flatten());
                if directive == ".loc" {
                    locations.push((line, file, source_line.unwrap_or(0)));
                } else if text[at..end].contains(".cu\"") || text[at..end].contains(".cl\"") {
                    main_file = main_file.or(file);
                }
                at = end;
            }
            ".section" => at = past(at, "}"),
            comment if comment.starts_with("/*") => {}
            text => {
                tokens.push(Token { text, line });
                continue;
            }
        }
        line = line.saturating_add(text[start..at].matches('\n').count() as u32);
    }
    let in_main = |(at, file, line)| (at, if file == main_file { line } else { 0 });
    (tokens, locations.into_iter().map(in_main).collect())
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%')
}

/// A directive ends at the next dot. An opcode, a register or a number goes on through its dots.
fn end_of_word(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    loop {
        at += match bytes[at..] {
            [byte, ..] if is_word(byte) => 1,
            [b'.', ..] if bytes[start] != b'.' => 1,
            [b':', b':', ..] => 2,
            [b'+' | b'-', ..] if is_mantissa(&bytes[start..at]) => 1,
            _ => return at,
        };
    }
}

fn is_mantissa(word: &[u8]) -> bool {
    matches!(word, [digits @ .., b'e' | b'E']
        if !digits.is_empty() && digits.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.'))
}

/// Why something could not be read.
pub(super) type Parsed<T> = Result<T, String>;

/// The tokens still to be read.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token<'a>]) -> Cursor<'a> {
        Cursor { tokens, at: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn line(&self) -> u32 {
        self.tokens.get(self.at).or(self.tokens.last()).map_or(1, |token| token.line)
    }

    /// Empty at the end.
    pub fn peek(&self) -> &'a str {
        self.peek_past(0)
    }

    pub fn peek_past(&self, skipped: usize) -> &'a str {
        self.tokens.get(self.at + skipped).map_or("", |token| token.text)
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek();
        self.at += usize::from(!self.is_empty());
        text
    }

    pub fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.accept(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expected(&self, what: &str) -> String {
        match self.peek() {
            "" => format!("expected {what}, and found the end"),
            found => format!("expected {what}, and found `{found:.40}`"),
        }
    }

    pub fn is_at_name(&self) -> bool {
        self.peek().bytes().next().is_some_and(|byte| is_word(byte) && !byte.is_ascii_digit())
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        if self.is_at_name() { Ok(self.advance()) } else { Err(self.expected("a name")) }
    }

    /// Takes the tokens before the next semicolon, and the semicolon.
    pub fn statement(&mut self) -> Parsed<Cursor<'a>> {
        let rest = &self.tokens[self.at..];
        let length = rest.iter().position(|token| token.text == ";").ok_or("a statement has no `;`")?;
        self.at += length + 1;
        Ok(Cursor::new(&rest[..length]))
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.peek() != close {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        self.advance();
        Ok(items)
    }
}
