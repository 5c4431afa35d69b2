//! Learns what a target's compiles cost, to notice one that is far slower than its size predicts.

use std::time::Duration;

use crate::queue::WhyKept;

const SAMPLES_NEEDED: u32 = 20;
const FAR_SLOWER: u32 = 10;
const WORTH_A_LOOK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Speed {
    compiles: u32,
    bytes: f64,
    cpu: Duration,
}

impl Speed {
    /// Notes a compile's CPU time, which unlike its wall time says nothing of the machine's load.
    /// A kernel is expected to take the mean time, or more in proportion if it is above the mean size.
    pub fn note(&mut self, bytes: usize, took: Duration) -> Option<WhyKept> {
        if self.compiles >= SAMPLES_NEEDED {
            let relative_size = bytes as f64 * f64::from(self.compiles) / self.bytes.max(1.0);
            let predicted = (self.cpu / self.compiles).mul_f64(relative_size.max(1.0));
            if took > WORTH_A_LOOK.max(predicted * FAR_SLOWER) {
                return Some(WhyKept::Slow { took, predicted });
            }
        }
        self.compiles = self.compiles.saturating_add(1);
        self.bytes += bytes as f64;
        self.cpu += took;
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_compile_is_excused_by_size_alone() {
        let (mut speed, usual, took) = (Speed::default(), Duration::from_millis(125), Duration::from_secs(3));
        assert!((0..SAMPLES_NEEDED).all(|_| speed.note(1000, usual).is_none()));
        assert_eq!(speed.note(900, took), Some(WhyKept::Slow { took, predicted: usual }));
        assert_eq!(speed.note(20_000, took), None);
    }
}
