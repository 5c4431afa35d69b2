//! Choices that never fail: once the bytes run out, each takes its first alternative.

use arbitrary::Unstructured;

pub(crate) trait Dice {
    /// A number from 0 up to, but not including, `count`.
    fn below(&mut self, count: usize) -> usize;

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) + 1 == count
    }

    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    fn among<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }
}

impl Dice for Unstructured<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.int_in_range(0..=count.saturating_sub(1)).unwrap_or(0)
    }
}
