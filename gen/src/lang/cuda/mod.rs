//! CUDA C++, as NVRTC and nvcc compile it for compute capability 8.0 and later.

mod emit;
mod facts;
mod file;
mod fragments;
mod grammar;
mod mutate;
mod operations;
mod options;
#[cfg(test)]
mod tests;
mod usage;
mod vectors;
mod warp;

use super::Definition;

pub(super) static DEFINITION: Definition = Definition {
    facts: facts::FACTS,
    dialect: &emit::Cuda,
    grammar: grammar::GRAMMAR,
    vocabulary: mutate::VOCABULARY,
    usage: usage::USAGE,
};
