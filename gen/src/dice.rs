//! Choices read from bytes. Once the bytes run out every choice is the first and simplest.

use arbitrary::Unstructured;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Dice<'a> {
        Dice(Unstructured::new(bytes))
    }

    /// Rolls dice that use up a caller's bytes.
    pub fn over<T>(bytes: &mut Unstructured<'a>, roll: impl FnOnce(&mut Dice<'a>) -> T) -> T {
        let mut dice = Dice(std::mem::replace(bytes, Unstructured::new(&[])));
        let result = roll(&mut dice);
        *bytes = dice.0;
        result
    }

    pub fn is_spent(&self) -> bool {
        self.0.is_empty()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.choose_index(bound).unwrap_or(0)
    }

    pub fn between(&mut self, least: u32, most: u32) -> u32 {
        least + self.below((most - least + 1) as usize) as u32
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    /// One of a list that is not empty.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len())).cloned()
    }

    /// Like [`Dice::any`], for what is not in a list yet.
    pub fn choose<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices = Vec::from_iter(choices);
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    pub fn weighted<T: Clone>(&mut self, choices: &[(usize, T)]) -> T {
        let mut roll = self.below(choices.iter().map(|(weight, _)| weight).sum());
        let hit =
            choices.iter().find(|(weight, _)| roll.checked_sub(*weight).map(|rest| roll = rest).is_none());
        hit.unwrap_or(&choices[0]).1.clone()
    }

    pub fn salt(&mut self) -> u64 {
        self.0.arbitrary::<u32>().unwrap_or(0).into()
    }

    /// A stream for bulk data, which would otherwise use up the bytes that shape the program.
    pub fn stream(&mut self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.salt())
    }
}
