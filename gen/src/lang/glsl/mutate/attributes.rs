//! GLSL's attributes and pragmas.

use crate::Feature;
use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};
use crate::source::syntax::{Kind, Node};

pub fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    if dice.below(4) == 0 { add_pragma(parent, dice) } else { on_control_flow(parent, dice) }
}

/// A pragma that a compiler does not know, it must ignore.
fn add_pragma(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let offset = parent.before_item(dice.choose(parent.all(Kind::Function))?)?;
    let pragma = dice.pick(&[
        "#pragma optimize(off)",
        "#pragma debug(on)",
        "#pragma unroll 4",
        "#pragma vendor_schedule(wide, 2)",
    ]);
    Some(Mutation::new(rule::VALID_ATTRIBUTE, Claim::SameResults).insert(offset, parent.line(offset, pragma)))
}

fn on_control_flow(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    const EXTENSION: &str = "GL_EXT_control_flow_attributes";
    let is_bare = |node: &Node| {
        !parent.tree.tokens()[..node.token_range().start].last().is_some_and(|before| before.is("]"))
    };
    let statement = dice.choose(
        parent.editable().filter(|node| matches!(node.kind(), Kind::Loop | Kind::If)).filter(is_bare),
    )?;
    let attribute = match statement.kind() {
        Kind::Loop => dice.pick(&["[[unroll]] ", "[[dont_unroll]] "]),
        _ => dice.pick(&["[[flatten]] ", "[[branch]] "]),
    };
    let (offset, invalid) = (statement.span().start, Mutation::new(rule::UNKNOWN_ATTRIBUTE, Claim::Invalid));
    Some(match dice.below(4) {
        0 => invalid.insert(offset, "__attribute__((opencl_unroll_hint(4))) "),
        1 if !parent.mentions_any(|word| word.starts_with("GL_") && word.contains("control_flow")) => {
            invalid.insert(offset, attribute)
        }
        _ => {
            let after_version = parent.version()?.span.end;
            let mutation =
                Mutation::new(rule::VALID_ATTRIBUTE, Claim::SameResults).need(Feature::CompleteGlsl);
            mutation.insert(offset, attribute).insert(
                after_version,
                parent.line(after_version, &format!("#extension {EXTENSION} : require")),
            )
        }
    })
}
