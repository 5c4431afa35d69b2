//! What names stand for, in nested blocks.

use std::collections::HashMap;

use crate::address::Space;
use crate::code::{Destination, Slot};

#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Register(Destination),
    /// A parameter or a local variable.
    Frame(Slot),
    /// Any other variable, or a function.
    Address(Space, u64),
}

#[derive(Default)]
struct Scope<'a> {
    symbols: HashMap<&'a str, Symbol>,
    /// `%r<9>`: the prefix, the first register and the count. A function has a few.
    ranges: Vec<(&'a str, Destination, u32)>,
}

/// The module's scope, then those of the open blocks.
pub(super) struct Scopes<'a>(Vec<Scope<'a>>);

impl<'a> Scopes<'a> {
    pub fn new() -> Scopes<'a> {
        Scopes(vec![Scope::default()])
    }

    pub fn open(&mut self) {
        self.0.push(Scope::default());
    }

    pub fn close(&mut self) {
        self.0.pop();
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.0.last_mut().expect("the module's scope is never closed")
    }

    pub fn declare(&mut self, name: &'a str, symbol: Symbol) {
        self.innermost().symbols.insert(name, symbol);
    }

    pub fn declare_range(&mut self, prefix: &'a str, first: Destination, count: u32) {
        self.innermost().ranges.push((prefix, first, count));
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u32>().ok();
        self.0.iter().rev().find_map(|scope| {
            let in_range = number.and_then(|number| {
                let (_, first, _) =
                    scope.ranges.iter().find(|range| range.0 == prefix && number < range.2)?;
                Some(Symbol::Register(Destination { register: first.register + number, ..*first }))
            });
            in_range.or_else(|| scope.symbols.get(name).copied())
        })
    }
}
