//! Finds the values that must stay right: those that can reach a branch, an address or a divisor.
//!
//! With them left alone, a module takes the same paths and touches the same memory whatever is planted
//! in it. So it stays in bounds, finite and free of races.

use rspirv::spirv::{Op, StorageClass};

use crate::module::{BOUND, Id, Instruction, Module};

/// What depends on what. A node is a value, a function's result, or the contents of a variable.
struct Flow<'a> {
    module: &'a Module,
    sources: Vec<Vec<Id>>,
    /// The members of buffers, each with the first pointer into it, which stands for its contents.
    members: std::collections::HashMap<(Id, u32), Id>,
    roots: Vec<Id>,
}

/// By id, whether the value steers.
pub fn values(module: &Module) -> Vec<bool> {
    let ids = module.header[BOUND] as usize;
    let mut flow =
        Flow { module, sources: vec![Vec::new(); ids], members: Default::default(), roots: Vec::new() };
    let mut function = 0;
    for instruction in &module.code[module.functions..] {
        if instruction.op == Op::Function {
            function = instruction.words[1];
        }
        flow.add(instruction, function);
    }
    let mut steers = vec![false; ids];
    while let Some(id) = flow.roots.pop() {
        if steers.get(id as usize) == Some(&false) {
            steers[id as usize] = true;
            flow.roots.extend(&flow.sources[id as usize]);
        }
    }
    steers
}

impl Flow<'_> {
    fn add(&mut self, instruction: &Instruction, function: Id) {
        let words = &instruction.words[..];
        match instruction.op {
            Op::Function | Op::FunctionParameter | Op::Variable | Op::Label | Op::Line | Op::Branch => {}
            Op::SelectionMerge | Op::LoopMerge => {}
            Op::BranchConditional | Op::Switch => self.roots.push(words[0]),
            Op::ReturnValue => self.depends(function, &words[..1]),
            Op::Store | Op::CopyMemory => self.depends(words[0], &words[1..2]),
            Op::AccessChain | Op::InBoundsAccessChain => self.access(words[1], words[2], &words[3..]),
            Op::FunctionCall => self.call(words[1], words[2], &words[3..]),
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => self.guarded(instruction),
            Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => self.guarded(instruction),
            op if only_computes(op) => self.computes(instruction),
            // Of any other instruction nothing is assumed.
            _ => {
                self.roots.extend(if self.module.result(instruction).is_some() { &words[2..] } else { words })
            }
        }
    }

    fn depends(&mut self, node: Id, on: &[Id]) {
        self.sources[node as usize].extend(on);
    }

    fn aliases(&mut self, a: Id, b: Id) {
        self.depends(a, &[b]);
        self.depends(b, &[a]);
    }

    fn computes(&mut self, instruction: &Instruction) {
        let (result, operands) = (instruction.words[1], instruction.operands());
        self.depends(result, operands);
        if self.module.storage(result).is_some() {
            self.roots.push(result);
        }
        // An atomic, modf or frexp also writes through its pointer.
        for &operand in operands {
            if instruction.op != Op::Load && self.module.storage(operand).is_some() {
                self.depends(operand, operands);
            }
        }
    }

    /// The last operand is an index or a divisor.
    fn guarded(&mut self, instruction: &Instruction) {
        self.computes(instruction);
        self.roots.extend(instruction.words.last());
    }

    /// A pack's bodies share their buffers, so the members of a buffer are kept apart.
    fn access(&mut self, pointer: Id, base: Id, indices: &[Id]) {
        self.roots.extend(indices);
        let module = self.module;
        let is_buffer =
            matches!(module.storage(base), Some(StorageClass::Uniform | StorageClass::StorageBuffer))
                && module.definition(base).is_some_and(|it| it.op == Op::Variable);
        let first = indices.first().and_then(|&index| module.definition(index));
        let contents = match first.filter(|it| is_buffer && it.op == Op::Constant) {
            Some(member) => *self.members.entry((base, member.words[2])).or_insert(pointer),
            None => base,
        };
        self.aliases(pointer, contents);
    }

    fn call(&mut self, result: Id, function: Id, arguments: &[Id]) {
        self.depends(result, &[function]);
        let module = self.module;
        let from_function = module.code[module.functions..]
            .iter()
            .skip_while(|it| it.op != Op::Function || it.words[1] != function);
        let parameters = from_function.filter(|it| it.op == Op::FunctionParameter).map(|it| it.words[1]);
        for (&argument, parameter) in arguments.iter().zip(parameters) {
            match module.storage(argument) {
                Some(_) => self.aliases(parameter, argument),
                None => self.depends(parameter, &[argument]),
            }
        }
    }
}

/// Whether wrong operands can do no more than make a value wrong.
fn only_computes(op: Op) -> bool {
    let ranges = [
        (Op::VectorShuffle, Op::Transpose),
        (Op::ConvertFToU, Op::BitCount),
        (Op::AtomicLoad, Op::AtomicLoad),
        (Op::AtomicExchange, Op::AtomicXor),
        (Op::GroupNonUniformElect, Op::GroupNonUniformLogicalXor),
    ];
    matches!(op, Op::Load | Op::ExtInst | Op::Phi | Op::CopyLogical)
        || ranges.iter().any(|&(first, last)| (first as u32..=last as u32).contains(&(op as u32)))
}
