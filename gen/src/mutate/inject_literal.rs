//! `inject-literal`: literals of other types, other spellings, no type and no spelling, in the
//! source and through `-D`, under the options that bear on them.

use std::ops::Range;

use arbitrary::Unstructured;

use super::rule::{self, Rule};
use super::{Claim, Dice, Mutation, Mutator, Parent};
use crate::syntax::arithmetic::integer;
use crate::syntax::types::Type;
use crate::syntax::{Kind, Token, TokenKind};
use crate::{Feature, Scalar};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "inject-literal",
    summary: "Writes double, half, long, hexadecimal, out-of-range and malformed literals, also through -D",
    weight: 8,
    propose,
};

const MALFORMED: [&str; 11] =
    ["1.0ff", "1e", "2.5e+", "0x", "09", "1.2.3", "1f", "1uu", "1.0u", "0x1.8", "1_000"];

/// Beyond 128 bits, since C99 lets a compiler have integer types wider than `long`.
const TOO_BIG_FOR_OPENCL: [&str; 2] =
    ["0x100000000000000000000000000000000", "999999999999999999999999999999999999999ul"];
const TOO_BIG_FOR_GLSL: [&str; 4] = ["4294967296", "5000000000u", "0x100000000", "040000000000"];

fn propose(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    match u.below(20) {
        0..=5 => malformed(parent, u),
        6..=8 if parent.is_glsl() => overwrite(parent, rule::LITERAL_RANGE, u.among(TOO_BIG_FOR_GLSL), u),
        6..=8 => overwrite(parent, rule::LITERAL_RANGE, u.among(TOO_BIG_FOR_OPENCL), u),
        9..=12 => respell(parent, u),
        13..=17 => typed(parent, u),
        _ => unportable(parent, u),
    }
}

fn numbers<'p>(parent: &'p Parent) -> impl Iterator<Item = &'p Token<'p>> {
    parent.written.iter().filter(|token| token.kind == TokenKind::Number)
}

fn malformed(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let literal = match u.below(4) {
        0 if parent.is_glsl() && !parent.mentions_any(|word| word.starts_with("GL_")) => {
            u.among(["1.5hf", "1l", "7us", "0x1p3"])
        }
        _ => u.among(MALFORMED),
    };
    overwrite(parent, rule::MALFORMED_LITERAL, literal, u)
}

/// Puts an invalid literal in place of any other, or in a statement of its own.
fn overwrite(parent: &Parent, rule: Rule, literal: &str, u: &mut Unstructured) -> Option<Mutation> {
    let mutation = match u.pick(numbers(parent)) {
        Some(old) => {
            let claim = if parent.is_plain(old) { Claim::Invalid } else { Claim::Unsure };
            put(parent, Mutation::new(rule, claim), old.span.clone(), literal, u)
        }
        None => parent.place(u)?.graft(rule, Claim::Invalid, &format!("{literal};")),
    };
    Some(with_any_options(parent, mutation, u))
}

/// Replaces `span` by `literal`, or by a macro that an option defines as it.
fn put(
    parent: &Parent,
    mutation: Mutation,
    span: Range<usize>,
    literal: &str,
    u: &mut Unstructured,
) -> Mutation {
    let (mutation, text) = parent.maybe_through_option(mutation, literal, u);
    // A sign would join a literal that ends in `e`.
    let apart = if matches!(parent.case.source.get(span.end), Some(b'+' | b'-')) { " " } else { "" };
    mutation.replace(span, text + apart)
}

/// For a mutant that is not claimed to be valid.
fn with_any_options(parent: &Parent, mut mutation: Mutation, u: &mut Unstructured) -> Mutation {
    let options: &[&str] = match parent.is_glsl() {
        true => &["-Werror"],
        false => &["-Werror", "-cl-single-precision-constant", "-cl-fast-relaxed-math"],
    };
    for option in options {
        if u.one_in(3) && !parent.case.launch.options.contains(option) {
            mutation = mutation.option(option);
        }
    }
    match u.below(8) {
        _ if parent.is_glsl() || parent.standard().is_some() => mutation,
        5 => mutation.option("-cl-std=CL1.2"),
        6 => mutation.option("-cl-std=CL2.0").need(Feature::OpenclC2),
        7 => mutation.option("-cl-std=CL3.0").need(Feature::OpenclC3),
        _ => mutation,
    }
}

/// The same value and type in another spelling.
fn respell(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let old = u.pick(parent.all(Kind::Literal).filter(|node| *parent.meaning.ty(*node) != Type::Unknown))?;
    let literal = match integer(old.word()) {
        Some((value, suffix)) if u.one_in(2) => format!("0{value:o}{suffix}"),
        Some((value, suffix)) => format!("0x{value:X}{}", suffix.to_uppercase()),
        None => exact_float(old.word().trim_end_matches('f'), parent.is_glsl())?,
    };
    let is_new = parent.text(old) != literal.as_bytes();
    is_new
        .then(|| put(parent, Mutation::new(rule::VALID_LITERAL, Claim::SameResults), old.span(), &literal, u))
}

/// Another spelling of a literal that a float holds exactly.
fn exact_float(digits: &str, is_glsl: bool) -> Option<String> {
    let value: f64 = digits
        .parse()
        .ok()
        .filter(|&value| (value as f32).is_normal() && f64::from(value as f32) == value)?;
    let bits = (value as f32).to_bits();
    Some(match is_glsl {
        true => format!("{value:E}F"),
        false => format!("0x1.{:06x}p{:+}f", (bits & 0x7f_ffff) << 1, (bits >> 23) as i32 - 127),
    })
}

/// A valid literal at the edge of its type, on a target that has the type.
fn typed(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    use Scalar::*;
    let (scalar, literal) = match parent.is_glsl() {
        true => u.among([
            (F64, "12.5lf"),
            (F64, "1e300LF"),
            (I32, "0xffffffff"),
            (I32, "3000000000"),
            (U32, "4294967295u"),
            (F32, "1."),
            (F32, ".5e-1f"),
            (F32, "3.4028234e38"),
        ]),
        false => u.among([
            (F64, "12.5"),
            (F64, "0x1.8p1"),
            (F32, "12.51"),
            (F32, "0x1p-126f"),
            (F32, "0x.8P+1F"),
            (I64, "5000000000l"),
            (U64, "0xffffffffffffffffUL"),
            (U32, "4294967295u"),
        ]),
    };
    let (place, name) = (parent.place(u)?, parent.fresh("scaled"));
    let (mut mutation, text) =
        parent.maybe_through_option(Mutation::new(rule::VALID_LITERAL, Claim::Builds), literal, u);
    mutation.needs.features.extend(Feature::of(scalar));
    if literal == "12.51" {
        // The option would change how the parent's own doubles are overloaded.
        let has_doubles = parent.mentions_any(|word| word.starts_with("double"))
            || parent.tree.tokens().iter().any(is_double);
        mutation = if has_doubles {
            mutation.need(Feature::Double)
        } else {
            mutation.option("-cl-single-precision-constant")
        };
    }
    if !parent.is_glsl() && u.one_in(3) {
        mutation = mutation.option("-cl-fast-relaxed-math");
    }
    let declaration = parent.declare(place, (scalar, 1), &name, u);
    Some(mutation.insert(place.offset, format!(" {{ {declaration} {name} = {name} * {text}; }}")))
}

fn is_double(token: &Token) -> bool {
    token.kind == TokenKind::Number && integer(token.str()).is_none() && !token.str().ends_with(['f', 'F'])
}

/// A literal that some targets may refuse, as they lack its type or it overflows.
fn unportable(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let float = u.pick(numbers(parent).filter(|token| token.str().contains('.')));
    let unsuffixed = float.and_then(|token| token.str().strip_suffix('f')).unwrap_or("12.5");
    let (rule, literal) = match u.below(8) {
        _ if parent.is_glsl() => u.among([
            (rule::DOUBLE_LITERAL, "12.5lf"),
            (rule::HALF_LITERAL, "1.5hf"),
            (rule::LITERAL_RANGE, "1e39"),
        ]),
        0..=5 => (rule::DOUBLE_LITERAL, unsuffixed),
        6 => (rule::HALF_LITERAL, "1.5h"),
        _ => (rule::LITERAL_RANGE, u.among(["1e39f", "1e-46f", "1e400", "1.0L", "1LL"])),
    };
    let mutation = Mutation::new(rule, Claim::Open);
    let mutation = match float {
        Some(old) => put(parent, mutation, old.span.clone(), literal, u),
        None => {
            let (place, name) = (parent.place(u)?, parent.fresh("scaled"));
            let (mutation, text) = parent.maybe_through_option(mutation, literal, u);
            let declaration = parent.declare(place, (Scalar::F32, 1), &name, u);
            mutation.insert(place.offset, format!(" {{ {declaration} {name} *= {text}; }}"))
        }
    };
    Some(with_any_options(parent, mutation, u))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::testing::{glsl, makes, opencl};

    #[test]
    fn opencl_literals_are_spoilt_respelt_and_passed_as_options() {
        makes(
            &opencl("void f(float x) { x *= 12.5f; }"),
            &MUTATOR,
            &[
                "MustDiagnose malformed-literal: void f(float x) { x *= 1.0ff; }",
                "MustDiagnose literal-out-of-range: void f(float x) { x *= 0x100000000000000000000000000000000; }",
                "MustAccept valid-literal: void f(float x) { x *= 0x1.900000p+3f; }",
                "Unknown double-without-fp64: void f(float x) { x *= 12.5; }",
                "Unknown double-without-fp64: void f(float x) { x *= WS1_VALUE; } | -D",
                "ws1_scaled * 12.51; } } | -cl-single-precision-constant",
            ],
        );
    }

    #[test]
    fn glsl_integers_have_32_bits() {
        makes(
            &glsl("void main() { uint i = 16u; }"),
            &MUTATOR,
            &[
                "MustReject literal-out-of-range: void main() { uint i = 4294967296; }",
                "MustAccept valid-literal: void main() { uint i = 0x10U; }",
            ],
        );
    }

    #[test]
    fn a_float_is_respelt_only_if_no_rounding_is_involved() {
        assert_eq!(exact_float("0.375", true).as_deref(), Some("3.75E-1F"));
        assert_eq!(exact_float("0.1", false), None);
    }
}
