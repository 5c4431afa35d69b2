//! How far a target has come in its [sweep](warpsmith_gen::sweep). Jobs hold positions, which an
//! [`Order`] turns into the indexes of kernels.

use std::collections::VecDeque;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The sweep that a runner would give a target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SweepOffer {
    /// Progress in one sweep counts for another with the same digest.
    pub digest: String,
    pub kernels: u64,
    pub first_part: u64,
    pub order: Order,
    /// Whether the kernels are run, and not only compiled.
    pub runs: bool,
}

/// The chips of one compiler share most faults, so each starts with kernels that the others leave
/// for later: every `chips`th, from number `chip` on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Order {
    pub chip: u64,
    pub chips: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SweepProgress {
    pub offer: SweepOffer,
    pub done: u64,
    /// The positions that are neither done nor given out, the next first. None is empty.
    to_do: VecDeque<Range<u64>>,
}

impl Order {
    /// The kernel at a position. The first part of the sweep stays before the rest.
    pub fn index(self, position: u64, first_part: u64, kernels: u64) -> Option<u64> {
        let part = if position < first_part { 0..first_part } else { first_part..kernels };
        let chips = self.chips.max(1);
        let turns = (0..chips).map(|turn| part.start + (self.chip + turn) % chips);
        turns
            .flat_map(|first| (first..part.end).step_by(chips as usize))
            .nth((position - part.start) as usize)
    }
}

impl SweepProgress {
    pub fn new(offer: SweepOffer) -> SweepProgress {
        let mut progress = SweepProgress { offer, done: 0, to_do: VecDeque::new() };
        progress.give_back(0..progress.offer.kernels);
        progress
    }

    pub fn share_done(&self) -> f64 {
        self.done as f64 / self.offer.kernels.max(1) as f64
    }

    pub fn has_more(&self) -> bool {
        !self.to_do.is_empty()
    }

    /// Whether the target has yet to do its part of the kernels that are worth more than large programs.
    pub fn is_in_first_part(&self) -> bool {
        let own_part = self.offer.first_part.div_ceil(self.offer.order.chips.max(1));
        self.to_do.front().is_some_and(|next| next.start < own_part)
    }

    /// Gives out up to `most` positions.
    pub fn take(&mut self, most: u64) -> Option<Range<u64>> {
        let next = self.to_do.pop_front()?;
        let end = next.end.min(next.start + most);
        self.give_back(end..next.end);
        Some(next.start..end)
    }

    pub fn give_back(&mut self, positions: Range<u64>) {
        if !positions.is_empty() {
            let at = self.to_do.partition_point(|earlier| earlier.start < positions.start);
            self.to_do.insert(at, positions);
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn each_chip_does_every_kernel_and_together_they_start_with_all_of_the_first_part() {
        let indexes = |chip| (0..).map_while(|at| Order { chip, chips: 3 }.index(at, 7, 12)).collect_vec();
        assert_eq!(indexes(1), [1, 4, 2, 5, 0, 3, 6, 8, 11, 9, 7, 10]);
        assert!((0..3).all(|chip| indexes(chip).into_iter().sorted().eq(0..12)));
        assert!((0..3).flat_map(|chip| indexes(chip).into_iter().take(3)).sorted().dedup().eq(0..7));
    }
}
