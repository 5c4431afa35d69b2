//! A target's own switches, from which a step's options are drawn.
//!
//! An option is one word. `NAME=value`, with the name in capitals, sets a variable in the worker. Any
//! other is an argument, and reaches the target in [`Job::options`](crate::target::Job::options).

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Switch {
    /// One of these, or none.
    OneOf(Vec<String>),
    /// From one to `most` of these, in any order and with repeats, as passes are given.
    ListOf { words: Vec<String>, most: usize },
}

/// What `bisect` may try on a target, besides its switches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bisection {
    /// An option that lets only the first `{n}` optional passes run.
    pub limit: Option<String>,
    /// Options that each turn one part of the compiler off.
    pub toggles: Vec<String>,
    /// Options that stand for a list of passes, as `-O` does.
    pub pipelines: Vec<(String, Vec<String>)>,
}

/// Stands for the number in [`Bisection::limit`].
pub const COUNT: &str = "{n}";

impl Switch {
    pub fn one_of(words: &[&str]) -> Switch {
        Switch::OneOf(words.iter().map(|word| word.to_string()).collect())
    }

    /// A variable, and the values that it may take.
    pub fn variable(name: &str, values: &[&str]) -> Switch {
        Switch::OneOf(values.iter().map(|value| format!("{name}={value}")).collect())
    }

    pub fn words(&self) -> &[String] {
        let (Switch::OneOf(words) | Switch::ListOf { words, .. }) = self;
        words
    }

    /// `below(n)` gives a random number under `n`.
    pub fn draw(&self, below: &mut dyn FnMut(usize) -> usize) -> Vec<String> {
        match self {
            // Most users leave a switch alone, so the default gets half of the cases.
            Switch::OneOf(words) => words.get(below(2 * words.len().max(1))).cloned().into_iter().collect(),
            Switch::ListOf { words, most } => {
                let length = 1 + below((*most).max(1));
                (0..length).filter_map(|_| words.get(below(words.len().max(1))).cloned()).collect()
            }
        }
    }
}

/// The name and value, if the option sets a variable.
pub fn as_variable(option: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    option.split_once('=').filter(|(name, _)| is_name(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_in_capitals_is_a_variable() {
        assert_eq!(as_variable("ACO_DEBUG=a=b"), Some(("ACO_DEBUG", "a=b")));
        assert_eq!(["-DX=1", "-arch=sm_90", "O3", "=1"].map(as_variable), [None; 4]);
    }

    #[test]
    fn a_draw_stays_within_its_switch() {
        let words = vec!["a".to_owned(), "b".to_owned()];
        assert_eq!(Switch::OneOf(words.clone()).draw(&mut |_| 1), ["b"]);
        assert!(Switch::OneOf(words.clone()).draw(&mut |n| n - 1).is_empty());
        assert_eq!(Switch::ListOf { words, most: 3 }.draw(&mut |n| n - 1), ["b"; 3]);
    }
}
