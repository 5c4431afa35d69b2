//! Labels, branches and calls (PTX ISA 9.7.12).

use super::body::Body;
use super::labels::{Labels, Reference};
use super::scope::Symbol;
use super::tokens::{Cursor, Parsed};
use crate::code::{Call, Instruction, Register, Slot};

impl<'a> Body<'_, 'a> {
    fn innermost(&mut self) -> &mut Labels<'a> {
        self.labels.last_mut().expect("statements are read inside a block")
    }

    pub(super) fn label(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (name, position) = (cursor.name()?, self.parser.module.code.len());
        cursor.expect(":")?;
        if cursor.accept(".branchtargets") {
            let targets = cursor.statement()?.list("", Cursor::name)?;
            self.innermost().tables.insert(name, targets);
        } else if cursor.accept(".callprototype") || cursor.accept(".calltargets") {
            cursor.statement()?;
        } else {
            self.innermost().positions.insert(name, position);
        }
        Ok(())
    }

    /// Points branches at the labels of the block that ends. The others are left to the block around it.
    pub(super) fn close_labels(&mut self) -> Parsed<()> {
        let Labels { positions, pending, .. } = self.labels.pop().unwrap_or_default();
        for reference in pending {
            match (positions.get(reference.label), &mut self.parser.module.code[reference.instruction]) {
                (Some(&at), Instruction::Jump { target } | Instruction::JumpIf { target, .. }) => {
                    *target = at
                }
                (Some(&at), Instruction::JumpIndexed { targets, .. }) => targets[reference.entry] = at,
                _ => match self.labels.last_mut() {
                    Some(outer) => outer.pending.push(reference),
                    None => return Err(format!("there is no label `{:.40}`", reference.label)),
                },
            }
        }
        Ok(())
    }

    fn emit_branch(&mut self, branch: Instruction, labels: &[&'a str]) {
        let instruction = self.parser.module.code.len();
        let references =
            labels.iter().enumerate().map(|(entry, label)| Reference { label, instruction, entry });
        self.innermost().pending.extend(references);
        self.emit(branch);
    }

    pub(super) fn branch(&mut self, guard: Option<(Register, bool)>, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let label = cursor.name()?;
        cursor.end()?;
        let branch = match guard {
            Some((predicate, is)) => Instruction::JumpIf { predicate, is, target: 0 },
            None => Instruction::Jump { target: 0 },
        };
        self.emit_branch(branch, &[label]);
        Ok(())
    }

    pub(super) fn indexed_branch(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let index = self.source(cursor, None)?;
        cursor.expect(",")?;
        let name = cursor.name()?;
        cursor.end()?;
        let table = self.labels.iter().rev().find_map(|labels| labels.tables.get(name));
        let labels = table.ok_or("its list of targets is not declared before it")?.clone();
        self.emit_branch(Instruction::JumpIndexed { index, targets: vec![0; labels.len()] }, &labels);
        Ok(())
    }

    pub(super) fn call(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let results = self.slots(cursor)?;
        cursor.accept(",");
        let callee = self.source(cursor, None)?;
        cursor.accept(",");
        let arguments = self.slots(cursor)?;
        // An indirect call ends with a prototype or a list of targets, which says nothing new.
        cursor.accept(",");
        cursor.advance();
        self.emit(Instruction::Call(Box::new(Call { callee, arguments, results })));
        Ok(())
    }

    fn slots(&self, cursor: &mut Cursor<'a>) -> Parsed<Vec<Slot>> {
        if !cursor.accept("(") {
            return Ok(Vec::new());
        }
        cursor.list(")", |cursor| match self.parser.scopes.find(cursor.advance()) {
            Some(Symbol::Frame(slot)) => Ok(slot),
            _ => Err("an argument is not a `.param` variable".into()),
        })
    }
}
