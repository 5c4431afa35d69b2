//! What a source's kernels take and ask of a launch. A condition that depends on the compiler is
//! taken to hold, so this is a good guess and no proof.

#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeMap;

use itertools::Itertools;

use self::types::{Declared, Types};
use super::items::{self, Function, Item, skip, split};
use super::syntax::{Token, preprocess};
use crate::case::ArgType;
use crate::{Case, Language, Scalar};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signature {
    pub name: String,
    /// In order. A shader has its buffers by binding, and then its push constants scalar by scalar.
    pub parameters: Vec<Parameter>,
    /// Empty unless the kernel requires one.
    pub group_size: Vec<u32>,
    /// In how many dimensions it tells a group's work-items apart.
    pub dimensions: usize,
    /// The bytes of local memory that it declares, as far as their sizes are known.
    pub local_memory: u64,
    /// A kernel that it calls, and that declares local memory.
    pub calls_kernel_with_locals: Option<String>,
    /// The widest-used type, other than bytes, that it casts pointers to.
    pub casts_to: Option<ArgType>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    /// As it is written.
    pub type_name: String,
    pub passing: Passing,
    /// Of the value or of one element. It is not known for `void`, an image or a sampler.
    pub ty: Option<ArgType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Passing {
    Buffer,
    /// A block that is only a few constants.
    Uniform,
    Local,
    Value,
    PushConstant,
}

/// One for each kernel that the source defines under its options.
pub fn signatures(case: &Case) -> Vec<Signature> {
    let tokens = preprocess(&case.source, &case.launch.options).tokens;
    let items = items::items(&tokens, case.language);
    let mut file = File {
        language: case.language,
        tokens: &tokens,
        items: &items,
        types: Types::new(case.language),
        blocks: BTreeMap::new(),
        constants: Vec::new(),
        local_memory: 0,
    };
    for item in items.iter().filter(|item| item.function.is_none()) {
        file.declare(&tokens[item.tokens.start..item.tokens.end - 1]);
    }
    let kernels =
        items.iter().filter_map(|item| Some((item, item.function.as_ref().filter(|it| it.is_kernel)?)));
    kernels.map(|(item, kernel)| file.signature(item, kernel)).collect()
}

struct File<'t> {
    language: Language,
    tokens: &'t [Token<'t>],
    items: &'t [Item],
    types: Types,
    /// By set and binding.
    blocks: BTreeMap<(u32, u32), Parameter>,
    constants: Vec<Parameter>,
    local_memory: u64,
}

impl File<'_> {
    fn declare(&mut self, tokens: &[Token]) {
        let brace = tokens.iter().position(|token| token.is("{"));
        let heading = &tokens[..brace.unwrap_or(tokens.len())];
        let has = |word| heading.iter().any(|token| token.is(word));
        if !self.language.facts().buffer_blocks
            || !(has("buffer") || has("uniform"))
            || has("buffer_reference")
        {
            let declared = self.types.read(tokens);
            self.local_memory += self.local_bytes(&declared);
            return;
        }
        let members = match brace {
            Some(at) => self.types.members(tokens.get(at + 1..skip(tokens, at) - 1).unwrap_or_default(), 0),
            None => self.types.read(tokens),
        };
        if has("push_constant") {
            self.constants = push_constants(&members);
        } else if let Some(first) = members.first() {
            let layout = |key| {
                let at = heading.windows(2).position(|pair| pair[0].is(key) && pair[1].is("="))? + 2;
                let length = heading[at..].iter().position(|token| token.is(",") || token.is(")"))?;
                self.types.value(&heading[at..at + length])
            };
            let passing = if brace.is_none() {
                Passing::Value
            } else if has("uniform") {
                Passing::Uniform
            } else {
                Passing::Buffer
            };
            let mut block = parameter(first, passing);
            if members.len() > 1 {
                block.ty = block.ty.map(|ty| ArgType::scalar(ty.field(0).scalar));
            }
            self.blocks.entry((layout("set").unwrap_or(0), layout("binding").unwrap_or(0))).or_insert(block);
        }
    }

    fn signature(&mut self, item: &Item, kernel: &Function) -> Signature {
        let (tokens, local) = (self.tokens, self.language.usage().local);
        let declared = split(&tokens[kernel.parameters.clone()], ",")
            .into_iter()
            .flat_map(|it| self.types.read(it))
            .collect_vec();
        let own = declared.iter().filter(|it| it.is_pointer || it.type_name != "void").map(|it| {
            let is_pointer = it.is_pointer || it.count != Some(1);
            parameter(
                it,
                if !is_pointer {
                    Passing::Value
                } else if it.has(local) {
                    Passing::Local
                } else {
                    Passing::Buffer
                },
            )
        });
        let parameters = own.chain(self.blocks.values().cloned()).chain(self.constants.clone()).collect();

        let heading = &tokens[item.tokens.start..kernel.body.start];
        let required =
            heading.iter().position(|token| token.str().trim_matches('_') == "reqd_work_group_size");
        let sizes =
            required.and_then(|at| heading.get(at + 2..skip(heading, at + 1) - 1)).unwrap_or_default();
        let group_size =
            split(sizes, ",").into_iter().map(|size| self.types.value(size)).collect::<Option<_>>();

        let reached = items::reached(tokens, self.items, kernel);
        let locals = reached.iter().map(|function| self.locals(&tokens[function.body.clone()])).collect_vec();
        let inner =
            reached.iter().zip(&locals).skip(1).find(|(function, bytes)| function.is_kernel && **bytes > 0);
        let bodies = || reached.iter().map(|function| &tokens[function.body.clone()]);
        Signature {
            name: kernel.name.clone(),
            parameters,
            group_size: group_size.unwrap_or_default(),
            dimensions: bodies().map(|body| self.dimensions(body)).max().unwrap_or(1),
            local_memory: self.local_memory + locals.iter().sum::<u64>(),
            calls_kernel_with_locals: inner.map(|(function, _)| function.name.clone()),
            casts_to: self.casts_to(bodies()),
        }
    }

    fn locals(&mut self, body: &[Token]) -> u64 {
        let local = self.language.usage().local;
        let statements = body.split(|token| matches!(token.str(), ";" | "{" | "}"));
        let is_local = |token: &Token| token.str().trim_matches('_') == local;
        let declarations =
            statements.filter(|tokens| tokens.iter().take_while(|token| token.is_word()).any(is_local));
        let declared = declarations.flat_map(|tokens| self.types.read(tokens)).collect_vec();
        self.local_bytes(&declared)
    }

    fn local_bytes(&self, declared: &[Declared]) -> u64 {
        let locals = declared
            .iter()
            .filter(|it| it.has(self.language.usage().local) && !it.is_pointer && !it.has("typedef"));
        locals.filter_map(|it| Some(it.layout.as_ref()?.times(it.count?).min(1 << 40) as u64)).sum()
    }

    fn dimensions(&self, body: &[Token]) -> usize {
        let grammar = self.language.grammar();
        let used = body.windows(3).filter_map(|tokens| {
            let name = tokens[0].str();
            let is_of_item = name.ends_with("al_id") || name.starts_with("thread");
            let axes = match tokens[1].str() {
                "(" if is_of_item && (grammar.is_query)(name) => ["0", "1", "2"],
                "." if is_of_item => ["x", "y", "z"],
                _ => return None,
            };
            axes.iter().position(|axis| tokens[2].is(axis))
        });
        1 + used.max().unwrap_or(0)
    }

    fn casts_to<'b>(&mut self, bodies: impl Iterator<Item = &'b [Token<'b>]>) -> Option<ArgType> {
        let casts = bodies.flat_map(|body| body.split(|token| token.is("("))).filter_map(|run| {
            let length = run.iter().position(|token| !token.is_word())?;
            (length > 0 && run[length].is("*") && run.get(length + 1)?.is(")")).then_some(&run[..length])
        });
        let types = casts.filter_map(|cast| Some(self.types.read(cast).pop()?.layout?.arg_type()));
        let scalars = types.map(|ty| ty.field(0).scalar).filter(|scalar| scalar.size() > 1);
        scalars
            .counts()
            .into_iter()
            .max_by_key(|&(scalar, count)| (count, scalar))
            .map(|(scalar, _)| ArgType::scalar(scalar))
    }
}

fn parameter(declared: &Declared, passing: Passing) -> Parameter {
    let ty = declared.layout.as_ref().map(|layout| layout.arg_type());
    Parameter { name: declared.name.clone(), type_name: declared.type_name.clone(), passing, ty }
}

/// A launch file places each at its own alignment, so a wider gap is filled.
fn push_constants(members: &[Declared]) -> Vec<Parameter> {
    let (mut constants, mut end) = (Vec::new(), 0_usize);
    for member in members {
        let (Some(layout), Some(count @ ..=256)) = (&member.layout, member.count) else {
            constants.push(Parameter { ty: None, ..parameter(member, Passing::PushConstant) });
            break;
        };
        for _ in 0..count {
            let start = end.next_multiple_of(layout.alignment);
            for field in &layout.fields {
                let gap = (start + field.offset).saturating_sub(end) / 4;
                let scalars = std::iter::repeat_n(Scalar::U32, gap).chain([field.scalar]);
                let constant = |scalar| Parameter {
                    ty: Some(ArgType::scalar(scalar)),
                    ..parameter(member, Passing::PushConstant)
                };
                constants.extend(scalars.map(constant));
                end = start + field.offset + field.scalar.size();
            }
        }
    }
    constants
}
