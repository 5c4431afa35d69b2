//! Doing without OpenCL's extensions, and enabling ones that do not exist.

use crate::Scalar;
use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};
use crate::source::syntax::Kind;

pub fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    if dice.one_in(8) { use_unannounced(parent, dice) } else { enable_unknown(parent, dice) }
}

fn enable_unknown(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let offset = parent.before_item(dice.choose(parent.all(Kind::Function))?)?;
    let name = dice.pick(&["cl_khr_no_such_extension", "cl_khr_fp128", "cl_khr_int128_base_atomics", "all"]);
    let line = parent.line(offset, &format!("#pragma OPENCL EXTENSION {name} : enable"));
    Some(Mutation::new(rule::MISSING_EXTENSION, Claim::Invalid).insert(offset, line))
}

/// OpenCL C lets a compiler offer an extension's types and functions without a pragma.
fn use_unannounced(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let pragmas = parent.tree.directives().iter().filter(|line| line.word(2) == "EXTENSION");
    if let Some(pragma) = dice.choose(pragmas) {
        return Some(Mutation::new(rule::MISSING_EXTENSION, Claim::Open).replace(pragma.span.clone(), ""));
    }
    let (place, name) = (parent.place(dice)?, parent.fresh("value"));
    let value = dice.pick(&[
        "(half)$ * 2",
        "(double)$ * 2",
        "amd_bfe($, 1u, 2u)",
        "intel_sub_group_shuffle($, 0u)",
        "sub_group_reduce_add($)",
    ]);
    let statements = format!(
        "{} {name} = {};",
        parent.declare(place, (Scalar::U32, 1), &name, dice),
        value.replace('$', &name)
    );
    Some(place.graft(rule::MISSING_EXTENSION, Claim::Open, &statements))
}
