//! Expands the rules of `glsl.grammar`, whose head describes the notation.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use crate::dice::Dice;

/// Below this many rules, each takes its first alternative, which leads to an end.
const MAX_DEPTH: usize = 7;

/// The alternatives of each rule.
static RULES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let (mut rules, mut name) = (HashMap::<_, Vec<_>>::new(), "");
    for line in include_str!("glsl.grammar").lines().filter(|line| !line.starts_with("//")) {
        let mut alternative = line;
        if !line.starts_with(' ') {
            (name, alternative) = line.split_once(':').unwrap_or_default();
        }
        if !alternative.is_empty() {
            rules.entry(name).or_default().push(alternative.trim());
        }
    }
    rules
});

/// What the text made so far needs before it.
#[derive(Default)]
pub(super) struct Expansion {
    pub extensions: BTreeSet<String>,
    pub declarations: String,
    numbered: usize,
}

#[derive(Clone, Default)]
struct Scope {
    variables: BTreeMap<char, String>,
    depth: usize,
}

impl Expansion {
    pub fn of(&mut self, rule: &str, dice: &mut Dice) -> String {
        self.rule(rule, Scope::default(), dice)
    }

    fn rule(&mut self, name: &str, mut scope: Scope, dice: &mut Dice) -> String {
        let special =
            scope.variables.get(&'A').and_then(|argument| RULES.get(&*format!("{name}[{argument}]")));
        let alternatives = special.unwrap_or_else(|| &RULES[name]);
        let chosen = if scope.depth < MAX_DEPTH { dice.below(alternatives.len()) } else { 0 };
        self.numbered += 1;
        scope.variables.insert('N', self.numbered.to_string());
        scope.depth += 1;
        self.text(alternatives[chosen], &mut scope, dice)
    }

    fn text(&mut self, mut rest: &str, scope: &mut Scope, dice: &mut Dice) -> String {
        let mut made = String::new();
        while let Some(at) = rest.find(['@', '$', '~', '\\']) {
            made += &rest[..at];
            let (sign, after) = rest[at..].split_at(1);
            let (piece, length) = match sign {
                "$" => (scope.variables[&char::from(after.as_bytes()[0])].clone(), 1),
                "~" => (" ".into(), 0),
                "\\" => ("\n".into(), 0),
                _ => {
                    let (name, argument, length) = reference(after);
                    (self.call(name, argument, scope, dice), length)
                }
            };
            made += &piece;
            rest = &after[length..];
        }
        made + rest
    }

    fn call(&mut self, name: &str, argument: Option<&str>, scope: &mut Scope, dice: &mut Dice) -> String {
        let Some(argument) = argument else { return self.rule(name, scope.clone(), dice) };
        if name.is_empty() {
            let words = words(argument);
            return self.text(words[dice.below(words.len())], scope, dice);
        }
        let argument = self.text(argument, scope, dice);
        match *name.as_bytes() {
            [variable @ b'A'..=b'Z'] => _ = scope.variables.insert(variable.into(), argument),
            _ if name == "top" => self.declarations += &(argument + "\n"),
            _ if name == "use" => _ = self.extensions.insert(argument),
            _ => {
                let mut inner = scope.clone();
                inner.variables.insert('A', argument);
                return self.rule(name, inner, dice);
            }
        }
        String::new()
    }
}

/// Reads `name` or `name[argument]` from the start of `text`, and says how long it is.
fn reference(text: &str) -> (&str, Option<&str>, usize) {
    let end = text.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(text.len());
    let (name, rest) = text.split_at(end);
    let close = depths(rest).find(|&(_, depth)| depth == 0).filter(|_| rest.starts_with('['));
    close.map_or((name, None, end), |(close, _)| (name, Some(&rest[1..close]), end + close + 1))
}

/// Splits at the spaces that are outside brackets.
fn words(text: &str) -> Vec<&str> {
    let gaps = depths(text).filter(|&(at, depth)| depth == 0 && text.as_bytes()[at] == b' ');
    let mut start = 0;
    let word = |end: usize| &text[std::mem::replace(&mut start, end + 1)..end];
    gaps.map(|(at, _)| at).chain([text.len()]).map(word).collect()
}

/// How many square brackets are open after each byte.
fn depths(text: &str) -> impl Iterator<Item = (usize, i32)> {
    text.bytes().enumerate().scan(0, |depth, (at, byte)| {
        *depth += i32::from(byte == b'[') - i32::from(byte == b']');
        Some((at, *depth))
    })
}
