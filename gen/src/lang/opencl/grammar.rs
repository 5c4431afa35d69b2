//! The words and syntax of OpenCL C.

use crate::source::syntax::types::positions;
use crate::source::syntax::{Grammar, words};
use crate::{Language, Scalar};

pub const GRAMMAR: Grammar = Grammar {
    is_qualifier,
    kernel: "kernel",
    component: |stem, width| {
        Scalar::ALL
            .into_iter()
            .find(|&scalar| scalar.opencl_name() == stem && (scalar != Scalar::Bool || width == 1))
    },
    compound,
    is_other_type,
    components,
    variable: |_| None,
    is_query: |name| name.starts_with("get_"),
    result,
    may_overload: |_| false,
    constructors: false,
    vector_operators: true,
    is_cpp: false,
    tags_are_types: false,
    address_spaces: true,
    always_prototypes: false,
    scope_follows_initialiser: false,
    bare_floats_are_single: false,
};

fn is_qualifier(word: &str) -> bool {
    matches!(
        word.trim_matches('_'),
        "const"
            | "volatile"
            | "restrict"
            | "static"
            | "extern"
            | "inline"
            | "kernel"
            | "global"
            | "local"
            | "constant"
            | "private"
            | "generic"
            | "read_only"
            | "write_only"
            | "read_write"
    ) && (word.starts_with("__") || !(word.starts_with('_') || word.ends_with('_')))
}

fn compound(words: &[&str]) -> Option<Scalar> {
    match words {
        ["unsigned"] => Some(Scalar::U32),
        ["unsigned", name] => Some(words::vector(Language::OpenCl, name)?.0.unsigned()),
        _ => None,
    }
}

fn is_other_type(word: &str) -> bool {
    matches!(
        word,
        "signed" | "unsigned" | "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t" | "sampler_t" | "event_t"
    ) || (word.starts_with("image") && word.ends_with("d_t"))
}

fn components(width: u8, name: &str) -> Option<Vec<u8>> {
    let half = width.next_power_of_two() / 2;
    match name {
        _ if width == 1 => None,
        "lo" => Some((0..half).collect()),
        "hi" => Some((half..2 * half).collect()),
        "even" => Some((0..half).map(|at| 2 * at).collect()),
        "odd" => Some((0..half).map(|at| 2 * at + 1).collect()),
        _ if name.starts_with(['s', 'S']) => positions("0123456789abcdef", &name[1..].to_lowercase()),
        _ => positions("xyzw", name).or_else(|| positions("rgba", name)),
    }
}

fn result(function: &str) -> Option<(Scalar, u8)> {
    let named = function.strip_prefix("convert_").or(function.strip_prefix("as_"))?;
    words::vector(Language::OpenCl, named.split('_').next()?)
}
