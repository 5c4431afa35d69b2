//! Whether a launch fits a shader, and where each of its buffers goes.

use serde::{Deserialize, Serialize};
use warpsmith_gen::case::{Arg, Constant, Launch};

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
        self.slots_with(false)
    }

    fn slots_with(&self, images: bool) -> impl Iterator<Item = Slot> {
        let buffers = self
            .bindings
            .iter()
            .filter(move |at| at.kind.is_buffer() || (images && at.kind == BindingKind::StorageImage));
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
    push_constants(declared, launch)?;
    for (at, arg) in launch.args.iter().enumerate() {
        if arg.buffer().is_none_or(|buffer| buffer.bytes.is_empty()) {
            return Err(misfit(&format!("args[{at}]"), "must be a buffer with at least one element"));
        }
    }
    // A launch that gives no image is one for the shader's buffers alone, with which it cannot run.
    let slots: Vec<_> = declared.slots_with(launch.args.iter().any(|arg| arg.image().is_some())).collect();
    let (wanted, given) = (slots.len(), launch.args.len() - addresses(launch));
    if wanted != given {
        return Err(misfit("args", &format!("the shader declares {wanted} buffers, and {given} are given")));
    }
    for (at, (slot, arg)) in slots.iter().zip(&launch.args).enumerate() {
        let is_image = declared.kind_of(*slot) == Some(BindingKind::StorageImage);
        let wanted = declared.image_formats.get(&(slot.set, slot.binding));
        let problem = match (arg.image().map(|(format, _)| format.qualifier()), wanted) {
            (None, _) if is_image => "the shader declares an image here".into(),
            (Some(_), _) if !is_image => "the shader declares a buffer here".into(),
            (Some(_), None) => "only an image2D can be given, and not an array of them".into(),
            (Some(given), Some(wanted)) if *wanted != given && wanted != "unknown" => {
                format!("the shader declares {wanted}, and this type is {given}")
            }
            _ => continue,
        };
        return Err(misfit(&format!("args[{at}]"), &problem));
    }
    Ok(slots)
}

fn addresses(launch: &Launch) -> usize {
    launch.args.iter().filter(|arg| matches!(arg, Arg::Address(_))).count()
}

/// A launch's push constants, and after them room for each of its addresses.
pub fn pushed_bytes(launch: &Launch) -> Vec<u8> {
    let room = vec![Constant { scalar: warpsmith_gen::Scalar::U64, bits: 0 }; addresses(launch)];
    push_constant_bytes(&[&launch.push_constants[..], &room].concat())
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

fn push_constants(declared: &Interface, launch: &Launch) -> Result<(), Refusal> {
    let (wanted, given) = (declared.push_constant_bytes, pushed_bytes(launch).len() as u64);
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
