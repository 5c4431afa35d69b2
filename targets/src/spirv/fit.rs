//! Whether a launch fits a shader, and where each of its buffers goes.

use serde::{Deserialize, Serialize};
use warpsmith_gen::case::{Constant, Launch};

use super::{Binding, BindingKind, Interface};
use crate::Refusal;

/// The place of one buffer among a pipeline's descriptors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
    /// Its index in an array of blocks.
    pub element: u32,
}

impl Interface {
    /// The places of the buffers, in the order of a launch's args.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let buffers = self.bindings.iter().filter(|at| at.kind.is_buffer());
        buffers.flat_map(|at| (0..at.count).map(|element| Slot { set: at.set, binding: at.binding, element }))
    }

    /// What the module has in a place, unless it was optimised away.
    pub fn kind_of(&self, slot: Slot) -> Option<BindingKind> {
        let here =
            |at: &&Binding| (at.set, at.binding) == (slot.set, slot.binding) && slot.element < at.count;
        self.bindings.iter().find(here).map(|at| at.kind)
    }
}

/// Where each arg goes; none, for a launch that only builds. `declared` must come from a module that
/// still has all that the source declares.
pub(crate) fn slots(declared: &Interface, launch: &Launch) -> Result<Vec<Slot>, Refusal> {
    launch.spec_constants.iter().try_for_each(|(&id, &value)| spec_constant(declared, id, value))?;
    if !launch.can_run() {
        return Ok(Vec::new());
    }
    push_constants(declared, &launch.push_constants)?;
    for (at, arg) in launch.args.iter().enumerate() {
        if arg.buffer().is_none_or(|buffer| buffer.bytes.is_empty()) {
            return Err(misfit(&format!("args[{at}]"), "must be a buffer with at least one element"));
        }
    }
    let (wanted, given) = (declared.slots().count(), launch.args.len());
    if wanted != given {
        return Err(misfit("args", &format!("the shader declares {wanted} buffers, and {given} are given")));
    }
    Ok(declared.slots().collect())
}

fn spec_constant(declared: &Interface, id: u32, value: Constant) -> Result<(), Refusal> {
    let problem = match declared.spec_constants.get(&id) {
        None => format!("the shader has no constant_id {id}"),
        Some(ty) if (ty.size(), ty.is_float()) == (value.scalar.size(), value.scalar.is_float()) => {
            return Ok(());
        }
        Some(ty) => format!("the shader declares {}, not {}", ty.glsl_name(), value.scalar.glsl_name()),
    };
    Err(misfit(&format!("spec_constants.{id}"), &problem))
}

fn push_constants(declared: &Interface, values: &[Constant]) -> Result<(), Refusal> {
    let (wanted, given) = (declared.push_constant_bytes, push_constant_bytes(values).len() as u64);
    // A host's struct may be padded at its end.
    if given >= wanted && given <= wanted.next_multiple_of(16) {
        return Ok(());
    }
    Err(misfit("push_constants", &format!("the shader declares {wanted} bytes, and {given} are given")))
}

/// Each value at its natural alignment, and the whole a multiple of four bytes, as Vulkan asks.
pub fn push_constant_bytes(values: &[Constant]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for Constant { scalar, bits } in values {
        bytes.resize(bytes.len().next_multiple_of(scalar.size()), 0);
        bytes.extend(&bits.to_le_bytes()[..scalar.size()]);
    }
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn misfit(key: &str, problem: &str) -> Refusal {
    Refusal::Misfit { key: key.into(), problem: problem.into() }
}
