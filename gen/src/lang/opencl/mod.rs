//! OpenCL C.

mod emit;
mod facts;
mod file;
mod grammar;
mod image;
mod mutate;
mod options;
mod usage;

use super::Definition;

pub(super) static DEFINITION: Definition = Definition {
    facts: facts::FACTS,
    dialect: &emit::OpenCl,
    grammar: grammar::GRAMMAR,
    vocabulary: mutate::VOCABULARY,
    usage: usage::USAGE,
};
