//! A sketch is a shader drawn from a grammar of GLSL, to be compiled and never run.
//!
//! The generator writes only what the reference can evaluate, and a mutator only what it can label.
//! A sketch has neither values nor a label, so it is free to use images, buffer references, the
//! preprocessor and vendors' extensions. A front end may refuse one. It may not crash, or make an
//! invalid module.

mod grammar;

use itertools::Itertools;

use self::grammar::Expansion;
use crate::capabilities::SpirvVersion;
use crate::case::Origin;
use crate::dice::Dice;
use crate::source::syntax::tokens;
use crate::{Case, Language, Launch};

/// Each statement has this many bytes to itself, so that a change to one leaves the others alone.
/// The first such piece makes the choices that bear on the whole.
pub const PIECE_BYTES: usize = 96;

const MAX_STATEMENTS: usize = 4;

/// How many bytes at the start of an input [`sketch`] may read.
pub fn bytes_read(input: &[u8]) -> usize {
    let statements = 1 + input.first().map_or(0, |&first| usize::from(first) % MAX_STATEMENTS);
    input.len().min((1 + statements) * PIECE_BYTES)
}

/// Any bytes are a sketch.
pub fn sketch(input: &[u8]) -> Case {
    let mut pieces = input[..bytes_read(input)].chunks(PIECE_BYTES);
    let dice = &mut Dice::new(pieces.next().and_then(|piece| piece.get(1..)).unwrap_or_default());
    let spirv = dice.pick(&[SpirvVersion::V1_6, SpirvVersion::V1_5, SpirvVersion::V1_3, SpirvVersion::V1_6]);
    let mut expansion = Expansion::default();
    let [head, size] = ["head", "size"].map(|rule| expansion.of(rule, dice));
    let body = pieces.map(|piece| expansion.of("statement", &mut Dice::new(piece))).join("\n    ");
    let extensions =
        expansion.extensions.iter().map(|name| format!("#extension GL_{name} : enable\n")).join("");
    let mut code = format!("{size}\n{}void main() {{\n    {body}\n}}\n", expansion.declarations);
    for _ in 0..dice.pick(&[0, 0, 0, 0, 1, 1, 2]) {
        garble(&mut code, dice);
    }
    Case {
        language: Language::Glsl,
        source: [head, extensions, code].concat().into(),
        launch: Launch { spirv: Some(spirv), ..Launch::default() },
        origin: Origin::Mutant,
    }
}

/// Drops a token, or puts another in its place or before it. The other comes from the same code or
/// from a new statement. One of the same kind tends to get past the parser, to the checks behind it.
fn garble(code: &mut String, dice: &mut Dice) {
    let own = tokens(code.as_bytes());
    let Some(victim) = dice.choose(&own) else { return };
    let (way, place) = (dice.below(8), dice.below(1 << 16));
    let donor = if dice.one_in(2) { code.clone() } else { Expansion::default().of("statement", dice) };
    let offered = tokens(donor.as_bytes()).into_iter().filter(|token| way < 3 || token.kind == victim.kind);
    let offered = offered.map(|token| &donor[token.span]).collect_vec();
    let other = offered.get(place % offered.len().max(1)).filter(|_| way > 0).unwrap_or(&"");
    let span = if way == 1 { victim.span.start..victim.span.start } else { victim.span.clone() };
    code.replace_range(span, &format!(" {other} "));
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;
    use crate::bytes_of_seed;

    #[test]
    fn no_notation_is_left_in_a_sketch_of_any_length() {
        for seed in 0..2000 {
            let source = sketch(&bytes_of_seed(seed)[..seed as usize % 600]).source;
            assert!(source.starts_with(b"#version") && source.find_byteset("@$\\").is_none(), "{source}");
        }
    }

    #[test]
    fn a_piece_changes_only_its_own_statement() {
        let mut input = [&[1; 1][..], &[0; PIECE_BYTES - 1], &bytes_of_seed(1)].concat();
        let before = sketch(&input);
        let read = bytes_read(&input);
        input[read..].fill(0);
        assert_eq!(sketch(&input), before);

        input[2 * PIECE_BYTES..].fill(0);
        let (first_alone, after) = (sketch(&input[..2 * PIECE_BYTES]).source, sketch(&input).source);
        let (_, statement) = first_alone.split_once_str("void main() {").unwrap();
        let statement = statement.strip_suffix(b"}\n").unwrap();
        assert!(
            after != before.source && after.contains_str(statement) && before.source.contains_str(statement)
        );
    }
}
