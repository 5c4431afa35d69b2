//! Variables as typed cells that can also be reached byte by byte, through a union or a cast.

use super::races::{Access, Accessor, History};
use super::{Cell, Evaluation, Lane, Result, Undefined};
use crate::Scalar;
use crate::case::{Expected, Field};
use crate::float::Mode;
use crate::ir::{Layout, Packing, Scope, Storage, Type, VariableId};

/// All the copies of one variable.
pub struct Object {
    pub layout: Layout,
    /// How many consecutive work-items share a copy.
    pub sharers: usize,
    pub cells: Vec<Cell>,
    /// One for each cell of a variable that a group can write, and otherwise empty.
    history: Vec<History>,
    is_global: bool,
}

/// A byte in a variable, with the array or member that pointer arithmetic must stay within.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub variable: VariableId,
    pub offset: usize,
    pub start: usize,
    pub end: usize,
}

impl Address {
    /// A pointer is four 16-bit fields: the generator makes nothing larger, or more numerous.
    pub fn to_bits(self) -> u64 {
        [self.variable.0 as usize, self.offset, self.start, self.end]
            .iter()
            .fold(0, |bits, &field| bits << 16 | field as u64)
    }

    pub fn of_bits(bits: u64) -> Address {
        let field = |at: u32| usize::from((bits >> (16 * at)) as u16);
        Address { variable: VariableId(field(3) as u32), offset: field(2), start: field(1), end: field(0) }
    }

    /// Moves by a number of bytes, to where `size` more must fit.
    pub fn moved(self, bytes: i128, size: usize) -> Result<Address> {
        let offset = self.offset as i128 + bytes;
        let inside = offset >= self.start as i128 && offset + size as i128 <= self.end as i128;
        if inside { Ok(Address { offset: offset as usize, ..self }) } else { Err(Undefined::OutOfBounds) }
    }
}

impl Object {
    /// The cell that holds a byte, and the byte's position in it.
    fn find(&self, offset: usize) -> Result<(usize, usize)> {
        let fields = &self.layout.fields;
        let slot = fields.partition_point(|field| field.offset <= offset) - 1;
        let within = offset - fields[slot].offset;
        if within < fields[slot].scalar.size() { Ok((slot, within)) } else { Err(Undefined::Unset) }
    }

    /// The first of the cells that hold just these fields, if they are stored as such.
    fn aligned(&self, offset: usize, fields: &[Field]) -> Option<usize> {
        let (first, _) = self.find(offset + fields.first()?.offset).ok()?;
        let same = |(own, field): (&Field, &Field)| {
            own.offset == offset + field.offset
                && own.scalar.size() == field.scalar.size()
                && own.scalar.is_float() == field.scalar.is_float()
        };
        self.layout.fields.get(first..first + fields.len())?.iter().zip(fields).all(same).then_some(first)
    }

    fn base(&self, lane: Lane) -> usize {
        lane as usize / self.sharers * self.layout.fields.len()
    }

    fn note(
        &mut self,
        cells: std::ops::Range<usize>,
        access: Access,
        by: Accessor,
        epochs: [u32; 2],
    ) -> Result<()> {
        let epoch = epochs[usize::from(self.is_global)];
        self.history
            .get_mut(cells)
            .into_iter()
            .flatten()
            .try_for_each(|history| history.note(access, by, epoch))
    }
}

/// The bits of a cell that has just one pattern.
pub fn pinned(cell: Cell, scalar: Scalar, mode: &Mode) -> Option<u64> {
    match cell.expected(scalar, mode) {
        Expected::Bits(bits) => Some(bits),
        _ => None,
    }
}

/// A run of scalars at an address, as one work-item reaches it.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    pub address: Address,
    pub fields: &'a [Field],
    pub lane: Lane,
    pub by: Accessor,
}

impl Evaluation<'_> {
    pub(super) fn object(&mut self, id: VariableId) -> &mut Object {
        let at = id.0 as usize;
        if self.objects.len() <= at {
            self.objects.resize_with(at + 1, || None);
        }
        let program = self.program;
        self.objects[at].get_or_insert_with(|| {
            let (variable, grid) = (&program[id], program.grid);
            let layout = program.layout(&variable.ty, Packing::OpenCl);
            let copies = match (variable.ty.innermost(), grid.subgroup) {
                (Type::Cooperative(_), Some(size)) => grid.items() / size as usize,
                _ => grid.copies(variable.storage.scope()),
            };
            let scalars = layout.fields.iter().map(|field| field.scalar).cycle();
            let of_bits = |bits: &[u64]| {
                scalars.clone().zip(bits).map(|(scalar, &bits)| Cell::of_bits(scalar, bits)).collect()
            };
            let count = copies * layout.fields.len();
            let cells: Vec<Cell> = match &variable.storage {
                Storage::Input(_, bits) | Storage::Table(bits) => of_bits(bits),
                Storage::Specialization { default, set } => of_bits(&[set.unwrap_or(*default)]),
                Storage::Output(_) => of_bits(&vec![0; count]),
                _ => vec![Cell::Unset; count],
            };
            let contended = matches!(variable.storage, Storage::Shared | Storage::Output(Scope::Group));
            let history = vec![History::default(); if contended { count } else { 0 }];
            let is_global = variable.storage != Storage::Shared;
            Object { layout, sharers: grid.items() / copies, cells, history, is_global }
        })
    }

    fn epochs_of(&self, lane: Lane) -> [u32; 2] {
        self.epochs[lane as usize / self.program.grid.group_size()]
    }

    pub(super) fn read(&mut self, reach: Reach, access: Access, into: &mut Vec<Cell>) -> Result<()> {
        let epochs = self.epochs_of(reach.lane);
        let object = self.object(reach.address.variable);
        let (base, offset) = (object.base(reach.lane), reach.address.offset);
        if let Some(first) = object.aligned(offset, reach.fields) {
            let range = base + first..base + first + reach.fields.len();
            if object.cells[range.clone()].iter().any(|cell| matches!(cell, Cell::Unset)) {
                return Err(Undefined::Unset);
            }
            into.extend_from_slice(&object.cells[range.clone()]);
            return object.note(range, access, reach.by, epochs);
        }
        for field in reach.fields {
            let mut bits = Some(0);
            for byte in 0..field.scalar.size() {
                let (slot, within) = object.find(offset + field.offset + byte)?;
                object.note(base + slot..base + slot + 1, access, reach.by, epochs)?;
                bits = match object.cells[base + slot] {
                    Cell::Bits(own) => bits.map(|bits| bits | (own >> (8 * within) & 0xff) << (8 * byte)),
                    Cell::Unset => return Err(Undefined::Unset),
                    Cell::Float(_) | Cell::Unknown => None,
                };
            }
            into.push(bits.map_or(Cell::Unknown, |bits| Cell::of_bits(field.scalar, bits)));
        }
        Ok(())
    }

    pub(super) fn write(&mut self, reach: Reach, access: Access, cells: &[Cell]) -> Result<()> {
        let epochs = self.epochs_of(reach.lane);
        let object = self.object(reach.address.variable);
        let (base, offset) = (object.base(reach.lane), reach.address.offset);
        if let Some(first) = object.aligned(offset, reach.fields) {
            let range = base + first..base + first + cells.len();
            object.cells[range.clone()].copy_from_slice(cells);
            return object.note(range, access, reach.by, epochs);
        }
        for (field, &cell) in reach.fields.iter().zip(cells) {
            let bits = pinned(cell, field.scalar, &self.mode);
            let object = self.object(reach.address.variable);
            for byte in 0..field.scalar.size() {
                let (slot, within) = object.find(offset + field.offset + byte)?;
                object.note(base + slot..base + slot + 1, access, reach.by, epochs)?;
                let whole = object.layout.fields[slot].scalar.size() == 1;
                let old = if whole { Cell::Bits(0) } else { object.cells[base + slot] };
                object.cells[base + slot] = match (old, bits) {
                    (Cell::Unset, _) => return Err(Undefined::Unset),
                    (Cell::Bits(old), Some(bits)) => Cell::Bits(
                        old & !(0xff << (8 * within)) | (bits >> (8 * byte) & 0xff) << (8 * within),
                    ),
                    _ => Cell::Unknown,
                };
            }
        }
        Ok(())
    }
}
