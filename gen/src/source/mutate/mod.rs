//! Mutators: small changes to any kernel, each with a label that says what the specification then
//! demands of a compiler.
//!
//! A mutator only proposes edits and makes a claim about them. `label` decides how much of the
//! claim stands, and `violation` proves type errors on the mutant itself, so that no mutator needs
//! to foresee all that its edit touches.

pub(crate) mod add_attribute;
mod add_identity;
mod add_recursion;
mod change_arity;
mod change_vector_width;
pub(crate) mod confuse_overload;
mod dead_code;

mod drop_declaration;
mod drop_extension;
mod drop_type;
mod inject_literal;
mod label;
mod mix_coopmat;
mod mutation;
mod opaque;
mod outline;
mod parent;
pub(crate) mod place;
mod rename_member;
mod retype_pointer;
pub(crate) mod rule;
#[cfg(test)]
mod testing;
mod unbalance_braces;
mod unroll;
mod variant;
mod violation;
mod vocabulary;
mod wrap_in_macro;
mod write_const;

use arbitrary::Unstructured;

use crate::Case;
use crate::case::{Demand, Label};
pub(crate) use crate::dice::Dice;
pub(crate) use mutation::{Claim, Mutation};
pub use parent::Parent;
pub use variant::{Change, variant};
pub(crate) use vocabulary::{Literals, Vocabulary};

/// One kind of change.
pub struct Mutator {
    pub name: &'static str,
    pub summary: &'static str,
    /// Its share of [`mutate_any`].
    weight: usize,
    propose: fn(&Parent, &mut Dice) -> Option<Mutation>,
}

pub static MUTATORS: &[Mutator] = &[
    drop_type::MUTATOR,
    inject_literal::MUTATOR,
    unbalance_braces::MUTATOR,
    retype_pointer::MUTATOR,
    mix_coopmat::MUTATOR,
    change_vector_width::MUTATOR,
    rename_member::MUTATOR,
    confuse_overload::MUTATOR,
    change_arity::MUTATOR,
    add_recursion::MUTATOR,
    drop_extension::MUTATOR,
    add_attribute::MUTATOR,
    write_const::MUTATOR,
    drop_declaration::MUTATOR,
    dead_code::MUTATOR,
    add_identity::MUTATOR,
    outline::MUTATOR,
    wrap_in_macro::MUTATOR,
];

/// How many proposals a mutator may make for one mutant.
const PROPOSALS: usize = 8;

pub fn by_name(name: &str) -> Option<&'static Mutator> {
    MUTATORS.iter().find(|mutator| mutator.name == name)
}

/// One mutant, or none if the mutator finds nothing to change. For many, use a [`Parent`].
pub fn mutate(case: &Case, mutator: &Mutator, u: &mut Unstructured) -> Option<Case> {
    Parent::of(case).mutate(mutator, u)
}

/// One mutant by any mutator that finds something to change.
pub fn mutate_any(case: &Case, u: &mut Unstructured) -> Option<Case> {
    Parent::of(case).mutate_any(u)
}

/// Records that a kernel is valid on every target that meets its requirements. Only then can its
/// mutants be `must-accept`.
pub fn vouch_for(case: &mut Case) {
    let rule = rule::VALID_KERNEL.name.into();
    case.launch.label =
        Some(Label { rule, demands: Demand::MustAccept, line: None, mutator: None, clause: None });
}

impl Parent<'_> {
    /// Prefers a mutant whose claim stands. One in sixteen is taken as it comes, since compilers
    /// also crash and disagree on what the lab cannot judge.
    pub fn mutate(&self, mutator: &Mutator, u: &mut Unstructured) -> Option<Case> {
        Dice::over(u, |dice| self.mutant(mutator, dice))
    }

    fn mutant(&self, mutator: &Mutator, dice: &mut Dice) -> Option<Case> {
        let takes_any = dice.one_in(16);
        let mut unsure = None;
        for _ in 0..PROPOSALS {
            let Some(mutation) = (mutator.propose)(self, dice) else { continue };
            let mutant = self.labelled(&mutation, mutator.name);
            let is_decided =
                mutant.launch.label.as_ref().is_some_and(|label| label.demands != Demand::Unknown);
            if is_decided || takes_any || matches!(mutation.claim, Claim::Open) {
                return Some(mutant);
            }
            unsure = Some(mutant);
        }
        unsure
    }

    pub fn mutate_any(&self, u: &mut Unstructured) -> Option<Case> {
        let shares =
            MUTATORS.iter().enumerate().flat_map(|(at, mutator)| std::iter::repeat_n(at, mutator.weight));
        let first = Dice::over(u, |dice| dice.choose(shares))?;
        MUTATORS.iter().cycle().skip(first).take(MUTATORS.len()).find_map(|mutator| self.mutate(mutator, u))
    }
}
