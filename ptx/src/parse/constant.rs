//! Literals and constant expressions (PTX ISA 4.5).

use super::tokens::{Cursor, Parsed};
use crate::float::{Format, Rounding};
use crate::types::Type;

const MAX_NESTING: u32 = 64;

#[derive(Clone, Copy)]
pub(super) enum Constant {
    Integer(u64),
    Float(Format, u64),
}

impl Constant {
    /// Its bits as an operand of this type.
    pub fn bits(self, ty: Option<Type>) -> Parsed<u64> {
        match (self, ty.and_then(Type::format)) {
            (Constant::Integer(bits), None) | (Constant::Integer(bits @ 0), _) => Ok(bits),
            (Constant::Float(format, bits), None) if ty.is_none_or(|ty| ty.bits() == format.width()) => {
                Ok(bits)
            }
            (Constant::Float(format, bits), Some(wanted)) if format == wanted => Ok(bits),
            (Constant::Float(format, bits), Some(wanted @ (Format::SINGLE | Format::DOUBLE))) => {
                Ok(wanted.round(format.unpack(bits), Rounding::Nearest))
            }
            _ => Err("a constant does not have its instruction's type".into()),
        }
    }

    fn integer(self) -> Parsed<u64> {
        match self {
            Constant::Integer(integer) => Ok(integer),
            Constant::Float(..) => Err("expected an integer, and found a float".into()),
        }
    }
}

impl Cursor<'_> {
    pub(super) fn constant(&mut self) -> Parsed<Constant> {
        self.expression(0, 0)
    }

    pub(super) fn integer(&mut self) -> Parsed<u64> {
        self.constant()?.integer()
    }

    /// The displacement after an address, if there is one.
    pub(super) fn displacement(&mut self) -> Parsed<u64> {
        if matches!(self.peek(), "+" | "-") { self.integer() } else { Ok(0) }
    }

    /// With the operators whose result does not depend on the operands' signedness.
    fn expression(&mut self, least: u8, depth: u32) -> Parsed<Constant> {
        let mut left = self.primary(depth)?;
        loop {
            let (precedence, apply): (u8, fn(u64, u64) -> u64) = match self.peek() {
                "|" => (1, |a, b| a | b),
                "^" => (2, |a, b| a ^ b),
                "&" => (3, |a, b| a & b),
                "<<" => (4, |a, b| a.unbounded_shl(b as u32)),
                "+" => (5, u64::wrapping_add),
                "-" => (5, u64::wrapping_sub),
                "*" => (6, u64::wrapping_mul),
                _ => return Ok(left),
            };
            if precedence <= least {
                return Ok(left);
            }
            self.advance();
            left = Constant::Integer(apply(left.integer()?, self.expression(precedence, depth)?.integer()?));
        }
    }

    fn primary(&mut self, depth: u32) -> Parsed<Constant> {
        if depth > MAX_NESTING {
            return Err("a constant is nested too deeply".into());
        }
        let before = self.clone();
        Ok(match self.advance() {
            "+" => self.primary(depth + 1)?,
            "~" => Constant::Integer(!self.primary(depth + 1)?.integer()?),
            "-" => match self.primary(depth + 1)? {
                Constant::Integer(integer) => Constant::Integer(integer.wrapping_neg()),
                Constant::Float(format, bits) => Constant::Float(format, bits ^ format.sign()),
            },
            "(" => {
                let inner = self.expression(0, depth + 1)?;
                self.expect(")")?;
                inner
            }
            word => literal(word).ok_or_else(|| before.expected("a number"))?,
        })
    }
}

fn literal(word: &str) -> Option<Constant> {
    let digits = |text: &str, radix| u64::from_str_radix(text.trim_end_matches('U'), radix).ok();
    Some(match word.as_bytes() {
        [b'0', b'f' | b'F', ..] if word.len() == 10 => {
            Constant::Float(Format::SINGLE, digits(&word[2..], 16)?)
        }
        [b'0', b'd' | b'D', ..] if word.len() == 18 => {
            Constant::Float(Format::DOUBLE, digits(&word[2..], 16)?)
        }
        [b'0', b'x' | b'X', ..] => Constant::Integer(digits(&word[2..], 16)?),
        [b'0', b'b' | b'B', ..] => Constant::Integer(digits(&word[2..], 2)?),
        [b'0'..=b'9', ..] if word.contains(['.', 'e', 'E']) => {
            Constant::Float(Format::DOUBLE, word.parse::<f64>().ok()?.to_bits())
        }
        [b'0', ..] => Constant::Integer(digits(word, 8)?),
        _ => Constant::Integer(digits(word, 10)?),
    })
}
