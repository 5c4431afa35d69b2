//! What the mutators write in CUDA C.

use crate::Scalar::*;
use crate::case::Demand;
use crate::source::mutate::{Claim, Literals, Vocabulary, rule};

pub const VOCABULARY: Vocabulary = Vocabulary {
    clauses: &[],
    invalid: Demand::Unknown,
    is_recent: |_| false,
    recursion: Claim::Builds,
    construct: |name, _, arguments| format!("({name})({arguments})"),
    never: &["gridDim.x == 0"],
    swizzle_letters: &[],
    storage_only_types: false,
    literals: Literals {
        out_of_range: &["0x100000000000000000000000000000000"],
        need_extension: &[],
        extension_prefix: "",
        typed: &[(F64, "12.5")],
        unportable: |digits, _| (rule::DOUBLE_LITERAL, digits),
        hexadecimal: true,
        fast_math: Some("--use_fast_math"),
        with_any_options: |_, mutation, _| mutation,
    },
    add_attribute: |_, _| None,
    drop_extension: |_, _| None,
    confuse_overload: |_, _, _| None,
};
