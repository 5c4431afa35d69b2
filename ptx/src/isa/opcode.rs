//! An opcode with its modifiers, such as `mad.hi.sat.s32`. A decoder takes each modifier that it
//! understands. One that is left over makes the instruction unsupported, so none is ever ignored.

use crate::address::Space;
use crate::float::Rounding;
use crate::types::Type;

pub(crate) struct Opcode<'a> {
    pub name: &'a str,
    pub types: Vec<Type>,
    modifiers: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Opcode<'a> {
        let mut words = text.split('.');
        let name = words.next().unwrap_or_default();
        let mut opcode = Opcode { name, types: Vec::new(), modifiers: Vec::new() };
        for word in words {
            match Type::named(word) {
                Some(ty) => opcode.types.push(ty),
                None => opcode.modifiers.push(word),
            }
        }
        opcode
    }

    /// Its types, if it has just `N`.
    pub fn types<const N: usize>(&self) -> Option<[Type; N]> {
        self.types.as_slice().try_into().ok()
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    pub fn is_spent(&self) -> bool {
        self.modifiers.is_empty()
    }

    /// Takes the first modifier that `meaning` knows.
    pub fn take_with<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (at, meant) =
            self.modifiers.iter().enumerate().find_map(|(at, word)| Some((at, meaning(word)?)))?;
        self.modifiers.remove(at);
        Some(meant)
    }

    pub fn take_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|word| table.iter().find(|(name, _)| *name == word).map(|&(_, meant)| meant))
    }

    pub fn take(&mut self, modifier: &str) -> bool {
        self.take_from(&[(modifier, ())]).is_some()
    }

    /// Takes every modifier that makes no difference here.
    pub fn discard(&mut self, is_idle: impl Fn(&str) -> bool) {
        self.modifiers.retain(|word| !is_idle(word));
    }

    pub fn take_space(&mut self) -> Space {
        self.take_with(Space::named).unwrap_or(Space::Generic)
    }

    pub fn take_rounding(&mut self) -> Option<Rounding> {
        use Rounding::*;
        self.take_from(&[("rn", Nearest), ("rz", Zero), ("rm", Down), ("rp", Up)])
    }

    /// Whether counts are clamped, rather than wrapped.
    pub fn take_clamp(&mut self) -> Option<bool> {
        self.take_from(&[("clamp", true), ("wrap", false)])
    }
}
