//! Operands (PTX ISA 6) and special registers (10). Each becomes a register: one that needs computing
//! emits the instruction that computes it.

use super::body::Body;
use super::scope::Symbol;
use super::tokens::{Cursor, Parsed};
use crate::address::Space;
use crate::code::{Destination, FRAME, Instruction, Register, SINK, Special, ZERO};
use crate::types::Type;

/// Special registers whose values depend on the GPU or on the moment.
const UNPREDICTABLE: [&str; 8] =
    ["%clock", "%globaltimer", "%smid", "%nsmid", "%warpid", "%nwarpid", "%gridid", "%envreg"];

impl Cursor<'_> {
    pub(super) fn end(&self) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { Err(self.expected("`;`")) }
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn register(&self, name: &str) -> Parsed<Destination> {
        match self.parser.scopes.find(name) {
            Some(Symbol::Register(register)) => Ok(register),
            _ if name == "_" => Ok(SINK),
            _ => Err(format!("`{name:.40}` is not a scalar register")),
        }
    }

    pub(super) fn destination(&self, cursor: &mut Cursor<'a>) -> Parsed<Destination> {
        self.register(cursor.name()?)
    }

    /// A vector in braces, or one register.
    pub(super) fn destinations(&self, cursor: &mut Cursor<'a>) -> Parsed<Vec<Destination>> {
        match cursor.accept("{") {
            true => cursor.list("}", |cursor| self.destination(cursor)),
            false => Ok(vec![self.destination(cursor)?]),
        }
    }

    /// `ty` says what a floating-point constant is converted to.
    pub(super) fn source(&mut self, cursor: &mut Cursor<'a>, ty: Option<Type>) -> Parsed<Register> {
        if cursor.accept("!") {
            let predicate = self.destination(cursor)?.register;
            return self.computed("not.pred", 1, [predicate, ZERO]);
        }
        if !cursor.is_at_name() {
            let bits = cursor.constant()?.bits(ty)?;
            return Ok(self.constant(bits));
        }
        let name = cursor.advance();
        match self.parser.scopes.find(name) {
            Some(Symbol::Register(register)) => Ok(register.register),
            Some(Symbol::Address(_, address)) => {
                Ok(self.constant(address.wrapping_add(cursor.displacement()?)))
            }
            Some(Symbol::Frame(slot)) => {
                let offset = self.constant((slot.offset as u64).wrapping_add(cursor.displacement()?));
                self.computed("add.u64", 64, [FRAME, offset])
            }
            None => self.special(name),
        }
    }

    /// The source after the next comma.
    pub(super) fn next_source(&mut self, cursor: &mut Cursor<'a>, ty: Option<Type>) -> Parsed<Register> {
        cursor.expect(",")?;
        self.source(cursor, ty)
    }

    /// A vector in braces, or one source.
    pub(super) fn sources(&mut self, cursor: &mut Cursor<'a>, ty: Option<Type>) -> Parsed<Vec<Register>> {
        match cursor.accept("{") {
            true => cursor.list("}", |cursor| self.source(cursor, ty)),
            false => Ok(vec![self.source(cursor, ty)?]),
        }
    }

    /// `[base+offset]`, in an instruction on `space`.
    pub(super) fn address(&mut self, cursor: &mut Cursor<'a>, space: Space) -> Parsed<(Register, i32)> {
        cursor.expect("[")?;
        // A variable's name in a generic access stands for its generic address.
        let window = |of: Space| if space == Space::Generic { of.window() } else { 0 };
        let (base, offset) = match cursor.is_at_name().then(|| cursor.advance()) {
            None => (ZERO, cursor.integer()?),
            Some(name) => match self.parser.scopes.find(name) {
                Some(Symbol::Register(register)) => (register.register, 0),
                Some(Symbol::Frame(slot)) => (FRAME, slot.offset as u64 + window(Space::Local)),
                Some(Symbol::Address(of, address)) => (self.constant(address + window(of)), 0),
                None => return Err(format!("`{name:.40}` is not declared")),
            },
        };
        let offset = offset.wrapping_add(cursor.displacement()?);
        cursor.expect("]")?;
        if let Ok(offset) = i32::try_from(offset as i64) {
            return Ok((base, offset));
        }
        let offset = self.constant(offset);
        Ok((self.computed("add.u64", 64, [base, offset])?, 0))
    }

    fn special(&mut self, name: &str) -> Parsed<Register> {
        let (stem, component) = name.split_once('.').unwrap_or((name, ""));
        let which = match (stem, ["x", "y", "z"].iter().position(|axis| *axis == component)) {
            ("%tid", Some(axis)) => Special::Thread(axis as u8),
            ("%ntid", Some(axis)) => Special::BlockSize(axis as u8),
            ("%ctaid", Some(axis)) => Special::Block(axis as u8),
            ("%nctaid", Some(axis)) => Special::GridSize(axis as u8),
            ("%laneid", _) => Special::Lane,
            ("%lanemask_lt", _) => Special::LaneMask([true, false, false]),
            ("%lanemask_le", _) => Special::LaneMask([true, true, false]),
            ("%lanemask_eq", _) => Special::LaneMask([false, true, false]),
            ("%lanemask_ge", _) => Special::LaneMask([false, true, true]),
            ("%lanemask_gt", _) => Special::LaneMask([false, false, true]),
            ("%dynamic_smem_size", _) => Special::DynamicSharedSize,
            ("WARP_SZ", _) => return Ok(self.constant(32)),
            _ if UNPREDICTABLE.iter().any(|start| name.starts_with(start)) => {
                return Ok(self.temporary(64).register);
            }
            _ => return Err(format!("`{name:.40}` is not declared")),
        };
        let to = self.temporary(32);
        self.emit(Instruction::Special { to, which });
        Ok(to.register)
    }
}
