//! Macro replacement (C99 6.10.3), within a budget that keeps time linear in the source.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::lexer::{Token, TokenKind, tokens};

/// How deeply invocations may nest in one another's arguments.
const MAX_DEPTH: usize = 48;

struct Macro<'a> {
    parameters: Option<HashMap<String, usize>>,
    variadic: bool,
    body: Vec<Token<'a>>,
}

/// What is still to be scanned. The next is last.
enum Pending<'a> {
    Token(Token<'a>),
    /// The end of this macro's replacement, up to which its own name is not replaced.
    EndOf(String),
}

#[derive(Default)]
pub(super) struct Macros<'a> {
    defined: HashMap<String, Rc<Macro<'a>>>,
    replacing: HashSet<String>,
    /// Names whose definition depends on the compiler.
    pub doubtful: HashSet<String>,
    /// Where a real preprocessor may do otherwise.
    pub doubts: Vec<Range<usize>>,
    /// The bytes of tokens that may yet be copied.
    fuel: usize,
}

impl<'a> Macros<'a> {
    pub fn for_source_of(bytes: usize) -> Macros<'a> {
        Macros { fuel: (1 << 20) + bytes, ..Macros::default() }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Takes what follows `#define`.
    pub fn define(&mut self, line: &[Token<'a>]) {
        let Some((name, mut body)) = line.split_first() else { return };
        let (mut parameters, mut variadic) = (None, false);
        if body.first().is_some_and(|next| next.is("(") && next.span.start == name.span.end) {
            let Some(close) = body.iter().position(|token| token.is(")")) else { return };
            variadic = body[close - 1].is("...");
            let names = body[1..close].iter().filter(|token| !token.is(","));
            let names = names.map(|token| if token.is("...") { "__VA_ARGS__" } else { token.str() });
            parameters = Some(names.map(String::from).zip(0..).collect());
            body = &body[close + 1..];
        }
        self.defined.insert(name.str().into(), Rc::new(Macro { parameters, variadic, body: body.to_vec() }));
    }

    pub fn expand(&mut self, input: &[Token<'a>]) -> Vec<Token<'a>> {
        self.expand_at(input, 0)
    }

    fn expand_at(&mut self, input: &[Token<'a>], depth: usize) -> Vec<Token<'a>> {
        if self.defined.is_empty() && self.doubtful.is_empty() {
            return input.to_vec();
        }
        let mut pending: Vec<_> = input.iter().rev().cloned().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut pending) {
            if !token.is_word() || !self.replace(&token, &mut pending, depth) {
                output.push(token);
            }
        }
        output
    }

    fn next(&mut self, pending: &mut Vec<Pending<'a>>) -> Option<Token<'a>> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOf(name) => self.replacing.remove(&name),
            };
        }
    }

    /// Puts the replacement of the macro that `name` invokes in front of `pending`, if it invokes one.
    fn replace(&mut self, name: &Token<'a>, pending: &mut Vec<Pending<'a>>, depth: usize) -> bool {
        let mut span = name.span.clone();
        if self.doubtful.contains(name.str()) {
            self.doubts.push(span.clone());
        }
        let Some(definition) = self.defined.get(name.str()).cloned() else { return false };
        if self.replacing.contains(name.str()) || self.fuel == 0 || depth > MAX_DEPTH {
            self.doubts.push(span);
            return false;
        }
        let mut arguments = Vec::new();
        if let Some(parameters) = &definition.parameters {
            let most = if definition.variadic { parameters.len() } else { usize::MAX };
            let Some(found) = self.arguments(pending, most, &mut span) else { return false };
            if found.len() != parameters.len().max(1) {
                self.doubts.push(span.clone());
            }
            arguments = found;
        }
        let replacement = self.substitute(&definition, &arguments, depth);
        if self.fuel == 0 {
            self.doubts.push(span.clone());
        }
        self.replacing.insert(name.str().into());
        pending.push(Pending::EndOf(name.str().into()));
        let placed = |token| Pending::Token(Token { span: span.clone(), expanded: true, ..token });
        pending.extend(replacement.into_iter().rev().map(placed));
        true
    }

    /// Takes a list of at `most` arguments, if one comes next, and extends `span` over it.
    fn arguments(
        &mut self,
        pending: &mut Vec<Pending<'a>>,
        most: usize,
        span: &mut Range<usize>,
    ) -> Option<Vec<Vec<Token<'a>>>> {
        let open = self.next(pending)?;
        if !open.is("(") {
            pending.push(Pending::Token(open));
            return None;
        }
        let (mut arguments, mut current, mut nesting) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = self.next(pending) {
            span.end = span.end.max(token.span.end);
            if nesting == 0 && token.is(")") {
                arguments.push(current);
                return Some(arguments);
            }
            if nesting == 0 && token.is(",") && arguments.len() + 1 < most {
                arguments.push(std::mem::take(&mut current));
                continue;
            }
            nesting += i32::from(token.is("(")) - i32::from(token.is(")"));
            self.fuel = self.fuel.saturating_sub(1);
            current.push(token);
        }
        self.doubts.push(span.start..usize::MAX);
        None
    }

    fn substitute(
        &mut self,
        definition: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
        depth: usize,
    ) -> Vec<Token<'a>> {
        let body = &definition.body;
        let is = |at: usize, text| body.get(at).is_some_and(|token| token.is(text));
        let mut output: Vec<Token<'a>> = Vec::new();
        let mut left_is_empty = true;
        for (at, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##") && !token.is("#")) {
            if self.fuel == 0 {
                break;
            }
            let pasted = is(at.wrapping_sub(1), "##");
            let position = definition.parameters.as_ref().and_then(|names| names.get(token.str()));
            let mut piece =
                match position.map(|&position| arguments.get(position).map_or(&[][..], Vec::as_slice)) {
                    None => vec![token.clone()],
                    // No label depends on what a string says.
                    Some(_) if is(at.wrapping_sub(1), "#") => {
                        vec![Token { kind: TokenKind::String, text: b"\"\"".into(), ..token.clone() }]
                    }
                    Some(argument) if pasted || is(at + 1, "##") => argument.to_vec(),
                    Some(argument) => self.expand_at(argument, depth + 1),
                };
            let was_empty = std::mem::replace(&mut left_is_empty, piece.is_empty());
            left_is_empty &= !pasted || was_empty;
            if pasted
                && !was_empty
                && let Some(right) = piece.first()
                && let Some(left) = output.pop()
            {
                let joined = [&*left.text, &*right.text].concat();
                piece.splice(..1, tokens(&joined).into_iter().map(Token::into_owned));
            }
            self.fuel =
                self.fuel.saturating_sub(1 + piece.iter().map(|token| token.text.len()).sum::<usize>());
            output.append(&mut piece);
        }
        output
    }
}
