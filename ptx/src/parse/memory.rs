//! Loads, stores and atomics (PTX ISA 9.7.9 and 9.7.13.5). A vector becomes one access for each element.

use super::body::Body;
use super::instruction::UNKNOWN_FORM;
use super::tokens::{Cursor, Parsed};
use crate::address::Space;
use crate::code::{Access, Atomic, Instruction, OperationId, Register, SINK, ZERO};
use crate::isa::{self, Opcode};
use crate::types::Type;

/// What an opcode says of its access.
struct Form {
    space: Space,
    ty: Type,
    elements: usize,
    /// Whether a loop may be watching the location for another thread's write.
    is_watched: bool,
}

impl Form {
    fn take(opcode: &mut Opcode) -> Parsed<Form> {
        let is_watched = ["volatile", "relaxed", "acquire"].iter().any(|word| opcode.has(word));
        opcode.discard(|word| {
            let is_ordering =
                matches!(word, "weak" | "volatile" | "relaxed" | "acquire" | "release" | "acq_rel");
            let is_scope = matches!(word, "cta" | "cluster" | "gpu" | "sys");
            let is_caching = matches!(word, "nc" | "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt");
            is_ordering || is_scope || is_caching || word.starts_with("L1::") || word.starts_with("L2::")
        });
        let [ty] = opcode.types().ok_or(UNKNOWN_FORM)?;
        let elements = opcode.take_from(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1);
        Ok(Form { space: opcode.take_space(), ty, elements, is_watched })
    }

    fn of(opcode: &str) -> Parsed<Form> {
        let mut opcode = Opcode::new(opcode);
        let form = Form::take(&mut opcode)?;
        if opcode.is_spent() { Ok(form) } else { Err(UNKNOWN_FORM.into()) }
    }

    /// One for each of `count` operands.
    fn accesses(
        &self,
        (base, offset): (Register, i32),
        count: usize,
    ) -> Parsed<impl Iterator<Item = Access> + use<>> {
        if count != self.elements {
            return Err(format!("it has {count} values for {} elements", self.elements));
        }
        let (space, size, count) = (self.space, self.ty.bytes() as u8, count as u8);
        Ok((0..count).map(move |element| Access {
            space,
            base,
            offset,
            size,
            element,
            vector_size: size * count,
        }))
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn load(&mut self, opcode: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (form, to) = (Form::of(opcode)?, self.destinations(cursor)?);
        cursor.expect(",")?;
        let (mut base, offset) = self.address(cursor, form.space)?;
        if to.len() > 1 && to.iter().any(|to| to.register == base) {
            let held = self.temporary(64);
            self.emit(Instruction::Move { to: held, from: base });
            base = held.register;
        }
        for (access, to) in form.accesses((base, offset), to.len())?.zip(to) {
            self.emit(Instruction::Load { to, access, signed: form.ty.is_signed() });
        }
        if form.is_watched {
            self.emit(Instruction::Yield);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, opcode: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let form = Form::of(opcode)?;
        let address = self.address(cursor, form.space)?;
        cursor.expect(",")?;
        // An element that is `_` is not stored.
        let mut element = |cursor: &mut Cursor<'a>| {
            (!cursor.accept("_")).then(|| self.source(cursor, Some(form.ty))).transpose()
        };
        let from = if cursor.accept("{") { cursor.list("}", element)? } else { vec![element(cursor)?] };
        for (access, from) in form.accesses(address, from.len())?.zip(from) {
            if let Some(from) = from {
                self.emit(Instruction::Store { from, access });
            }
        }
        Ok(())
    }

    /// The operation that the rest of `opcode` names. `text` is the whole of it.
    pub(super) fn combining(&mut self, text: &'a str, mut opcode: Opcode) -> Parsed<OperationId> {
        if let Some(&known) = self.parser.combining.get(text) {
            return Ok(known);
        }
        let operation = isa::atomic(&mut opcode).filter(|_| opcode.is_spent()).ok_or(UNKNOWN_FORM)?;
        let operation = self.add_operation(operation);
        self.parser.combining.insert(text, operation);
        Ok(operation)
    }

    pub(super) fn atomic(&mut self, text: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let mut opcode = Opcode::new(text);
        let (form, returns) = (Form::take(&mut opcode)?, opcode.name == "atom");
        let operation = self.combining(text, opcode)?;
        let to = if returns { self.destination(cursor)? } else { SINK };
        cursor.accept(",");
        let access = form.accesses(self.address(cursor, form.space)?, 1)?.next().ok_or(UNKNOWN_FORM)?;
        let mut from = [ZERO; 2];
        for register in &mut from[..self.parser.module.operations[operation as usize].inputs - 1] {
            *register = self.next_source(cursor, Some(form.ty))?;
        }
        self.emit(Instruction::Atomic(Box::new(Atomic { operation, to, from, access })));
        self.emit(Instruction::Yield);
        Ok(())
    }
}
