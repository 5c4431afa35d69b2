//! Which memory a module's optional atomics work on. A device may have them for buffers or for
//! shared memory alone, and either enables the capability.

use std::collections::{BTreeSet, HashMap};

use rspirv::spirv::{Capability, Op, StorageClass};
use warpsmith_gen::Scalar;

use super::definitions::Definitions;
use super::instructions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Buffer,
    Shared,
}

/// The number of each capability that an atomic instruction needs, with the memory that it works on.
pub(super) fn uses(module: &[u32], known: &Definitions) -> BTreeSet<(u32, Memory)> {
    let on_integers = Op::AtomicLoad as u16..=Op::AtomicXor as u16;
    let (mut pointers, mut uses) = (HashMap::new(), BTreeSet::new());
    for instruction in instructions(module) {
        let (pointer, is_float_add) = match (instruction.op(), instruction.operands) {
            (Some(Op::AtomicStore), &[pointer, ..]) => (pointer, false),
            (Some(Op::AtomicFAddEXT), &[_, _, pointer, ..]) => (pointer, true),
            (_, &[_, _, pointer, ..]) if on_integers.contains(&instruction.opcode) => (pointer, false),
            (Some(Op::TypePointer | Op::Decorate | Op::Name), _) => continue,
            (_, &[ty, id, ..]) => {
                if let Some((Op::TypePointer, &[class, pointee])) = known.ty(ty) {
                    pointers.insert(id, (class, pointee));
                }
                continue;
            }
            _ => continue,
        };
        let Some(&(class, pointee)) = pointers.get(&pointer) else { continue };
        let capability = match known.scalar(pointee) {
            Some(Scalar::I64 | Scalar::U64) => Capability::Int64Atomics,
            Some(Scalar::F32) if is_float_add => Capability::AtomicFloat32AddEXT,
            _ => continue,
        };
        let memory = if class == StorageClass::Workgroup as u32 { Memory::Shared } else { Memory::Buffer };
        uses.insert((capability as u32, memory));
    }
    uses
}
