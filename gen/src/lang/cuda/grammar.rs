//! The words and syntax of CUDA C.

use super::vectors::stem;
use crate::Scalar;
use crate::source::syntax::Grammar;
use crate::source::syntax::types::positions;

pub const GRAMMAR: Grammar = Grammar {
    is_qualifier,
    kernel: "__global__",
    component: |name, width| Scalar::ALL.into_iter().find(|&scalar| stem(scalar) == name && width > 1),
    is_other_type: |word| {
        matches!(word, "signed" | "unsigned" | "char" | "short" | "int" | "long" | "float" | "double")
    },
    components: |width, name| positions("xyzw", name).filter(|lanes| width > 1 && lanes.len() == 1),
    variable: |_| None,
    is_query: |_| false,
    result: |_| None,
    may_overload: |_| true,
    constructors: false,
    tags_are_types: true,
    address_spaces: false,
    always_prototypes: true,
    scope_follows_initialiser: false,
    bare_floats_are_single: false,
};

fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "const" | "volatile" | "static" | "extern" | "inline" | "__global__" | "__device__" | "__shared__"
    )
}
