//! The simpler forms of an experiment. Each computes a value that the experiment computed, so a
//! fault that stays is the same fault, and what cannot go is its cause.

use std::ptr;

use itertools::Itertools;

use super::experiment::{Experiment, Setting};
use super::formula::{Formula, Head};
use crate::Program;
use crate::ir::Numeric;
use crate::ops::find;

/// Higher than that of any input of a renumbered formula.
const NEW_INPUT: usize = usize::MAX;

/// Saturating rows, each with the row that gives the same where the value fits.
const UNSATURATED: [(&str, &str); 3] =
    [("convert_sat", "convert"), ("add_sat", "add"), ("sub_sat", "subtract")];

/// Applies to the part with this place in [`Formula::parts`].
#[derive(Clone, Copy)]
enum Change {
    /// It alone is left.
    Keep,
    /// Its value is loaded, wherever it occurs.
    Cut,
    /// It is a constant or a repeated input, and this one use of it is loaded.
    Load,
    /// It is made of constants, or of one value twice as `x ^ x` is, and becomes a constant.
    Fold,
    /// This operand has the same value, and takes its place.
    Bypass(usize),
    /// This row of one operand gives the same value: `0 - x` is `-x`.
    Unary(&'static str),
    /// It saturates, and its value fits without that.
    Unsaturate,
}

impl Experiment {
    /// Every simplification lowers it.
    pub fn weight(&self) -> usize {
        let (formula, parts) = (self.formula(), self.formula().parts());
        let constants = parts.iter().filter(|part| part.is_constant()).count();
        let repeats = parts.iter().filter(|part| part.is_leaf()).count() - formula.leaves().len();
        let has_vectors = parts.iter().any(|part| !part.ty.is_scalar());
        100 * formula.size()
            + 10 * parts.len()
            + 30 * usize::from(self.setting != Setting::Straight)
            + 20 * usize::from(has_vectors)
            + 5 * constants
            + 2 * repeats
            + parts.iter().filter_map(|part| part.unsaturated_name()).count()
    }

    /// The forms that lack one thing: an operation, a saturation, a constant, a repeat or the setting.
    pub fn simpler(&self, frame: &Program) -> Vec<Experiment> {
        use Change::*;
        let changes = [
            Keep,
            Cut,
            Load,
            Fold,
            Bypass(0),
            Bypass(1),
            Bypass(2),
            Unary("negate"),
            Unary("complement"),
            Unsaturate,
        ];
        let changed =
            itertools::iproduct!(0..self.formula().parts().len(), changes).filter_map(|(at, change)| {
                // Most changes do not apply, which the first row shows.
                self.formula().changed(at, change, frame)?;
                Experiment::new(
                    self.rows.iter().filter_map(|row| row.changed(at, change, frame)).collect(),
                    self.setting,
                )
            });
        let straight = Experiment { setting: Setting::Straight, ..self.clone() };
        self.lighter(changed.chain([straight]))
    }

    /// Each component alone.
    pub fn lanes(&self) -> Vec<Experiment> {
        let width = self.formula().parts().iter().map(|part| part.ty.width).max().unwrap_or(1);
        self.lighter((0..usize::from(width)).filter_map(|lane| {
            let pick = |_, bits: &[u64], _| vec![bits[lane.min(bits.len() - 1)]];
            let scalar = |ty: Numeric| ty.scalar.into();
            Experiment::new(
                self.rows.iter().filter_map(|row| row.rebuilt(&scalar, &pick)).collect(),
                self.setting,
            )
        }))
    }

    fn lighter(&self, others: impl Iterator<Item = Experiment>) -> Vec<Experiment> {
        let (weight, mut kept) = (self.weight(), Vec::new());
        for other in others {
            if other.weight() < weight && !kept.contains(&other) {
                kept.push(other);
            }
        }
        kept
    }
}

impl Formula {
    fn may_be_folded(&self) -> bool {
        let is_of_one_value = matches!(&self.operands[..], [left, right] if left == right);
        is_of_one_value || !self.is_leaf() && self.leaves().into_iter().all(Formula::is_constant)
    }

    fn unsaturated_name(&self) -> Option<&'static str> {
        let stem = self.operation()?.stem();
        UNSATURATED.iter().find(|(saturating, _)| *saturating == stem).map(|(_, plain)| *plain)
    }

    fn changed(&self, at: usize, change: Change, frame: &Program) -> Option<Formula> {
        let part = self.parts()[at];
        let value = || part.value(frame);
        let with = match change {
            Change::Keep => return Some(part.renumbered()),
            Change::Cut if !part.is_leaf() => Formula::input(NEW_INPUT, part.ty, value()?),
            Change::Load => Formula::input(NEW_INPUT, part.ty, part.bits()?.into()),
            Change::Fold if part.may_be_folded() => Formula::constant(part.ty, value()?),
            Change::Bypass(operand) => {
                let operand = part.operands.get(operand).filter(|it| it.ty == part.ty)?;
                (operand.value(frame)? == value()?).then(|| operand.clone())?
            }
            Change::Unary(name) if matches!(part.head, Head::Apply(_)) && part.operands.len() == 2 => {
                let operand = part.operands.iter().filter(|it| !it.is_constant()).exactly_one().ok()?;
                let operation = find(frame.language, name, &[operand.ty], Some(part.ty))?;
                let unary = Formula::apply(operation, vec![operand.clone()]);
                (unary.value(frame)? == value()?).then_some(unary)?
            }
            Change::Unsaturate => {
                let (name, types) =
                    (part.unsaturated_name()?, part.operands.iter().map(|it| it.ty).collect_vec());
                let plain =
                    Formula::apply(find(frame.language, name, &types, Some(part.ty))?, part.operands.clone());
                (plain.value(frame)? == value()?).then_some(plain)?
            }
            _ => return None,
        };
        let is_it = |other: &Formula| {
            if matches!(change, Change::Load) { ptr::eq(other, part) } else { other == part }
        };
        Some(self.replacing(&mut |other| is_it(other).then(|| with.clone())).renumbered())
    }
}
