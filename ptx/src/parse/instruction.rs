//! Decodes one statement: its guard, and then the instructions that only compute or move.

use super::body::Body;
use super::tokens::{Cursor, Parsed};
use crate::code::{CARRY, Destination, Instruction, OperationId, Register, ZERO};
use crate::isa::{self, Opcode, Operation, Semantics};
use crate::types::Type;

pub(super) const UNKNOWN_FORM: &str = "no such form is known";

impl<'a> Body<'_, 'a> {
    pub(super) fn statement(&mut self, mut cursor: Cursor<'a>) {
        let guard = cursor.accept("@").then(|| (!cursor.accept("!"), cursor.advance()));
        let opcode = cursor.advance();
        let unsupported =
            |reason| Instruction::Unsupported(format!("the instruction `{opcode:.80}`: {reason}"));
        let guard = match guard.map(|(is, name)| Ok((self.register(name)?.register, is))).transpose() {
            Ok(guard) => guard,
            Err(reason) => return self.emit(unsupported(reason)),
        };
        if matches!(opcode, "bra" | "bra.uni") {
            return self.branch(guard, &mut cursor).unwrap_or_else(|reason| self.emit(unsupported(reason)));
        }
        // Any other guard becomes a branch over the instruction.
        let skip = self.parser.module.code.len();
        if guard.is_some() {
            self.emit(Instruction::Trap);
        }
        let start = self.parser.module.code.len();
        if let Err(reason) = self.instruction(opcode, &mut cursor).and_then(|()| cursor.end()) {
            self.parser.module.code.truncate(start);
            self.parser.module.lines.truncate(start);
            self.emit(unsupported(reason));
        }
        if let Some((predicate, is)) = guard {
            let target = self.parser.module.code.len();
            self.parser.module.code[skip] = Instruction::JumpIf { predicate, is: !is, target };
        }
    }

    fn instruction(&mut self, opcode: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        match opcode.split('.').next().unwrap_or_default() {
            "" => {}
            "mov" => self.movement(opcode, cursor)?,
            "ld" | "ldu" => self.load(opcode, cursor)?,
            "st" => self.store(opcode, cursor)?,
            "atom" | "red" => self.atomic(opcode, cursor)?,
            "brx" => self.indexed_branch(cursor)?,
            "call" => self.call(cursor)?,
            "ret" => self.emit(Instruction::Return),
            "exit" => self.emit(Instruction::Exit),
            "trap" => self.emit(Instruction::Trap),
            "bar" | "barrier" => self.barrier(opcode, cursor)?,
            "shfl" | "vote" | "match" | "redux" => self.warp_operation(opcode, cursor)?,
            "wmma" => self.matrix(Opcode::new(opcode), cursor)?,
            // Threads take turns, so memory is always consistent.
            "membar" | "fence" | "prefetch" | "prefetchu" | "nanosleep" => {
                _ = cursor.list("", skip_operand)?
            }
            // A warp need not be converged.
            "activemask" => {
                let (to, from) = (self.destination(cursor)?, self.temporary(32).register);
                self.emit(Instruction::Move { to, from });
            }
            name if isa::is_video(name) => self.video(opcode, cursor)?,
            _ => self.computation(opcode, cursor)?,
        }
        Ok(())
    }

    pub(super) fn add_operation(&mut self, operation: Operation) -> OperationId {
        self.parser.module.operations.push(operation);
        self.parser.module.operations.len() as OperationId - 1
    }

    fn semantics(&mut self, opcode: &'a str) -> Parsed<Semantics<OperationId>> {
        if let Some(&known) = self.parser.decoded.get(opcode) {
            return Ok(known);
        }
        let Semantics { first, second, reads_carry, writes_carry } =
            isa::decode(Opcode::new(opcode)).ok_or(UNKNOWN_FORM)?;
        let (first, second) = (self.add_operation(first), second.map(|second| self.add_operation(second)));
        let semantics = Semantics { first, second, reads_carry, writes_carry };
        self.parser.decoded.insert(opcode, semantics);
        Ok(semantics)
    }

    /// A new register of `width` bits, which gets the result of `opcode`.
    pub(super) fn computed(
        &mut self,
        opcode: &'a str,
        width: u32,
        [a, b]: [Register; 2],
    ) -> Parsed<Register> {
        let (operation, to) = (self.semantics(opcode)?.first, self.temporary(width));
        self.emit(Instruction::Compute { operation, to, from: [a, b, ZERO, ZERO] });
        Ok(to.register)
    }

    fn computation(&mut self, opcode: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let semantics = self.semantics(opcode)?;
        let to = self.destination(cursor)?;
        let other = match semantics.writes_carry {
            true => Some(CARRY),
            false => cursor.accept("|").then(|| self.destination(cursor)).transpose()?,
        };
        let inputs = self.parser.module.operations[semantics.first as usize].inputs;
        let mut from = [ZERO; 4];
        for (at, register) in from.iter_mut().enumerate().take(inputs) {
            *register = match semantics.reads_carry && at == inputs - 1 {
                true => CARRY.register,
                false if cursor.peek_past(1).starts_with('%') => self.next_source(cursor, None)?,
                false => self.next_source(cursor, operand_type(opcode, at))?,
            };
        }
        let first = Instruction::Compute { operation: semantics.first, to, from };
        let Some(other) = other else {
            self.emit(first);
            return Ok(());
        };
        // Either destination may be a source too.
        let held = self.temporary(1);
        self.emit(Instruction::Compute { operation: semantics.second.ok_or(UNKNOWN_FORM)?, to: held, from });
        self.emit(first);
        self.emit(Instruction::Move { to: other, from: held.register });
        Ok(())
    }

    fn movement(&mut self, opcode: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let ty = opcode.strip_prefix("mov.").and_then(Type::named).ok_or(UNKNOWN_FORM)?;
        let to = self.destinations(cursor)?;
        cursor.expect(",")?;
        let element = Some(ty).filter(|_| cursor.peek() != "{");
        let from = self.sources(cursor, element)?;
        match (to.as_slice(), from.as_slice()) {
            (&[to], &[from]) => self.emit(Instruction::Move { to, from }),
            _ if ty.bits() < 16 => return Err(UNKNOWN_FORM.into()),
            (&[to], [_, _] | [_, _, _, _]) => {
                let operation = self.add_operation(isa::pack(from.len(), ty.bits() / from.len() as u32));
                let from = std::array::from_fn(|at| from.get(at).copied().unwrap_or(ZERO));
                self.emit(Instruction::Compute { operation, to, from });
            }
            ([_, _] | [_, _, _, _], &[from]) => {
                let (operation, width) = (self.semantics("shr.u64")?.first, ty.bits() / to.len() as u32);
                for (at, &to) in (0..).zip(&to) {
                    let from = [from, self.constant((at * width).into()), ZERO, ZERO];
                    self.emit(Instruction::Compute { operation, to: Destination { width, ..to }, from });
                }
            }
            _ => return Err(UNKNOWN_FORM.into()),
        }
        Ok(())
    }

    fn video(&mut self, opcode: &'a str, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let split = |word: &'a str| word.split_once('.').unwrap_or((word, ""));
        let (name, selector) = split(cursor.name()?);
        let (to, mut from, mut selectors) = (self.register(name)?, [ZERO; 4], [selector, "", "", ""]);
        let mut inputs = 0;
        while inputs < 3 && cursor.accept(",") {
            (from[inputs], selectors[inputs + 1]) = match split(cursor.peek()) {
                (_, "") => (self.source(cursor, None)?, ""),
                (name, selector) => {
                    cursor.advance();
                    (self.register(name)?.register, selector)
                }
            };
            inputs += 1;
        }
        let [d, a, b, c] = selectors;
        let operation = isa::video(Opcode::new(opcode), [d, a, b]);
        let operation =
            operation.filter(|operation| operation.inputs == inputs && c.is_empty()).ok_or(UNKNOWN_FORM)?;
        let operation = self.add_operation(operation);
        self.emit(Instruction::Compute { operation, to, from });
        Ok(())
    }
}

/// The type that decides how a constant is read, as the source numbered `at`.
fn operand_type(opcode: &str, at: usize) -> Option<Type> {
    let mut types = opcode.split('.').filter_map(Type::named);
    let (first, last) = (types.next(), types.next_back());
    match (opcode.split('.').next()?, at) {
        ("selp" | "set" | "setp", 2) => None,
        ("slct", 0 | 1) | ("add" | "sub", 1) | ("fma", 2) => first,
        _ => last.or(first),
    }
}

fn skip_operand(cursor: &mut Cursor) -> Parsed<()> {
    while !matches!(cursor.peek(), "," | "") {
        cursor.advance();
    }
    Ok(())
}
