//! GLSL compute shaders for Vulkan.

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
    dialect: &emit::Glsl,
    grammar: grammar::GRAMMAR,
    vocabulary: mutate::VOCABULARY,
    usage: usage::USAGE,
};
