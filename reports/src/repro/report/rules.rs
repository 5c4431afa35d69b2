//! The rule that each clause gives, in a sentence, and where to read it.

use itertools::Itertools;
use warpsmith_gen::case::{Demand, Label};

use crate::text::markdown;

const OPENCL_C: &str = "https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html";
const GLSL: &str = "https://registry.khronos.org/OpenGL/specs/gl/GLSLangSpec.4.60.html";
const VULKAN: &str = "https://docs.vulkan.org/spec/latest/appendices/spirvenv.html";
const EXTENSIONS: &str = "https://github.com/KhronosGroup/GLSL/tree/main/extensions/";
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

/// A document, words of a clause, the anchor or page of its section, and its rule. The first that fits counts.
#[rustfmt::skip]
const RULES: &[(&str, &str, &str, &str)] = &[
    (OPENCL_C, "Math Functions", "relative-error-as-ulps", "A math function must be within its bound in ULPs, and must give exactly the prescribed result for zeros, infinities and NaNs."),
    (OPENCL_C, "Common Functions", "common-functions", "A common function must give the value of its definition, within its bound in ULPs."),
    (OPENCL_C, "Geometric Functions", "geometric-functions", "A geometric function must give the value of its definition, within its bound in ULPs."),
    (OPENCL_C, "ULPs", "relative-error-as-ulps", "Addition, subtraction and multiplication are correctly rounded, and division is within its bound in ULPs."),
    (OPENCL_C, "Integer Functions", "integer-functions", "An integer function gives exactly the value of its definition, for each component."),
    (OPENCL_C, "Relational Functions", "relational-functions", "A relational function gives exactly the value of its definition, for each component."),
    (OPENCL_C, "Explicit Casts", "explicit-casts", "A cast converts a scalar as C99 does: it keeps a value that fits, and truncates a float that becomes an integer."),
    (OPENCL_C, "Explicit Conversions", "explicit-conversions", "A conversion keeps a value that fits, rounds as its suffix says, and with `_sat` clamps one that does not fit."),
    (OPENCL_C, "Reinterpreting", "reinterpreting-data-as-another-type", "Reinterpreting a value as another type of its size keeps every bit."),
    (OPENCL_C, "Relational, Equality", "operators-relational", "A comparison or a logical operator gives 0 where it is false, and where it is true 1 for a scalar and -1 for a vector's component. Of the comparisons, only `!=` is true of a NaN."),
    (OPENCL_C, "Ternary", "operators-ternary-selection", "With a vector as its condition, `?:` selects each component by the highest bit of the condition's."),
    (OPENCL_C, "Shift", "operators-shift", "A shift uses only the low bits of its count, as many as address a bit of the promoted left operand."),
    (OPENCL_C, "Operator", "operators", "An integer operator gives its exact result, after the promotion of narrow scalars and modulo the size of an unsigned type."),
    (OPENCL_C, "Synchronization", "synchronization-functions", "Every work-item of a group reaches a barrier before any passes it, and sees the others' earlier stores."),
    (OPENCL_C, "Atomic", "atomic-functions", "An atomic function reads, changes and writes its object in one step."),
    (OPENCL_C, "Vector Components", "vector-components", "Selecting or assigning components touches those components and no others."),
    (OPENCL_C, "Load and Store", "vector-data-load-and-store-functions", "A vector load or store moves exactly the elements at its offset."),
    (OPENCL_C, "Miscellaneous Vector", "miscellaneous-vector-functions", "Each component of a shuffle is the input component that the low bits of its mask select."),
    (OPENCL_C, "Sub-Group", "sub-group-functions", "A sub-group function gives the value of its definition over the work-items of the sub-group."),
    (OPENCL_C, "Work-Item", "work-item-functions", "A work-item function gives the sizes, offsets and ids with which the kernel was enqueued."),
    (OPENCL_C, "Async Copies", "async-copies", "Once the group has waited for a copy's event, each element is at its destination."),
    (OPENCL_C, "Image", "image-read-and-write-functions", "An image function reads or writes the pixel at its coordinates, converted as the image's format says."),
    (OPENCL_C, "printf", "printf", "`printf` writes each argument as its conversion specifies."),
    (OPENCL_C, "Attributes of Types", "specifying-attributes-of-types", "`aligned` and `packed` decide where a struct's members lie, and change no value."),
    (OPENCL_C, "Function Qualifiers", "kernel-or-kernel", "A kernel that another kernel calls behaves as an ordinary function."),
    (OPENCL_C, "Generic Address Space", "the-generic-address-space", "A generic pointer reaches the object that it was made from, whatever that object's address space."),
    (GLSL, "Integer Functions", "integer-functions", "An integer function gives exactly the value of its definition, for each component."),
    (GLSL, "Common Functions", "common-functions", "A common function gives the value of its definition, for each component."),
    (GLSL, "Pack and Unpack", "floating-point-pack-and-unpack-functions", "Packing and unpacking convert each component as their formulas say, the first in the lowest bits."),
    (GLSL, "Vector and Matrix Constructors", "vector-and-matrix-constructors", "A constructor fills components in order, and a matrix column by column. What a smaller matrix lacks comes from the identity."),
    (GLSL, "Vector and Matrix Operations", "vector-and-matrix-operations", "`*` with a matrix and a vector or another matrix is the product of linear algebra, within Vulkan's precision. Other operators work on each component."),
    (GLSL, "Matrix Functions", "matrix-functions", "A matrix function gives the value of its definition, within Vulkan's precision."),
    (GLSL, "Vector Relational", "vector-relational-functions", "A comparison or a logical operation gives exactly its truth value, and its function does so for each component."),
    (GLSL, "Scalar Components", "vector-components", "Selecting or assigning components touches those components and no others."),
    (GLSL, "Atomic Memory", "atomic-memory-functions", "An atomic function reads, changes and writes its variable in one step, and returns what it read."),
    (GLSL, "Image Functions", "image-functions", "An image function reads or writes the texel at its coordinates, converted as the image's format says."),
    (GLSL, "Block Layout", "uniform-and-shader-storage-block-layout-qualifiers", "Each member of a block lies at the offset, and has the strides, that its layout gives it."),
    (GLSL, "Specialization", "specialization-constant-qualifier", "A specialization constant has the value that the pipeline gives it, or else its default."),
    (GLSL, "Calling Conventions", "function-calling-conventions", "Arguments are copied in at a call, and `out` and `inout` parameters are copied back at its return."),
    (GLSL, "Basic Types", "basic-types", "A variable, a member or an element holds the value that it was last given."),
    (GLSL, "Constructors", "constructors", "A constructor converts each component, keeping a value that fits and the low bits of an integer that does not."),
    (GLSL, "Invocation Control", "shader-invocation-control-functions", "Every invocation of a group reaches a barrier before any passes it, and sees the others' earlier stores to shared variables."),
    (GLSL, "Expressions", "expressions", "An integer operator gives the low bits of its exact result, and a logical one evaluates its right side only if it must."),
    (GLSL, "Statements", "statements-and-structure", "Each invocation runs the statements that its own conditions select, in order."),
    (EXTENSIONS, "cooperative_matrix", "khr/GLSL_KHR_cooperative_matrix.txt", "A cooperative matrix is loaded and stored by its layout and stride, and `coopMatMulAdd` gives A × B + C."),
    (EXTENSIONS, "shader_subgroup", "khr/GL_KHR_shader_subgroup.txt", "A subgroup function gives the value of its definition over the active invocations of the subgroup."),
    (EXTENSIONS, "buffer_reference", "ext/GLSL_EXT_buffer_reference.txt", "A buffer reference reaches the block at its address."),
    (EXTENSIONS, "explicit_arithmetic", "ext/GL_EXT_shader_explicit_arithmetic_types.txt", "Packing and unpacking keep every bit, with the first component in the lowest."),
    (VULKAN, "Precision", "spirvenv-precision-operation", "A floating-point instruction must be within the precision that Vulkan's tables give it."),
    (C99, "Statements", "", "Each work-item runs the statements that its own conditions select, in order."),
    (C99, "6.5.13", "", "`&&` and `||` give 0 or 1, and evaluate their right side only if they must."),
    (C99, "Initialization", "", "An object holds the value that it was last given."),
    (CPP, "Statements", "stmt.stmt", "Each thread runs the statements that its own conditions select, in order."),
    (CPP, "Initializers", "dcl.init", "An object holds the value that it was last given."),
    (CPP, "conv.integral", "", "A conversion between integers keeps a value that fits, and CUDA keeps the low bits of one that does not."),
    (CPP, "conv.fpint", "", "A conversion keeps a value that fits, truncates a float that becomes an integer, and otherwise gives a neighbouring value."),
    (CPP, "", "expr", "An integer expression has its exact value, after promotions and modulo the size of an unsigned type."),
    (CUDA_MATH, "", "", "An intrinsic or a function gives the value of its description, within its documented error."),
    (CUDA, "Floating-Point Standard", "floating-point-standard", "Arithmetic follows IEEE 754 and rounds to nearest, unless an option allows less."),
    (CUDA, "Standard Functions", "standard-functions", "A math function should be within the error that the guide's table gives it."),
    (CUDA, "Intrinsic Functions", "intrinsic-functions", "An intrinsic rounds as its suffix says, or should be within the error that the guide's table gives it."),
    (CUDA, "Atomic Functions", "atomic-functions", "An atomic function reads, changes and writes its word in one step, and returns what it read."),
    (CUDA, "Synchronization", "synchronization-functions", "Every thread of a block reaches a barrier before any passes it, and sees the others' earlier stores."),
    (CUDA, "Warp Matrix", "warp-matrix-functions", "A fragment is loaded and stored by its layout and stride, and `mma_sync` gives A × B + C."),
    (CUDA, "Warp Functions", "warp-shuffle-functions", "A shuffle, a vote or a reduction gives the value of its definition over the threads in its mask."),
    (PTX, "", "instructions", "An instruction gives the value of its documented semantics."),
];

/// The rules, and then the clauses with their links. Empty if there is no clause. The clause of a `label`
/// says what a compiler accepts, so it has the rule of the label's demand and none about values.
pub fn paragraphs(clauses: &[String], label: Option<&Label>) -> Vec<String> {
    let (mut cited, mut rules) = (Vec::new(), Vec::new());
    let of_label = label.and_then(|label| label.clause.as_ref());
    for clause in clauses.iter().chain(of_label).unique() {
        let name = markdown(clause.trim_end_matches('.'));
        let Some(&(_, document)) = DOCUMENTS.iter().find(|(start, _)| clause.starts_with(start)) else {
            cited.push(name);
            continue;
        };
        let row = RULES.iter().find(|(own, words, ..)| *own == document && clause.contains(words));
        cited.push(format!("[{name}]({})", link(document, clause, row.map_or("", |row| row.2))));
        rules.extend(match label.filter(|_| of_label == Some(clause)) {
            Some(label) => rule_of(label.demands),
            None => row.map(|row| row.3),
        });
    }
    let rules = (!rules.is_empty()).then(|| format!("Rule: {}", rules.iter().unique().join(" ")));
    rules
        .into_iter()
        .chain((!cited.is_empty()).then(|| format!("Specification: {}.", cited.join("; "))))
        .collect()
}

const fn rule_of(demand: Demand) -> Option<&'static str> {
    match demand {
        Demand::MustAccept => Some("A compiler must accept a valid source, and keep its meaning."),
        Demand::MustDiagnose => Some("A compiler must warn of or refuse a source that breaks this clause."),
        Demand::MustReject => Some("A compiler must refuse a source that breaks this clause."),
        Demand::Unknown => None,
    }
}

/// C++ has a page for each section, under the name that its clauses give in brackets.
fn link(document: &str, clause: &str, section: &str) -> String {
    match document {
        CPP => format!("{document}{}", clause.split(['[', ']']).nth(1).unwrap_or(section)),
        EXTENSIONS => format!("{document}{section}"),
        _ if section.is_empty() => document.into(),
        _ => format!("{document}#{section}"),
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_gen::Language;
    use warpsmith_gen::ops::Operation;

    use super::*;

    #[test]
    fn the_clause_of_every_operation_has_a_rule_and_a_link() {
        let clauses =
            Language::ALL.iter().copied().flat_map(Operation::every).map(Operation::clause).unique();
        for clause in clauses {
            let said = paragraphs(&[clause.into()], None).concat();
            assert!(said.starts_with("Rule: ") && said.contains("](https://"), "{clause}");
        }
    }

    #[test]
    fn a_clause_gets_the_rule_and_the_section_of_its_own_subject() {
        for (clause, rule, section) in [
            ("OpenCL C, Integer Functions", "An integer function", "#integer-functions)."),
            ("OpenCL C, Relational, Equality and Logical Operators", "a NaN", "#operators-relational)."),
            ("C++17 [conv.double] and [conv.fpint]", "truncates a float", "n4659/conv.double)."),
            ("C++17, Statements", "Each thread", "n4659/stmt.stmt)."),
            ("GL_KHR_shader_subgroup", "A subgroup", "extensions/khr/GL_KHR_shader_subgroup.txt)."),
        ] {
            let said = paragraphs(&[clause.into()], None);
            assert!(said[0].contains(rule) && said[1].ends_with(section), "{said:?}");
        }
    }

    #[test]
    fn a_mutants_clause_gets_no_rule_about_values() {
        let clause = String::from("C++17 [basic.lookup]p1");
        let label = Label {
            rule: "undeclared".into(),
            demands: Demand::MustDiagnose,
            line: None,
            mutator: None,
            clause: Some(clause.clone()),
        };
        let said = paragraphs(&[clause], Some(&label));
        assert_eq!(said[0], "Rule: A compiler must warn of or refuse a source that breaks this clause.");
        assert!(said[1].ends_with("n4659/basic.lookup).") && !said[1].contains(';'), "{said:?}");
    }
}
