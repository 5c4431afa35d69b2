//! `drop-extension`: uses what an extension provides without enabling it, or enables one that no
//! compiler has.

use super::Mutator;

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "drop-extension",
    summary: "Uses an extension without enabling it, or enables one that does not exist",
    weight: 3,
    propose: |parent, dice| (parent.vocabulary().drop_extension)(parent, dice),
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, makes, opencl};

    #[test]
    fn every_extension_that_provides_a_type_is_dropped() {
        makes(
            &glsl(
                "#extension GL_EXT_shader_16bit_storage : require\n#extension GL_AMD_gpu_shader_half_float : enable\nvoid f(float16_t h) {}",
            ),
            &MUTATOR,
            &[
                "MustReject missing-extension: \n\nvoid f(float16_t h) {}",
                "void f(float16_t h) { { subgroupAdd(1u); }}",
                "MustAccept missing-extension: #extension GL_KHR_no_such_extension : enable\n#extension",
            ],
        );
    }

    #[test]
    fn opencl_owes_a_message_only_for_an_extension_that_it_lacks() {
        makes(
            &opencl("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nvoid f() {}"),
            &MUTATOR,
            &[
                "Unknown missing-extension: \nvoid f() {}",
                "MustDiagnose missing-extension: #pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp128 : enable\nvoid",
            ],
        );
    }
}
