//! Integer constant expressions, as far as every compiler must agree on them: only values from 0
//! to 2^31 - 1 are computed, on which width and signedness have no bearing.

use super::lexer::{Token, TokenKind};

const MAX_DEPTH: usize = 64;

/// Binary operators, the loosest first.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The value of `tokens`, where `value_of` gives that of a name.
pub(crate) fn evaluate(tokens: &[Token], value_of: &dyn Fn(&str) -> Option<u32>) -> Option<u32> {
    let mut reader = Reader { rest: tokens, value_of };
    reader.binary(0, 0).filter(|_| reader.rest.is_empty())
}

/// The value and the suffix of an integer literal.
pub(crate) fn integer(literal: &str) -> Option<(u64, &str)> {
    let digits = literal.trim_end_matches(['u', 'U', 'l', 'L']);
    let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    Some((value.ok()?, &literal[digits.len()..]))
}

struct Reader<'t> {
    rest: &'t [Token<'t>],
    value_of: &'t dyn Fn(&str) -> Option<u32>,
}

impl Reader<'_> {
    fn binary(&mut self, loosest: usize, depth: usize) -> Option<u32> {
        let mut value = self.unary(depth)?;
        while let Some((operator, rest)) = self.rest.split_first()
            && let Some(level) =
                (loosest..PRECEDENCE.len()).find(|&at| PRECEDENCE[at].contains(&operator.str()))
        {
            self.rest = rest;
            value = small(apply(operator.str(), value.into(), self.binary(level + 1, depth + 1)?.into())?)?;
        }
        Some(value)
    }

    fn unary(&mut self, depth: usize) -> Option<u32> {
        let token = self.rest.split_off_first().filter(|_| depth < MAX_DEPTH)?;
        match token.kind {
            TokenKind::Number => small(integer(token.str())?.0),
            TokenKind::Word => (self.value_of)(token.str()),
            _ if token.is("!") => Some((self.unary(depth + 1)? == 0).into()),
            _ if token.is("(") => {
                let value = self.binary(0, depth + 1)?;
                self.rest.split_off_first()?.is(")").then_some(value)
            }
            _ => None,
        }
    }
}

fn small(value: u64) -> Option<u32> {
    u32::try_from(value).ok().filter(|&value| value < 1 << 31)
}

fn apply(operator: &str, left: u64, right: u64) -> Option<u64> {
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<<" if right < 32 => left << right,
        ">>" if right < 32 => left >> right,
        "+" => left + right,
        "-" => left.checked_sub(right)?,
        "*" => left * right,
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::syntax::tokens;

    fn value(text: &str) -> Option<u32> {
        evaluate(&tokens(text.as_bytes()), &|name| (name == "N").then_some(4))
    }

    #[test]
    fn operators_bind_as_in_c() {
        assert_eq!(value("20 - N - 2 * 3"), Some(10));
        assert_eq!(value("!(0x10u >> 2 != N) && 010 == 8"), Some(1));
    }

    #[test]
    fn what_compilers_may_differ_on_has_no_value() {
        for text in ["1 - 2 < 0u", "1 << 31", "1 / 0", "OTHER", "1.5", "(1", "1 2", ""] {
            assert_eq!(value(text), None, "{text}");
        }
    }
}
