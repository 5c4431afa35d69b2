//! A function: its signature, its blocks, its registers and its frame (PTX ISA 7 and 11.2).

use std::collections::HashMap;

use super::Parser;
use super::declaration::Attributes;
use super::labels::Labels;
use super::scope::Symbol;
use super::tokens::{Cursor, Parsed};
use crate::address::{FUNCTIONS, Space};
use crate::code::{Destination, Function, Instruction, Register, Slot};
use crate::value::Value;

const MAX_REGISTERS: usize = 1 << 20;
const MAX_FRAME: usize = 512 << 10;
const MAX_NESTING: usize = 64;

/// A function that is being read.
pub(super) struct Body<'p, 'a> {
    pub parser: &'p mut Parser<'a>,
    pub function: Function,
    /// The line of the statement that is being read.
    pub line: u32,
    /// One for each open block.
    pub labels: Vec<Labels<'a>>,
    constants: HashMap<u64, Register>,
    frame_used: usize,
}

impl<'a> Body<'_, 'a> {
    /// Reads what follows `.entry` or `.func`, and adds it to the module.
    pub fn read(parser: &mut Parser<'a>, cursor: &mut Cursor<'a>, is_kernel: bool) -> Parsed<()> {
        let line = cursor.line();
        // The frame's address, zero, the carry and the sink.
        let registers = vec![Value::UNKNOWN, Value::known(0), Value::UNKNOWN, Value::UNKNOWN];
        let function = Function { is_kernel, line, registers, frame_alignment: 16, ..Function::default() };
        let mut body =
            Body { parser, function, line, labels: Vec::new(), constants: HashMap::new(), frame_used: 0 };
        let results = body.parameters(cursor)?;
        let index = body.declare(cursor.name()?);
        let parameters = body.parameters(cursor)?;
        body.function.results = results.iter().map(|result| result.1).collect();
        body.function.parameters = parameters.iter().map(|parameter| parameter.1).collect();
        body.function.pointees = parameters.iter().map(|parameter| parameter.2.pointee).collect();
        body.tuning(cursor)?;
        if cursor.accept("{") {
            body.function.start = Some(body.parser.module.code.len());
            body.parser.scopes.open();
            for &(name, slot, _) in results.iter().chain(&parameters) {
                body.parser.scopes.declare(name, Symbol::Frame(slot));
            }
            body.block(cursor)?;
            body.emit(Instruction::Return);
            body.parser.scopes.close();
        } else if body.parser.module.functions[index].start.is_some() {
            return Ok(());
        }
        body.parser.module.functions[index] = body.function;
        Ok(())
    }

    /// The function's position in the module, which it may have from an earlier declaration.
    fn declare(&mut self, name: &'a str) -> usize {
        self.function.name = name.into();
        let functions = &mut self.parser.module.functions;
        if let Some(Symbol::Address(Space::Generic, address)) = self.parser.scopes.find(name) {
            return (address - FUNCTIONS) as usize;
        }
        self.parser.scopes.declare(name, Symbol::Address(Space::Generic, FUNCTIONS + functions.len() as u64));
        functions.push(Function::default());
        functions.len() - 1
    }

    fn parameters(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Vec<(&'a str, Slot, Attributes)>> {
        if !cursor.accept("(") {
            return Ok(Vec::new());
        }
        cursor.list(")", |cursor| {
            cursor.expect(".param")?;
            let (attributes, name) = (cursor.attributes()?, cursor.name()?);
            Ok((name, self.slot(attributes, cursor)?, attributes))
        })
    }

    /// The directives between the parameters and the body (PTX ISA 11.4).
    fn tuning(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        while cursor.peek().starts_with('.') {
            let directive = cursor.advance();
            let mut numbers = Vec::new();
            while cursor.peek().starts_with(|c: char| c.is_ascii_digit()) {
                numbers.push(cursor.integer()? as u32);
                cursor.accept(",");
            }
            let block: [u32; 3] = std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(1));
            match directive {
                ".maxntid" => {
                    self.function.max_threads =
                        Some(block.iter().fold(1, |all: u64, &n| all.saturating_mul(n.into())));
                }
                ".reqntid" => self.function.required_block = Some(block),
                ".minnctapersm" | ".maxnctapersm" | ".maxnreg" | ".noreturn" => {}
                ".pragma" => _ = cursor.statement()?,
                _ => return Err(format!("the directive `{directive:.40}`")),
            }
        }
        Ok(())
    }

    /// Reads up to and including the closing brace.
    fn block(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        if self.labels.len() >= MAX_NESTING {
            return Err("blocks are nested too deeply".into());
        }
        self.parser.scopes.open();
        self.labels.push(Labels::default());
        while !cursor.accept("}") {
            self.line = cursor.line();
            if cursor.accept("{") {
                // A call's parameters are declared in a block, after which their bytes are free again.
                let frame_used = self.frame_used;
                self.block(cursor)?;
                self.frame_used = frame_used;
            } else if cursor.peek_past(1) == ":" {
                self.label(cursor)?;
            } else if cursor.peek().starts_with('.') {
                self.declaration(cursor.statement()?)?;
            } else {
                self.statement(cursor.statement()?);
            }
        }
        self.parser.scopes.close();
        self.close_labels()
    }

    fn declaration(&mut self, mut statement: Cursor<'a>) -> Parsed<()> {
        match statement.advance() {
            ".pragma" => Ok(()),
            ".shared" => self.parser.variables(Space::Shared, false, statement),
            ".global" => self.parser.variables(Space::Global, false, statement),
            ".const" => self.parser.variables(Space::Constant, false, statement),
            ".local" | ".param" => {
                let attributes = statement.attributes()?;
                let declare = |cursor: &mut Cursor<'a>| {
                    let (name, slot) = (cursor.name()?, self.slot(attributes, cursor)?);
                    self.parser.scopes.declare(name, Symbol::Frame(slot));
                    Ok(())
                };
                statement.list("", declare).map(drop)
            }
            ".reg" => match statement.attributes() {
                Ok(Attributes { ty, elements: 1, .. }) => {
                    statement.list("", |cursor| self.registers(ty.bits(), cursor)).map(drop)
                }
                // They stay undeclared, which makes the instructions that use them unsupported.
                _ => Ok(()),
            },
            other => Err(format!("the directive `{other:.40}`")),
        }
    }

    fn registers(&mut self, width: u32, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let name = cursor.name()?;
        if !cursor.accept("<") {
            let register = self.temporary(width);
            self.parser.scopes.declare(name, Symbol::Register(register));
            return Ok(());
        }
        let (first, count) = (self.function.registers.len(), cursor.integer()? as usize);
        if first.saturating_add(count) > MAX_REGISTERS {
            return Err("too many registers".into());
        }
        self.function.registers.resize(first + count, Value::UNKNOWN);
        self.parser.scopes.declare_range(
            name,
            Destination { register: first as Register, width },
            count as u32,
        );
        cursor.expect(">")
    }

    /// Makes room in the frame for the variable whose dimensions come next.
    fn slot(&mut self, attributes: Attributes, cursor: &mut Cursor<'a>) -> Parsed<Slot> {
        let size = cursor.size(attributes)?.unwrap_or(0);
        // NVVM sometimes declares a parameter less aligned than it reads it. No GPU notices, since ptxas
        // keeps parameters in registers.
        let offset =
            self.frame_used.next_multiple_of(attributes.alignment.max(size.clamp(1, 16).next_power_of_two()));
        self.frame_used = offset.saturating_add(size);
        if self.frame_used > MAX_FRAME {
            return Err("too much local memory".into());
        }
        self.function.frame_size = self.function.frame_size.max(self.frame_used);
        self.function.frame_alignment = self.function.frame_alignment.max(attributes.alignment);
        Ok(Slot { offset, size })
    }

    pub fn temporary(&mut self, width: u32) -> Destination {
        self.function.registers.push(Value::UNKNOWN);
        Destination { register: self.function.registers.len() as Register - 1, width }
    }

    pub fn constant(&mut self, bits: u64) -> Register {
        *self.constants.entry(bits).or_insert_with(|| {
            self.function.registers.push(Value::known(bits));
            self.function.registers.len() as Register - 1
        })
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.parser.module.code.push(instruction);
        self.parser.module.lines.push(self.line);
    }
}
