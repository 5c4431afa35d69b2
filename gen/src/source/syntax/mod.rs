//! The syntax tree of any source, valid or not.
//!
//! The source is split into tokens and preprocessed under its build options. The result is spelt
//! as plain C for tree-sitter, and every node points back at the bytes that it came from. Whatever
//! may look different to a real compiler is recorded as a doubt. Time is linear in the source, and
//! no recursion depends on how deeply it nests.

pub(crate) mod arithmetic;
mod expand;
mod grammar;
mod kind;
mod lexer;
mod meaning;
mod parse;
mod plain_c;
mod preprocess;
mod tree;
pub(crate) mod types;
mod typing;
pub(crate) mod words;

pub(crate) use grammar::Grammar;
pub use kind::{Kind, Role};
pub(crate) use lexer::first_unbalanced;
pub use lexer::{Token, TokenKind, tokens};
pub(crate) use meaning::{Entity, Meaning, Symbol};
pub use preprocess::Directive;
pub(crate) use preprocess::preprocess;
pub use tree::{Node, Tree};
