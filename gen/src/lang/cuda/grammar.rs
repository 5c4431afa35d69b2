//! The words and syntax of CUDA C. The parser reads the part of C++ that most kernels keep to, and
//! nothing is claimed of a function that goes beyond it.

use super::vectors::stem;
use crate::source::syntax::types::positions;
use crate::source::syntax::{Grammar, words};
use crate::{Language, Scalar};

pub const GRAMMAR: Grammar = Grammar {
    is_qualifier,
    kernel: "__global__",
    component,
    compound,
    is_other_type,
    components: |width, name| positions("xyzw", name).filter(|lanes| width > 1 && lanes.len() == 1),
    variable: |name| match name {
        "threadIdx" | "blockIdx" | "blockDim" | "gridDim" => Some((Scalar::U32, 3)),
        _ => None,
    },
    is_query: |_| false,
    result: |name| words::vector(Language::Cuda, name.strip_prefix("make_")?),
    may_overload,
    constructors: false,
    vector_operators: false,
    is_cpp: true,
    tags_are_types: true,
    address_spaces: false,
    always_prototypes: true,
    scope_follows_initialiser: false,
    bare_floats_are_single: false,
};

fn is_qualifier(word: &str) -> bool {
    let own = [
        "global",
        "device",
        "host",
        "shared",
        "constant",
        "managed",
        "restrict",
        "forceinline",
        "noinline",
        "inline",
        "grid_constant",
    ];
    matches!(word, "const" | "constexpr" | "volatile" | "static" | "extern" | "inline" | "__restrict")
        || word
            .strip_prefix("__")
            .and_then(|word| word.strip_suffix("__"))
            .is_some_and(|word| own.contains(&word))
}

/// `char` and `long` are left out: each is a type of its own, which overloads tell from `signed char`
/// and `long long`. And there is a `uint2`, but no `uint`.
fn component(name: &str, width: u8) -> Option<Scalar> {
    use Scalar::*;
    match (name, width) {
        ("half" | "__half", 1 | 2) => Some(F16),
        (_, 1) => [I16, I32, F32, F64].into_iter().find(|scalar| scalar.cuda_name() == name),
        _ => Scalar::ALL.into_iter().find(|&scalar| stem(scalar) == name && !matches!(scalar, Bool | F16)),
    }
}

fn compound(words: &[&str]) -> Option<Scalar> {
    let name = match words {
        [before @ .., "int"] if !before.is_empty() => before.join(" "),
        _ => words.join(" "),
    };
    Scalar::ALL.into_iter().find(|scalar| scalar.is_integer() && scalar.cuda_name() == name)
}

fn is_other_type(word: &str) -> bool {
    matches!(word, "signed" | "unsigned" | "char" | "long" | "bool" | "size_t" | "ptrdiff_t" | "dim3")
}

/// A function of the library, which a source may give more overloads.
fn may_overload(name: &str) -> bool {
    let is_row = |name| crate::ir::operation::entry(Language::Cuda, name).is_some();
    ["make_", "atomic", "__"].iter().any(|prefix| name.starts_with(prefix))
        || is_row(name)
        || name.strip_suffix('f').is_some_and(is_row)
}
