//! Faults that can be read from a module itself, whichever driver runs it.

use std::collections::{BTreeMap, HashSet};

use rspirv::spirv::{Decoration, Op, Scope};
use warpsmith_gen::case::Mismatch;

use super::definitions::Definitions;
use super::{Slot, instructions};

/// Whether two members of a block share bytes, with every specialization constant at its default.
/// The validator does not look past an array whose length is such a constant.
pub fn has_overlapping_members(module: &[u32]) -> bool {
    let known = Definitions::of(module, &BTreeMap::new());
    let mut structs = instructions(module).filter(|instruction| instruction.op() == Some(Op::TypeStruct));
    structs.any(|instruction| {
        let [id, members @ ..] = instruction.operands else { return false };
        let mut extents: Vec<_> =
            (0..).zip(members).filter_map(|(at, &ty)| known.extent(*id, at, ty)).collect();
        extents.sort_by_key(|extent| extent.start);
        extents.windows(2).any(|pair| pair[0].end > pair[1].start)
    })
}

/// Whether some barrier holds back only the invocations of one subgroup.
pub fn has_subgroup_barrier(module: &[u32]) -> bool {
    let known = Definitions::of(module, &BTreeMap::new());
    instructions(module).any(|instruction| match (instruction.op(), instruction.operands) {
        (Some(Op::ControlBarrier), &[scope, ..]) => known.number(scope) == Some(Scope::Subgroup as u32),
        _ => false,
    })
}

/// Whether the front end worked out the wrong value itself: the module stores nothing but constants
/// in that buffer, the wrong value among them and the right one not.
pub fn has_folded(module: &[u32], slot: Slot, wrong: &Mismatch) -> bool {
    let known = Definitions::of(module, &BTreeMap::new());
    let is_buffer = |id| {
        let place = [Decoration::DescriptorSet, Decoration::Binding].map(|kind| known.decoration(id, kind));
        place == [Some(slot.set), Some(slot.binding)]
    };
    let (mut pointers, mut constants, mut stored) = (HashSet::new(), HashSet::new(), Vec::new());
    for instruction in instructions(module) {
        match (instruction.op(), instruction.operands) {
            (Some(Op::Constant | Op::ConstantComposite | Op::ConstantNull), &[_, id, ..]) => {
                _ = constants.insert(id)
            }
            (Some(Op::Variable), &[_, id, ..]) if is_buffer(id) => _ = pointers.insert(id),
            (Some(Op::AccessChain), &[_, id, base, ..]) if pointers.contains(&base) => {
                _ = pointers.insert(id)
            }
            (Some(Op::Store), &[pointer, value, ..]) if pointers.contains(&pointer) => {
                let Some(components) = known.value(value).filter(|_| constants.contains(&value)) else {
                    return false;
                };
                stored.extend(components.iter().map(|component| component.bits));
            }
            _ => {}
        }
    }
    stored.contains(&wrong.actual) && !stored.iter().any(|&bits| wrong.expected.allows(wrong.scalar, bits))
}

#[cfg(test)]
mod tests {
    use warpsmith_gen::Scalar;
    use warpsmith_gen::case::Expected;

    use super::*;
    use crate::kinds::front_end::tests::module_of;

    #[test]
    fn a_folded_value_is_evidence_and_a_computed_one_is_not() {
        let wrong =
            Mismatch { arg: 0, index: 0, scalar: Scalar::U32, expected: Expected::Bits(7), actual: 6 };
        let shows = |body: &str| {
            let module =
                module_of(&format!("layout(binding = 1) buffer D {{ uint d[]; }}; void main() {{ {body} }}"));
            has_folded(&module, Slot { set: 0, binding: 1, element: 0 }, &wrong)
        };
        assert!(shows("d[0] = 2u * 3u;"));
        assert!(!shows("d[0] = d[1] * 3u; d[2] = 6u;"));
        assert!(!shows("d[0] = 7u; d[1] = 6u;"));
    }

    #[test]
    fn sees_a_member_inside_the_array_before_it() {
        let overlaps = |length: &str| {
            has_overlapping_members(&module_of(&format!(
                "layout(constant_id = 0) const uint N = 3u;
                layout(binding = 0) buffer D {{ uint head[{length}]; vec3 v; float f; }};
                void main() {{ f = 1.0; }}"
            )))
        };
        assert!(!overlaps("N"));
        assert!(overlaps("N * 2u"), "glslang lays the array out as if it had one element");
    }
}
