//! A SPIR-V module as a list of instructions, with the definition and the type of each id.

use rspirv::spirv::{MAGIC_NUMBER, Op, StorageClass};

pub type Id = u32;

const HEADER: usize = 5;
/// Where the header keeps the least unused id.
pub const BOUND: usize = 3;

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub words: Vec<u32>,
}

/// A scalar or vector type.
#[derive(Clone, Copy)]
pub struct Shape {
    pub component: Id,
    pub bits: u32,
    pub is_float: bool,
    pub is_signed: bool,
    pub lanes: u32,
}

pub struct Module {
    pub header: Vec<u32>,
    pub code: Vec<Instruction>,
    /// Where the first function starts.
    pub functions: usize,
    /// By id, the instruction that defines a type.
    types: Vec<Option<usize>>,
    /// By id, the instruction that defines a value.
    values: Vec<Option<usize>>,
}

impl Instruction {
    /// The operands that are ids, of an instruction that has a type and a result.
    pub fn operands(&self) -> &[Id] {
        match self.op {
            Op::ExtInst => &self.words[4..],
            Op::Load | Op::CompositeExtract => &self.words[2..3],
            Op::CompositeInsert | Op::VectorShuffle => &self.words[2..4],
            _ => &self.words[2..],
        }
    }

    pub fn encode(&self) -> impl Iterator<Item = u32> {
        [(self.words.len() as u32 + 1) << 16 | self.op as u32].into_iter().chain(self.words.iter().copied())
    }
}

impl Module {
    pub fn parse(bytes: &[u8]) -> Option<Module> {
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (header, mut rest) = words.split_at_checked(HEADER).filter(|_| words[0] == MAGIC_NUMBER)?;
        let ids = vec![None; header[BOUND] as usize];
        let mut module =
            Module { header: header.into(), code: Vec::new(), functions: 0, types: ids.clone(), values: ids };
        while let Some(&first) = rest.first() {
            let (op, words) = (Op::from_u32(first & 0xffff)?, rest.get(1..first as usize >> 16)?);
            rest = &rest[words.len() + 1..];
            let at = Some(module.code.len());
            if op.is_type() {
                *module.types.get_mut(*words.first()? as usize)? = at;
            } else if words.len() > 1 && module.ty(words[0]).is_some() {
                *module.values.get_mut(words[1] as usize)? = at;
            }
            module.code.push(Instruction { op, words: words.into() });
        }
        module.functions = module.code.iter().position(|it| it.op == Op::Function)?;
        Some(module)
    }

    pub fn ty(&self, id: Id) -> Option<&Instruction> {
        Some(&self.code[(*self.types.get(id as usize)?)?])
    }

    pub fn definition(&self, id: Id) -> Option<&Instruction> {
        Some(&self.code[(*self.values.get(id as usize)?)?])
    }

    /// The id that an instruction within a function defines.
    pub fn result(&self, instruction: &Instruction) -> Option<Id> {
        self.ty(*instruction.words.first()?).and(instruction.words.get(1).copied())
    }

    pub fn type_of(&self, value: Id) -> Option<Id> {
        Some(self.definition(value)?.words[0])
    }

    /// Where a value points, if it is a pointer.
    pub fn storage(&self, value: Id) -> Option<StorageClass> {
        let ty = self.ty(self.type_of(value)?).filter(|ty| ty.op == Op::TypePointer)?;
        StorageClass::from_u32(ty.words[1])
    }

    pub fn shape(&self, ty: Id) -> Option<Shape> {
        let Instruction { op, words } = self.ty(ty)?;
        let scalar = |bits, is_float, is_signed| Shape { component: ty, bits, is_float, is_signed, lanes: 1 };
        match op {
            Op::TypeBool => Some(scalar(1, false, false)),
            Op::TypeInt => Some(scalar(words[1], false, words[2] == 1)),
            Op::TypeFloat => Some(scalar(words[1], true, false)),
            Op::TypeVector => Some(Shape { lanes: words[2], ..self.shape(words[1])? }),
            _ => None,
        }
    }
}
