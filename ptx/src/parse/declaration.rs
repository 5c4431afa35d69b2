//! Declarations of variables and parameters (PTX ISA 5.4).

use super::Parser;
use super::scope::Symbol;
use super::tokens::{Cursor, Parsed};
use crate::address::{MAX_REGIONS, Space};
use crate::code::Variable;
use crate::types::Type;

/// Of all variables outside frames together.
const MAX_BYTES: usize = 64 << 20;

/// What stands between a state space and the names.
#[derive(Clone, Copy)]
pub(super) struct Attributes {
    pub ty: Type,
    pub alignment: usize,
    /// Of a vector, or 1.
    pub elements: usize,
    pub pointee: Option<Space>,
}

impl Cursor<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let (mut ty, mut alignment, mut elements, mut pointee) = (None, None, 1, None);
        while let Some(word) = self.peek().strip_prefix('.') {
            self.advance();
            match word {
                "align" => match self.integer()? {
                    // After `.ptr`, it is the alignment of what is pointed to.
                    _ if pointee.is_some() => {}
                    bytes if bytes.is_power_of_two() && bytes <= 4096 => alignment = Some(bytes as usize),
                    bytes => return Err(format!("an alignment of {bytes}")),
                },
                "ptr" => pointee = Some(Space::Generic),
                "v2" => elements = 2,
                "v4" => elements = 4,
                _ if pointee.is_some() && Space::named(word).is_some() => pointee = Space::named(word),
                _ => ty = Some(Type::named(word).ok_or_else(|| format!("the type `.{word:.40}`"))?),
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        Ok(Attributes {
            ty,
            alignment: alignment.unwrap_or(ty.bytes() as usize * elements),
            elements,
            pointee,
        })
    }

    /// The size in bytes, from the dimensions after a name. None if one of them is empty.
    pub(super) fn size(&mut self, attributes: Attributes) -> Parsed<Option<usize>> {
        let mut size = Some(attributes.ty.bytes() as usize * attributes.elements);
        while self.accept("[") {
            let count = if self.peek() == "]" { None } else { Some(self.integer()? as usize) };
            size = size.zip(count).map(|(size, count)| size.saturating_mul(count));
            self.expect("]")?;
        }
        Ok(size)
    }
}

impl<'a> Parser<'a> {
    /// Declares the global, shared or constant variables of one statement.
    pub(super) fn variables(
        &mut self,
        space: Space,
        is_extern: bool,
        mut statement: Cursor<'a>,
    ) -> Parsed<()> {
        let attributes = statement.attributes()?;
        let declare = |statement: &mut Cursor<'a>| {
            let (name, size) = (statement.name()?, statement.size(attributes)?);
            // All `extern .shared` arrays are the same memory, which is the first region.
            if is_extern {
                if space == Space::Shared {
                    self.scopes.declare(name, Symbol::Address(space, space.address_of(0)));
                }
                return Ok(());
            }
            let region = self.module.variables.iter().filter(|variable| variable.space == space).count();
            self.scopes.declare(name, Symbol::Address(space, space.address_of(region)));
            let initial =
                if statement.accept("=") { self.initialiser(attributes.ty, statement)? } else { Vec::new() };
            let size = size.unwrap_or(initial.len());
            self.variable_bytes = self.variable_bytes.saturating_add(size);
            if region >= MAX_REGIONS || size > space.capacity() || self.variable_bytes > MAX_BYTES {
                return Err(format!("too much {} memory", space.name()));
            }
            if initial.len() > size {
                return Err(format!("the initialiser of `{name:.40}` is too long"));
            }
            self.module.variables.push(Variable { name: name.into(), space, size: Some(size), initial });
            Ok(())
        };
        statement.list("", declare).map(drop)
    }

    fn initialiser(&self, ty: Type, cursor: &mut Cursor<'a>) -> Parsed<Vec<u8>> {
        let elements = match cursor.accept("{") {
            true => cursor.list("}", |cursor| self.initial_element(ty, cursor))?,
            false => vec![self.initial_element(ty, cursor)?],
        };
        Ok(elements
            .iter()
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.bytes() as usize))
            .collect())
    }

    fn initial_element(&self, ty: Type, cursor: &mut Cursor<'a>) -> Parsed<u64> {
        if cursor.is_at_name() {
            return self.initial_address(cursor);
        }
        let bits = cursor.constant()?.bits(Some(ty))?;
        if !cursor.accept("(") {
            return Ok(bits);
        }
        // It was a mask, which picks one byte of an address.
        let address = self.initial_address(cursor)?;
        cursor.expect(")")?;
        Ok((address & bits).unbounded_shr(bits.trailing_zeros()))
    }

    fn initial_address(&self, cursor: &mut Cursor<'a>) -> Parsed<u64> {
        let is_generic = cursor.accept("generic") && cursor.accept("(");
        let name = cursor.name()?;
        let Some(Symbol::Address(space, address)) = self.scopes.find(name) else {
            return Err(format!("`{name:.40}` has no address"));
        };
        if is_generic {
            cursor.expect(")")?;
        }
        Ok((address + if is_generic { space.window() } else { 0 }).wrapping_add(cursor.displacement()?))
    }
}
