//! Barriers and warp operations (PTX ISA 9.7.13 and 9.7.9.6).

use super::body::Body;
use super::instruction::UNKNOWN_FORM;
use super::tokens::{Cursor, Parsed};
use crate::code::{Collective, CollectiveKind, Instruction, SINK, Shuffle, Tally};
use crate::isa::Opcode;

const SHUFFLES: [(&str, Shuffle); 4] =
    [("up", Shuffle::Up), ("down", Shuffle::Down), ("bfly", Shuffle::Butterfly), ("idx", Shuffle::Index)];
const VOTES: [(&str, Tally); 4] =
    [("all", Tally::All), ("any", Tally::Any), ("uni", Tally::Uniform), ("ballot", Tally::Ballot)];
const REDUCTIONS: [(&str, Tally); 3] = [("and", Tally::All), ("or", Tally::Any), ("popc", Tally::Count)];

impl<'a> Body<'_, 'a> {
    /// Of a whole block or of lanes of a warp. One for a given number of threads is unsupported.
    pub(super) fn barrier(&mut self, opcode: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let mut opcode = Opcode::new(opcode);
        let (aligned, of_warp) = (opcode.take("aligned") || opcode.name == "bar", opcode.take("warp"));
        opcode.take("cta");
        let tally = if opcode.take("red") { opcode.take_from(&REDUCTIONS) } else { None };
        if !((tally.is_some() || opcode.take("sync")) && opcode.is_spent()) {
            return Err(UNKNOWN_FORM.into());
        }
        let (to, group, from) = match tally {
            Some(_) => (
                vec![self.destination(cursor)?],
                self.next_source(cursor, None)?,
                vec![self.next_source(cursor, None)?],
            ),
            None => (Vec::new(), self.source(cursor, None)?, Vec::new()),
        };
        let kind =
            if of_warp { CollectiveKind::WarpBarrier } else { CollectiveKind::Barrier { aligned, tally } };
        self.emit(Instruction::Collective(Box::new(Collective { kind, to, from, group })));
        Ok(())
    }

    pub(super) fn warp_operation(&mut self, text: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let mut opcode = Opcode::new(text);
        let [ty] = opcode.types().filter(|_| opcode.take("sync")).ok_or(UNKNOWN_FORM)?;
        let inputs = if opcode.name == "shfl" { 3 } else { 1 };
        let kind = if opcode.name == "redux" && ty.format().is_none() {
            Some(CollectiveKind::Reduce(self.combining(text, opcode)?))
        } else {
            let kind = match opcode.name {
                "shfl" => opcode.take_from(&SHUFFLES).map(CollectiveKind::Shuffle),
                "vote" => opcode.take_from(&VOTES).map(CollectiveKind::Vote),
                _ => (opcode.take_from(&[("all", true), ("any", false)]))
                    .map(|all| CollectiveKind::Match { all, width: ty.width }),
            };
            kind.filter(|_| opcode.is_spent())
        };
        let kind = kind.ok_or(UNKNOWN_FORM)?;
        let to = vec![
            self.destination(cursor)?,
            if cursor.accept("|") { self.destination(cursor)? } else { SINK },
        ];
        let from = (0..inputs).map(|_| self.next_source(cursor, None)).collect::<Parsed<_>>()?;
        let group = self.next_source(cursor, None)?;
        self.emit(Instruction::Collective(Box::new(Collective { kind, to, from, group })));
        Ok(())
    }
}
