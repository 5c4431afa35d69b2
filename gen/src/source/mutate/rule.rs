//! The rules that mutants break or bear on. Each language lists its clause for those that it has.

use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    pub name: &'static str,
}

impl Rule {
    pub fn clause(self, language: Language) -> Option<&'static str> {
        language.vocabulary().clauses.iter().find(|(rule, _)| *rule == self).map(|(_, clause)| *clause)
    }
}

pub const MISSING_TYPE: Rule = Rule { name: "missing-type" };
pub const UNDECLARED: Rule = Rule { name: "undeclared-identifier" };
pub const UNBALANCED: Rule = Rule { name: "unbalanced-delimiter" };
pub const MALFORMED_LITERAL: Rule = Rule { name: "malformed-literal" };
pub const LITERAL_RANGE: Rule = Rule { name: "literal-out-of-range" };
pub const VALID_LITERAL: Rule = Rule { name: "valid-literal" };
pub const DOUBLE_LITERAL: Rule = Rule { name: "double-without-fp64" };
pub const HALF_LITERAL: Rule = Rule { name: "half-without-fp16" };
pub const INCOMPATIBLE_POINTER: Rule = Rule { name: "incompatible-pointer" };
pub const ADDRESS_SPACE: Rule = Rule { name: "address-space-mismatch" };
pub const VALID_POINTER: Rule = Rule { name: "valid-pointer" };
pub const COOPMAT_MISMATCH: Rule = Rule { name: "coopmat-mismatch" };
pub const VALID_COOPMAT: Rule = Rule { name: "valid-coopmat" };
pub const VECTOR_WIDTH: Rule = Rule { name: "vector-width-mismatch" };
pub const INVALID_SWIZZLE: Rule = Rule { name: "invalid-swizzle" };
pub const UNKNOWN_MEMBER: Rule = Rule { name: "unknown-member" };
pub const CONSTRUCTOR_ARITY: Rule = Rule { name: "constructor-arity" };
pub const CALL_ARITY: Rule = Rule { name: "call-arity" };
pub const WRITE_TO_CONST: Rule = Rule { name: "write-to-const" };
pub const AMBIGUOUS_OVERLOAD: Rule = Rule { name: "ambiguous-overload" };
pub const NO_OVERLOAD: Rule = Rule { name: "no-matching-overload" };
pub const VALID_OVERLOAD: Rule = Rule { name: "valid-overload" };
pub const RECURSION: Rule = Rule { name: "recursion" };
pub const MISSING_EXTENSION: Rule = Rule { name: "missing-extension" };
pub const UNKNOWN_ATTRIBUTE: Rule = Rule { name: "unknown-attribute" };
pub const VALID_ATTRIBUTE: Rule = Rule { name: "valid-attribute" };
pub const SAME_RESULTS: Rule = Rule { name: "same-results" };
pub const VALID_KERNEL: Rule = Rule { name: "valid-kernel" };
