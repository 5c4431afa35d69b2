//! The rule that each clause gives, in a sentence, and where to read it.

use itertools::Itertools;

use crate::text::markdown;

const OPENCL_C: &str = "https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html";
const GLSL: &str = "https://registry.khronos.org/OpenGL/specs/gl/GLSLangSpec.4.60.html";
const VULKAN: &str = "https://docs.vulkan.org/spec/latest/appendices/spirvenv.html";
const EXTENSIONS: &str = "https://github.com/KhronosGroup/GLSL/tree/main/extensions";
const C99: &str = "https://www.open-std.org/jtc1/sc22/wg14/www/docs/n1256.pdf";
const CPP: &str = "https://timsong-cpp.github.io/cppwp/n4659/";
const CUDA: &str = "https://docs.nvidia.com/cuda/cuda-c-programming-guide/index.html";
const CUDA_MATH: &str = "https://docs.nvidia.com/cuda/cuda-math-api/index.html";
const PTX: &str = "https://docs.nvidia.com/cuda/parallel-thread-execution/index.html";

/// How a clause begins, and its document. The first that fits counts.
const DOCUMENTS: [(&str, &str); 9] = [
    ("OpenCL C", OPENCL_C),
    ("GLSL", GLSL),
    ("Vulkan", VULKAN),
    ("GL_", EXTENSIONS),
    ("C99", C99),
    ("C++", CPP),
    ("CUDA Math", CUDA_MATH),
    ("CUDA", CUDA),
    ("PTX", PTX),
];

/// A document, words of a clause, the anchor of its section, and its rule. The first that fits counts.
#[rustfmt::skip]
const RULES: &[(&str, &str, &str, &str)] = &[
    (OPENCL_C, "Math Functions", "relative-error-as-ulps", "A math function must be within its bound in ULPs, and must give exactly the prescribed result for zeros, infinities and NaNs."),
    (OPENCL_C, "Common Functions", "common-functions", "A common function must give the value of its definition, within its bound in ULPs."),
    (OPENCL_C, "Geometric Functions", "geometric-functions", "A geometric function must give the value of its definition, within its bound in ULPs."),
    (OPENCL_C, "ULPs", "relative-error-as-ulps", "Addition, subtraction and multiplication are correctly rounded, and division is within its bound in ULPs."),
    (OPENCL_C, "Integer Functions", "integer-functions", "An integer function gives exactly the value of its definition, for each component."),
    (OPENCL_C, "Relational Functions", "relational-functions", "A relational function gives exactly the value of its definition, for each component."),
    (OPENCL_C, "Explicit C", "explicit-conversions", "A conversion keeps a value that fits, rounds as its suffix says, and with `_sat` clamps one that does not fit."),
    (OPENCL_C, "Reinterpreting", "reinterpreting-data-as-another-type", "Reinterpreting a value as another type of its size keeps every bit."),
    (OPENCL_C, "Operator", "operators", "An integer operator gives its exact result, after the promotion of narrow scalars and modulo the size of an unsigned type."),
    (OPENCL_C, "Synchronization", "synchronization-functions", "Every work-item of a group reaches a barrier before any passes it, and sees the others' earlier stores."),
    (OPENCL_C, "Atomic", "atomic-functions", "An atomic function reads, changes and writes its object in one step."),
    (OPENCL_C, "Vector Components", "vector-components", "Selecting or assigning components touches those components and no others."),
    (OPENCL_C, "Load and Store", "vector-data-load-and-store-functions", "A vector load or store moves exactly the elements at its offset."),
    (OPENCL_C, "Miscellaneous Vector", "miscellaneous-vector-functions", "Each component of a shuffle is the input component that the low bits of its mask select."),
    (GLSL, "Integer Functions", "integer-functions", "An integer function gives exactly the value of its definition, for each component."),
    (GLSL, "Common Functions", "common-functions", "A common function gives the value of its definition, for each component."),
    (GLSL, "Pack and Unpack", "floating-point-pack-and-unpack-functions", "Packing and unpacking convert each component as their formulas say, the first in the lowest bits."),
    (GLSL, "Constructors", "constructors", "A constructor converts each component, keeping a value that fits and the low bits of an integer that does not."),
    (GLSL, "Invocation Control", "shader-invocation-control-functions", "Every invocation of a group reaches a barrier before any passes it, and sees the others' earlier stores to shared variables."),
    (GLSL, "Expressions", "expressions", "An integer operator gives the low bits of its exact result, and a logical one evaluates its right side only if it must."),
    (GLSL, "Statements", "statements-and-structure", "Each invocation runs the statements that its own conditions select, in order."),
    (VULKAN, "Precision", "spirvenv-precision-operation", "A floating-point instruction must be within the precision that Vulkan's tables give it."),
    (C99, "Statements", "", "Each work-item runs the statements that its own conditions select, in order."),
    (C99, "Initialization", "", "An object holds the value that it was last given."),
    (CPP, "Statements", "stmt.stmt", "Each thread runs the statements that its own conditions select, in order."),
    (CPP, "", "expr", "An integer expression has its exact value, after promotions and modulo the size of an unsigned type."),
    (CUDA_MATH, "", "", "An intrinsic or a function gives the value of its description, within its documented error."),
    (PTX, "", "instructions", "An instruction gives the value of its documented semantics."),
];

/// The clauses with their links, and then their rules. Empty if there is no clause.
pub fn paragraphs(clauses: &[&String]) -> Vec<String> {
    let (mut cited, mut rules) = (Vec::new(), Vec::new());
    for clause in clauses.iter().unique() {
        let name = markdown(clause.trim_end_matches('.'));
        let Some((_, document)) = DOCUMENTS.iter().find(|(start, _)| clause.starts_with(start)) else {
            cited.push(name);
            continue;
        };
        let row = RULES.iter().find(|(own, words, ..)| own == document && clause.contains(words));
        let anchor = row
            .filter(|row| !row.2.is_empty())
            .map(|row| format!("{}{}", if *document == CPP { "" } else { "#" }, row.2));
        cited.push(format!("[{name}]({document}{})", anchor.unwrap_or_default()));
        rules.extend(row.map(|row| row.3));
    }
    let rules = (!rules.is_empty()).then(|| format!("Rule: {}", rules.iter().unique().join(" ")));
    rules
        .into_iter()
        .chain((!cited.is_empty()).then(|| format!("Specification: {}.", cited.join("; "))))
        .collect()
}

#[cfg(test)]
mod tests {
    use warpsmith_gen::Language;
    use warpsmith_gen::ops::Operation;

    use super::*;

    #[test]
    fn the_clause_of_every_operation_has_a_link() {
        let clauses =
            Language::ALL.iter().copied().flat_map(Operation::every).map(Operation::clause).unique();
        for clause in clauses {
            assert!(paragraphs(&[&clause.into()]).concat().contains("](https://"), "{clause}");
        }
        let said = paragraphs(&[&"OpenCL C, Integer Functions".into()]);
        assert!(
            said[0].starts_with("Rule: An integer function") && said[1].ends_with("#integer-functions).")
        );
    }
}
