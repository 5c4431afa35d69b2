//! A value for each active lane.

use super::Cell;

#[derive(Clone, Debug, Default)]
pub struct Value {
    /// Lane after lane, or just one lane's if they are all the same.
    pub cells: Vec<Cell>,
    /// Scalars in each lane.
    pub size: usize,
}

impl Value {
    pub fn uniform(cells: Vec<Cell>) -> Value {
        Value { size: cells.len(), cells }
    }

    /// Builds a value from others, lane by lane, or only once if they are all uniform.
    pub fn derive(
        from: &[Value],
        lanes: usize,
        size: usize,
        mut lane: impl FnMut(usize, &mut Vec<Cell>),
    ) -> Value {
        let lanes = if from.iter().all(Value::is_uniform) { lanes.min(1) } else { lanes };
        let mut cells = Vec::with_capacity(lanes * size);
        (0..lanes).for_each(|at| lane(at, &mut cells));
        Value { cells, size }
    }

    pub fn of_bits(bits: impl IntoIterator<Item = u64>) -> Value {
        Value { cells: bits.into_iter().map(Cell::Bits).collect(), size: 1 }
    }

    pub fn is_uniform(&self) -> bool {
        self.cells.len() == self.size
    }

    /// The scalars of the active lane at position `at`.
    #[inline]
    pub fn lane(&self, at: usize) -> &[Cell] {
        if self.is_uniform() { &self.cells } else { &self.cells[at * self.size..][..self.size] }
    }
}
