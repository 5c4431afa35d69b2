//! `wmma` (PTX ISA 9.7.14.4) on 8-bit integers, half and bfloat16.

use super::body::Body;
use super::instruction::UNKNOWN_FORM;
use super::tokens::{Cursor, Parsed};
use crate::code::{Collective, CollectiveKind, Destination, Fragment, Instruction, Register, Tile};
use crate::isa::Opcode;
use crate::types::Type;

const SHAPES: [(&str, [usize; 3]); 3] =
    [("m16n16k16", [16, 16, 16]), ("m8n32k16", [8, 32, 16]), ("m32n8k16", [32, 8, 16])];
const LAYOUTS: [(&str, bool); 2] = [("row", true), ("col", false)];

type Parts = (CollectiveKind, Vec<Destination>, Vec<Register>);

fn fragment([rows, columns]: [usize; 2], element: Type, registers: usize) -> Parsed<Fragment> {
    let fits = matches!(element.width, 8 | 16 | 32)
        && registers * 32 * 32 >= rows * columns * element.width as usize;
    if fits { Ok(Fragment { rows, columns, element, registers }) } else { Err(UNKNOWN_FORM.into()) }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn matrix(&mut self, mut opcode: Opcode, cursor: &mut Cursor<'a>) -> Parsed<()> {
        opcode.discard(|word| matches!(word, "sync" | "aligned"));
        let shape = opcode.take_from(&SHAPES).ok_or(UNKNOWN_FORM)?;
        let (kind, to, from) = match opcode.take("mma") {
            true => self.matrix_multiply(&mut opcode, shape, cursor)?,
            false => self.matrix_access(&mut opcode, shape, cursor)?,
        };
        let group = self.constant(u32::MAX.into());
        self.emit(Instruction::Collective(Box::new(Collective { kind, to, from, group })));
        if opcode.is_spent() { Ok(()) } else { Err(UNKNOWN_FORM.into()) }
    }

    /// The sources are the address, the stride, and then what is stored.
    fn matrix_access(
        &mut self,
        opcode: &mut Opcode,
        [m, n, k]: [usize; 3],
        cursor: &mut Cursor<'a>,
    ) -> Parsed<Parts> {
        let loads = opcode.take_from(&[("load", true), ("store", false)]).ok_or(UNKNOWN_FORM)?;
        let size = opcode
            .take_from(&[("a", [m, k]), ("b", [k, n]), ("c", [m, n]), ("d", [m, n])])
            .ok_or(UNKNOWN_FORM)?;
        let (row_major, [element]) = opcode.take_from(&LAYOUTS).zip(opcode.types()).ok_or(UNKNOWN_FORM)?;
        let space = opcode.take_space();
        let to = if loads { self.destinations(cursor)? } else { Vec::new() };
        cursor.accept(",");
        let (base, offset) = self.address(cursor, space)?;
        let offset = self.constant(offset as u64);
        let address = self.computed("add.u64", 64, [base, offset])?;
        let stored = if !loads && cursor.accept(",") { self.sources(cursor, None)? } else { Vec::new() };
        let stride = match cursor.is_empty() {
            true => self.constant(size[usize::from(row_major)] as u64),
            false => self.next_source(cursor, None)?,
        };
        let tile = Tile { fragment: fragment(size, element, to.len() + stored.len())?, space, row_major };
        let kind = if loads { CollectiveKind::MatrixLoad(tile) } else { CollectiveKind::MatrixStore(tile) };
        Ok((kind, to, [vec![address, stride], stored].concat()))
    }

    fn matrix_multiply(
        &mut self,
        opcode: &mut Opcode,
        [m, n, k]: [usize; 3],
        cursor: &mut Cursor<'a>,
    ) -> Parsed<Parts> {
        // Fragments here are the same for both layouts.
        opcode.discard(|word| matches!(word, "row" | "col"));
        let [d, a, b, c] = match (opcode.types.as_slice(), Type::named("f16")) {
            (&[d, c], Some(half)) => [d, half, half, c],
            _ => opcode.types().ok_or(UNKNOWN_FORM)?,
        };
        let is_integer = d.format().is_none();
        if [a, b, c].iter().any(|ty| ty.format().is_none() != is_integer) {
            return Err(UNKNOWN_FORM.into());
        }
        let to = self.destinations(cursor)?;
        let (mut fragments, mut from) = ([fragment([m, n], d, to.len())?; 4], Vec::new());
        for (at, (size, ty)) in [([m, k], a), ([k, n], b), ([m, n], c)].into_iter().enumerate() {
            cursor.expect(",")?;
            let registers = self.sources(cursor, None)?;
            fragments[at + 1] = fragment(size, ty, registers.len())?;
            from.extend(registers);
        }
        let saturate = is_integer && opcode.take("satfinite");
        Ok((CollectiveKind::MatrixMultiply { fragments, saturate }, to, from))
    }
}
