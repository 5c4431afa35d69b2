//! `drop-extension`: uses what an extension provides without enabling it, or enables one that no
//! compiler has.

use arbitrary::Unstructured;
use itertools::Itertools;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::Scalar;
use crate::syntax::{Directive, Kind};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "drop-extension",
    summary: "Uses an extension without enabling it, or enables one that does not exist",
    weight: 3,
    propose,
};

/// Something that core GLSL lacks.
struct Extra {
    word: &'static str,
    /// A statement that uses it.
    example: &'static str,
    /// Parts of the names of all extensions that provide it.
    providers: &'static [&'static str],
}

const EXTRAS: [Extra; 8] = [
    Extra { word: "coopmat", example: "coopmat<float, 3, 16, 16, 2>(1.0);", providers: &["cooperative"] },
    Extra { word: "subgroupAdd", example: "subgroupAdd(1u);", providers: &["subgroup_arithmetic"] },
    Extra { word: "subgroupAny", example: "subgroupAny(true);", providers: &["subgroup_vote"] },
    Extra { word: "subgroupBallot", example: "subgroupBallot(true);", providers: &["subgroup_ballot"] },
    Extra {
        word: "subgroupShuffleXor",
        example: "subgroupShuffleXor(1u, 1u);",
        providers: &["subgroup_shuffle"],
    },
    Extra {
        word: "float16_t",
        example: "float16_t(1.0);",
        providers: &["arithmetic_types", "16", "half", "gpu_shader5"],
    },
    Extra { word: "uint8_t", example: "uint8_t(1u);", providers: &["arithmetic_types", "8", "gpu_shader5"] },
    Extra {
        word: "uint64_t",
        example: "uint64_t(1u);",
        providers: &["arithmetic_types", "64", "gpu_shader5", "reference"],
    },
];

fn propose(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    match (parent.is_glsl(), u.below(8)) {
        (true, 0 | 1) => ask_for_unknown(parent, u),
        (true, _) => do_without(parent, u),
        (false, 7) => use_unannounced(parent, u),
        (false, _) => enable_unknown(parent, u),
    }
}

fn do_without(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let extensions =
        parent.tree.directives().iter().filter(|directive| directive.name() == "extension").collect_vec();
    let provides = |extra: &Extra, directive: &Directive| {
        directive.word(1) == "all" || extra.providers.iter().any(|part| directive.word(1).contains(part))
    };
    let use_of = |extra: &Extra| parent.tree.tokens().iter().find(|token| token.is(extra.word));
    let extras = || EXTRAS.iter().filter(|extra| !parent.redefines(extra.word));

    let Some(extra) = u.pick(extras().filter(|extra| use_of(extra).is_some())).filter(|_| !u.one_in(4))
    else {
        let extra =
            u.pick(extras().filter(|extra| !extensions.iter().any(|directive| provides(extra, directive))))?;
        let claim =
            if parent.is_certain(0..parent.case.source.len()) { Claim::Invalid } else { Claim::Unsure };
        return Some(parent.place(u)?.graft(rule::MISSING_EXTENSION, claim, extra.example));
    };
    // The empty edit puts the label on the line of the use.
    let mut mutation =
        Mutation::new(rule::MISSING_EXTENSION, Claim::Invalid).insert(use_of(extra)?.span.start, "");
    for directive in extensions.into_iter().filter(|directive| provides(extra, directive)) {
        mutation = mutation.replace(directive.span.clone(), "");
    }
    (mutation.edits.len() > 1).then_some(mutation)
}

/// `require` makes an unsupported extension an error, and `enable` and `warn` only a warning.
fn ask_for_unknown(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let (behaviour, claim) =
        u.among([("require", Claim::Invalid), ("require", Claim::Invalid), ("enable", Claim::SameResults)]);
    let name = u.among([
        "GL_KHR_no_such_extension",
        "GL_EXT_shader_explicit_arithmetic_type",
        "GL_KHR_shader_subgroups",
    ]);
    let offset = parent.version()?.span.end;
    Some(
        Mutation::new(rule::MISSING_EXTENSION, claim)
            .insert(offset, parent.line(offset, &format!("#extension {name} : {behaviour}"))),
    )
}

fn enable_unknown(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let offset = parent.before_item(u.pick(parent.all(Kind::Function))?)?;
    let name = u.among(["cl_khr_no_such_extension", "cl_khr_fp128", "cl_khr_int128_base_atomics", "all"]);
    let line = parent.line(offset, &format!("#pragma OPENCL EXTENSION {name} : enable"));
    Some(Mutation::new(rule::MISSING_EXTENSION, Claim::Invalid).insert(offset, line))
}

/// OpenCL C lets a compiler offer an extension's types and functions without a pragma.
fn use_unannounced(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let pragmas = parent.tree.directives().iter().filter(|line| line.word(2) == "EXTENSION");
    if let Some(pragma) = u.pick(pragmas) {
        return Some(Mutation::new(rule::MISSING_EXTENSION, Claim::Open).replace(pragma.span.clone(), ""));
    }
    let (place, name) = (parent.place(u)?, parent.fresh("value"));
    let value = u.among([
        "(half)$ * 2",
        "(double)$ * 2",
        "amd_bfe($, 1u, 2u)",
        "intel_sub_group_shuffle($, 0u)",
        "sub_group_reduce_add($)",
    ]);
    let statements = format!(
        "{} {name} = {};",
        parent.declare(place, (Scalar::U32, 1), &name, u),
        value.replace('$', &name)
    );
    Some(place.graft(rule::MISSING_EXTENSION, Claim::Open, &statements))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::testing::{glsl, makes, opencl};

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
