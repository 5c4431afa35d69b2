//! Reads a module and decodes it in one pass. An instruction that cannot be decoded is kept as
//! unsupported, so it matters only to a kernel that reaches it.

mod body;
mod collective;
mod constant;
mod control;
mod declaration;
mod instruction;
mod labels;
mod matrix;
mod memory;
mod operand;
mod scope;
mod tokens;

use std::collections::HashMap;

use body::Body;
use scope::Scopes;
use tokens::{Cursor, Parsed};

use crate::address::Space;
use crate::code::{OperationId, Variable};
use crate::isa::Semantics;
use crate::{Error, Module};

const MAX_TEXT: usize = 64 << 20;

struct Parser<'a> {
    module: Module,
    scopes: Scopes<'a>,
    /// The opcodes met so far that only compute.
    decoded: HashMap<&'a str, Semantics<OperationId>>,
    /// Those of `atom`, `red` and `redux`, which are equal just when their ids are.
    combining: HashMap<&'a str, OperationId>,
    variable_bytes: usize,
}

impl Module {
    /// Text that is not PTX, or not PTX that is known here, is [`Error::Unsupported`].
    pub fn parse(text: &str) -> Result<Module, Error> {
        if text.len() > MAX_TEXT {
            return Err(Error::Unsupported {
                line: 1,
                reason: format!("more than {} MiB of PTX", MAX_TEXT >> 20),
            });
        }
        let (tokens, source_lines) = tokens::split(text);
        let dynamic = Variable {
            name: "the dynamic shared memory".into(),
            space: Space::Shared,
            size: None,
            initial: Vec::new(),
        };
        let mut parser = Parser {
            module: Module { source_lines, variables: vec![dynamic], ..Module::default() },
            scopes: Scopes::new(),
            decoded: HashMap::new(),
            combining: HashMap::new(),
            variable_bytes: 0,
        };
        let mut cursor = Cursor::new(&tokens);
        while !cursor.is_empty() {
            parser.directive(&mut cursor).map_err(|reason| Error::Unsupported {
                line: cursor.line(),
                reason: format!("PTX that cannot be read: {reason}"),
            })?;
        }
        Ok(parser.module)
    }
}

impl<'a> Parser<'a> {
    fn directive(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let is_extern = cursor.accept(".extern");
        let before = cursor.clone();
        match cursor.advance() {
            ".visible" | ".weak" | ".common" | ";" => {}
            ".version" => _ = cursor.advance(),
            ".target" => {
                cursor.advance();
                while cursor.accept(",") {
                    cursor.advance();
                }
            }
            ".address_size" => cursor.expect("64")?,
            ".pragma" => _ = cursor.statement()?,
            ".entry" => Body::read(self, cursor, true)?,
            ".func" => Body::read(self, cursor, false)?,
            ".global" => self.variables(Space::Global, is_extern, cursor.statement()?)?,
            ".shared" => self.variables(Space::Shared, is_extern, cursor.statement()?)?,
            ".const" => self.variables(Space::Constant, is_extern, cursor.statement()?)?,
            _ => {
                *cursor = before;
                return Err(cursor.expected("a directive"));
            }
        }
        Ok(())
    }
}
