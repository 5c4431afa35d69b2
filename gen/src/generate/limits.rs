//! What a program may use of a target.

use super::aggregate;
use crate::Capabilities;
use crate::emit::buffers::{self, Buffers};
use crate::ir::{Packing, Passing, Program, Storage};

/// OpenCL promises 1,024 bytes of parameters.
const MOST_BUFFERS: u32 = 120;
const PARAMETER_BYTES: usize = 1024;
// Vulkan, "Required Limits". OpenCL promises more images.
const PUSH_CONSTANT_BYTES: usize = 128;
const MOST_UNIFORM_BLOCKS: usize = 12;
const MOST_IMAGES: usize = 4;
/// A driver may need local memory of its own, and padding after it (OpenCL, `CL_KERNEL_LOCAL_MEM_SIZE`).
const DRIVER_LOCAL_BYTES: u64 = 256;

/// Whether a program is within a target's limits.
pub fn fits(program: &Program, capabilities: &Capabilities) -> bool {
    let shared = program.variables.values().filter(|variable| variable.storage == Storage::Shared);
    let bytes: usize = shared.map(|variable| program.layout(&variable.ty, Packing::Std140).size).sum();
    let buffers = Buffers::count(program);
    aggregate::tables(program) <= aggregate::MOST_TABLES
        && buffers <= capabilities.max_buffers.min(MOST_BUFFERS) as usize
        && bytes as u64 <= capabilities.local_memory.saturating_sub(DRIVER_LOCAL_BYTES).min(64 << 10)
        && Passed::of(program).fits(buffers)
}

/// What a program takes of the limits on what is not a plain buffer.
#[derive(Clone, Copy)]
pub struct Passed {
    /// Bytes, with the most padding that there may be.
    values: usize,
    pushed: usize,
    uniform_blocks: usize,
    images: usize,
}

impl Passed {
    pub fn of(program: &Program) -> Passed {
        let attributes = program.attributes();
        let count = |passing| attributes.passed_as(passing).count();
        let values = attributes.passed_as(Passing::ByValue).map(|id| {
            let layout = program.layout_with(&program[id].ty, Packing::OpenCl, &attributes.alignments, false);
            layout.size + layout.align - 1
        });
        let pushed = buffers::push_constants(program, &attributes).into_iter();
        let pushed: usize =
            pushed.map(|member| (member.copy.size + member.copy.align - 4).next_multiple_of(8)).sum();
        Passed {
            values: values.sum(),
            pushed: pushed + 8 * count(Passing::Reference),
            uniform_blocks: count(Passing::UniformBlock),
            images: count(Passing::Image) + count(Passing::ImageParameter),
        }
    }

    pub fn and(self, other: Passed) -> Passed {
        Passed {
            values: self.values + other.values,
            pushed: self.pushed + other.pushed,
            uniform_blocks: self.uniform_blocks + other.uniform_blocks,
            images: self.images + other.images,
        }
    }

    pub fn fits(self, buffers: usize) -> bool {
        self.values + 8 * buffers <= PARAMETER_BYTES
            && self.pushed <= PUSH_CONSTANT_BYTES
            && self.uniform_blocks <= MOST_UNIFORM_BLOCKS
            && self.images <= MOST_IMAGES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Grid, Numeric, Type};
    use crate::{Language, Scalar};

    #[test]
    fn a_program_leaves_the_driver_some_local_memory() {
        let capabilities = Capabilities { local_memory: 48 << 10, ..Capabilities::typical(Language::OpenCl) };
        let fits_with = |vectors: u32| {
            let mut program =
                Program::new(Language::OpenCl, Grid { local: [1; 3], groups: [1; 3], subgroup: None });
            program.declare(Type::from(Numeric::vector(Scalar::U32, 4)).array(vectors), Storage::Shared);
            fits(&program, &capabilities)
        };
        assert_eq!([3056, 3072].map(fits_with), [true, false]);
    }
}
