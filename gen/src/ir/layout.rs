//! Where the scalars of a type lie in memory.

use std::collections::BTreeMap;

use super::{Alignment, Numeric, Packing, Program, RecordId, Type};
use crate::Scalar;
use crate::case::Field;

/// A type's scalars in ascending order of offset. A union's are its bytes, and a cooperative
/// matrix's are its elements row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub fields: Vec<Field>,
    pub size: usize,
    pub align: usize,
}

impl Layout {
    fn run(scalar: Scalar, count: usize, size: usize, align: usize) -> Layout {
        let fields = (0..count).map(|at| Field { scalar, offset: at * scalar.size() }).collect();
        Layout { fields, size, align }
    }

    /// Adds a member at the next offset that suits it, and returns that offset.
    pub fn append(&mut self, member: &Layout) -> usize {
        let start = self.size.next_multiple_of(member.align);
        self.fields
            .extend(member.fields.iter().map(|field| Field { offset: start + field.offset, ..*field }));
        self.size = start + member.size;
        self.align = self.align.max(member.align);
        start
    }

    /// As a member of an array, or as a whole struct: aligned as aggregates are, and padded to that.
    pub fn padded(mut self, packing: Packing) -> Layout {
        self.align = self.align.max(if packing == Packing::Std140 { 16 } else { 1 });
        self.size = self.size.next_multiple_of(self.align);
        self
    }

    pub fn repeated(self, count: usize, packing: Packing) -> Layout {
        let (element, mut array) = (self.padded(packing), Layout::default());
        for _ in 0..count {
            array.append(&element);
        }
        array
    }
}

impl Default for Layout {
    fn default() -> Layout {
        Layout { fields: Vec::new(), size: 0, align: 1 }
    }
}

impl Program {
    /// The layout without attributes, which is the reference's.
    pub fn layout(&self, ty: &Type, packing: Packing) -> Layout {
        self.layout_with(ty, packing, &BTreeMap::new(), false)
    }

    /// The scalars of a row-major matrix are still listed column by column, and so not by offset.
    pub(crate) fn layout_with(
        &self,
        ty: &Type,
        packing: Packing,
        alignments: &BTreeMap<RecordId, Alignment>,
        row_major: bool,
    ) -> Layout {
        let inner = |ty: &Type| self.layout_with(ty, packing, alignments, row_major);
        match ty {
            Type::Numeric(matrix) if matrix.is_matrix() && row_major => {
                let (rows, columns) = (usize::from(matrix.width), usize::from(matrix.columns));
                let by_rows =
                    inner(&Numeric::vector(matrix.scalar, matrix.columns).into()).repeated(rows, packing);
                let fields = itertools::iproduct!(0..columns, 0..rows)
                    .map(|(column, row)| by_rows.fields[row * columns + column]);
                Layout { fields: fields.collect(), ..by_rows }
            }
            Type::Numeric(matrix) if matrix.is_matrix() => {
                self.layout(&matrix.element().into(), packing).repeated(matrix.columns.into(), packing)
            }
            Type::Numeric(Numeric { scalar, width, .. }) => {
                let width = usize::from(*width);
                let (tight, rounded) = (width * scalar.size(), width.next_power_of_two() * scalar.size());
                match packing {
                    Packing::OpenCl => Layout::run(*scalar, width, rounded, rounded),
                    Packing::Std430 | Packing::Std140 => Layout::run(*scalar, width, tight, rounded),
                    Packing::Cuda if width != 3 => Layout::run(*scalar, width, tight, tight.min(16)),
                    Packing::Scalar | Packing::Cuda => Layout::run(*scalar, width, tight, scalar.size()),
                }
            }
            Type::Array(element, length) => inner(element).repeated(*length as usize, packing),
            Type::Record(id) => {
                let (mut whole, alignment) = (Layout::default(), alignments.get(id));
                if let Some(&Alignment::AtLeast(bytes)) = alignment {
                    whole.align = bytes as usize;
                }
                for mut member in self[*id].fields.iter().map(inner) {
                    if alignment == Some(&Alignment::Packed) {
                        member.align = 1;
                    }
                    if self[*id].is_union {
                        whole =
                            Layout::run(Scalar::U8, member.size, member.size, whole.align.max(member.align));
                    } else {
                        whole.append(&member);
                    }
                }
                whole.padded(packing)
            }
            Type::Pointer(..) => Layout::run(Scalar::U64, 1, 8, 8),
            Type::Cooperative(matrix) => {
                let size = matrix.scalar.size();
                Layout::run(matrix.scalar, matrix.components(), matrix.components() * size, size)
            }
        }
    }

    /// How many scalars a value of the type holds.
    pub fn scalars(&self, ty: &Type) -> usize {
        match ty {
            Type::Numeric(numeric) => numeric.components(),
            _ => self.layout(ty, Packing::OpenCl).fields.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;
    use crate::ir::{Grid, Record, RecordId};

    #[test]
    fn each_packing_places_a_struct_as_its_specification_says() {
        let mut program =
            Program::new(Language::Glsl, Grid { local: [1; 3], groups: [1; 3], subgroup: None });
        let word = Type::from(Scalar::U32);
        let fields = vec![word.clone(), Numeric::vector(Scalar::F32, 3).into(), word.clone(), word.array(2)];
        program.records.push(Record { is_union: false, fields });
        let placed = |packing| {
            let layout = program.layout(&Type::Record(RecordId(0)), packing);
            (layout.fields.iter().map(|field| field.offset).collect::<Vec<_>>(), layout.size)
        };
        assert_eq!(placed(Packing::OpenCl), (vec![0, 16, 20, 24, 32, 36, 40], 48));
        assert_eq!(placed(Packing::Std430), (vec![0, 16, 20, 24, 28, 32, 36], 48));
        assert_eq!(placed(Packing::Std140), (vec![0, 16, 20, 24, 28, 32, 48], 64));
        assert_eq!(placed(Packing::Scalar), (vec![0, 4, 8, 12, 16, 20, 24], 28));
    }

    #[test]
    fn attributes_move_members_and_the_elements_of_matrices() {
        let mut program =
            Program::new(Language::OpenCl, Grid { local: [1; 3], groups: [1; 3], subgroup: None });
        program.records.push(Record { is_union: false, fields: vec![Scalar::U8.into(), Scalar::U32.into()] });
        let placed = |ty: Type, alignment, row_major| {
            let layout =
                program.layout_with(&ty, Packing::Std430, &[(RecordId(0), alignment)].into(), row_major);
            (layout.fields.iter().map(|field| field.offset).collect::<Vec<_>>(), layout.size)
        };
        let two = Type::Record(RecordId(0)).array(2);
        assert_eq!(placed(two.clone(), Alignment::Packed, false), (vec![0, 1, 5, 6], 10));
        assert_eq!(placed(two, Alignment::AtLeast(32), false), (vec![0, 4, 32, 36], 64));
        let mat3x2 = Numeric { scalar: Scalar::F32, width: 2, columns: 3 };
        assert_eq!(placed(mat3x2.into(), Alignment::Packed, true), (vec![0, 16, 4, 20, 8, 24], 32));
    }
}
