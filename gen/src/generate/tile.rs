//! Memory for cooperative matrices: arrays, and the offsets and strides that are legal in them.

use rand_chacha::rand_core::RngCore;

use super::builder::Builder;
use super::values::{Use, sample};
use crate::Scalar;
use crate::facts::Fragments;
use crate::ir::{Cooperative, Expr, Id, Numeric, Place, Scope, Step, Stmt, Storage, Tile, Type, VariableId};
use crate::ops::Term;

/// How matrices of one type lie in an array, one region after another. Counts are in elements.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub element: Numeric,
    pub column_major: bool,
    stride: u32,
    first: u32,
    region: u32,
    length: u32,
}

impl Tiling {
    pub fn array(self) -> Type {
        Type::from(self.element).array(self.length)
    }
}

impl Builder<'_, '_> {
    pub fn subgroups(&self) -> u32 {
        self.program.grid.group_size() as u32 / self.program.grid.subgroup.unwrap_or(1)
    }

    /// `overlapping` lets rows share memory, which only a load may.
    pub fn tiling(&mut self, matrix: Cooperative, regions: u32, overlapping: bool) -> Tiling {
        if let Some(rules) = self.facts().fragments {
            return self.fragment_tiling(rules, matrix, regions);
        }
        // A zero's sign is not checked, and so neither would be the integer that held it.
        let scalar = match self.dice.one_in(3) && (overlapping || !matrix.scalar.is_float()) {
            true => self.dice.pick(&[Scalar::U32, Scalar::I32, Scalar::U16, Scalar::U8]),
            false => matrix.scalar,
        };
        let scalar = if self.config.capabilities.has_scalar(scalar) { scalar } else { Scalar::U32 };
        let element = Numeric::vector(scalar, self.dice.pick(&[1, 1, 1, 2, 4]));
        let (unit, column_major) = ((element.components() * scalar.size()) as u32, self.dice.one_in(2));
        let (line, lines) =
            if column_major { (matrix.rows, matrix.columns) } else { (matrix.columns, matrix.rows) };
        let line = line * matrix.scalar.size() as u32;
        let step = line.min(16).max(unit);
        let stride = match overlapping && self.dice.one_in(8) {
            true => step * self.dice.between(0, 1),
            false => line.next_multiple_of(step) + step * self.dice.pick(&[0, 0, 1, 3]),
        };
        let (first, region) =
            (step * self.dice.pick(&[0, 0, 1, 3]), (stride * (lines - 1) + line).next_multiple_of(step));
        let [stride, first, region, length] =
            [stride, first, region, (first + regions * region).next_multiple_of(16)]
                .map(|bytes| bytes / unit);
        Tiling { element, column_major, stride, first, region, length }
    }

    fn fragment_tiling(&mut self, rules: Fragments, matrix: Cooperative, regions: u32) -> Tiling {
        let column_major =
            self.program.language.dialect().column_major(matrix).unwrap_or_else(|| self.dice.one_in(2));
        let (line, lines) =
            if column_major { (matrix.rows, matrix.columns) } else { (matrix.columns, matrix.rows) };
        let step = rules.alignment / matrix.scalar.size() as u32;
        let stride = line.next_multiple_of(step) + step * self.dice.pick(&[0, 0, 0, 1]);
        let (first, region) = (step * self.dice.pick(&[0, 0, 1, 3]), stride * lines);
        Tiling {
            element: matrix.scalar.into(),
            column_major,
            stride,
            first,
            region,
            length: first + regions * region,
        }
    }

    /// A number that the compiler knows, or learns only at run time.
    fn amount(&mut self, value: u32) -> Term {
        if !self.dice.one_in(3) {
            return self.word(value);
        }
        let input = self.program.declare(Scalar::U32, Storage::Input(Scope::Launch, vec![value.into()]));
        self.term(input.into())
    }

    pub fn tile(&mut self, array: VariableId, tiling: Tiling, region: Option<Term>) -> Tile {
        let first = self.amount(tiling.first);
        let offset = region
            .into_iter()
            .fold(first, |first, region| first.op("add", [region.by("multiply", tiling.region.into())]));
        Tile {
            array: array.into(),
            offset: offset.expr,
            stride: self.amount(tiling.stride).expr,
            column_major: tiling.column_major,
        }
    }

    pub fn own_region(&self) -> Option<Term> {
        (self.subgroups() > 1).then(|| self.term(Expr::Id(Id::Subgroup)))
    }

    /// An input full of a matrix's components. Floats are small whole numbers, whose sums are exact
    /// in any order and precision.
    pub fn matrix_input(&mut self, scalar: Scalar, tiling: Tiling) -> VariableId {
        let (held, mut stream) = (tiling.element.scalar, self.dice.stream());
        let mut bytes = vec![0; tiling.length as usize * tiling.element.components() * held.size()];
        let purpose = Use::within(&self.program, self.swarm.tame);
        for component in bytes.chunks_exact_mut(scalar.size()) {
            let whole = f64::from(stream.next_u32() % 7) - if self.swarm.tame { -1.0 } else { 3.0 };
            scalar.write(
                if scalar.is_float() {
                    scalar.float_bits(whole.min(3.0))
                } else {
                    sample(scalar, purpose, &mut stream)
                },
                component,
            );
        }
        let values = bytes.chunks_exact(held.size()).map(|bytes| held.read(bytes)).collect();
        self.program.declare(tiling.array(), Storage::Input(Scope::Launch, values))
    }

    /// A shared array that the group fills from an input, as a tiled product does.
    pub fn staged(&mut self, input: VariableId, tiling: Tiling) -> VariableId {
        let shared = self.program.declare(tiling.array(), Storage::Shared);
        let bounds = [
            self.term(Expr::Id(Id::Index)),
            self.word(tiling.length),
            self.word(self.program.grid.group_size()),
        ];
        self.stepping(bounds, |this, at| {
            let [to, from] =
                [shared, input].map(|array| Place::from(array).then(Step::Index(at.expr.clone())));
            this.push(Stmt::Assign(to, Expr::Load(from)));
        });
        self.push(Stmt::Barrier { global: false });
        shared
    }
}
