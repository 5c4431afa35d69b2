//! The rules that mutants break or bear on, each with its clause in either language. Sections of
//! OpenCL C are those of the unified specification, and of GLSL those of version 4.60.

use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    pub name: &'static str,
    opencl: &'static str,
    glsl: &'static str,
}

impl Rule {
    pub fn clause(self, language: Language) -> Option<&'static str> {
        Some(if language == Language::OpenCl { self.opencl } else { self.glsl })
            .filter(|clause| !clause.is_empty())
    }
}

const fn rule(name: &'static str, opencl: &'static str, glsl: &'static str) -> Rule {
    Rule { name, opencl, glsl }
}

const GRAMMAR: &str = "GLSL 1.3 Error Handling: a lexical or grammatical error";
const COOPMAT: &str = "GL_KHR_cooperative_matrix: types (4.1), constructors (5.4) and expressions (5.9)";
const LITERALS: &str = "GLSL 4.1.3 Integers, 4.1.4 Floats";

pub const MISSING_TYPE: Rule =
    rule("missing-type", "C99 6.7.2p2: a declaration has a type specifier", GRAMMAR);
pub const UNDECLARED: Rule =
    rule("undeclared-identifier", "C99 6.5.1p2", "GLSL 4: a name is declared before its use");
pub const UNBALANCED: Rule = rule("unbalanced-delimiter", "C99 5.1.1.3p1: a syntax error", GRAMMAR);

pub const MALFORMED_LITERAL: Rule = rule("malformed-literal", "C99 6.4p2, 6.4.4", GRAMMAR);
pub const LITERAL_RANGE: Rule = rule("literal-out-of-range", "C99 6.4.4p2", "GLSL 4.1.3 Integers");
pub const VALID_LITERAL: Rule = rule("valid-literal", "C99 6.4.4", LITERALS);
pub const DOUBLE_LITERAL: Rule =
    rule("double-without-fp64", "OpenCL C 6.3.1.1 Double-Precision Floating-Point Support", LITERALS);
pub const HALF_LITERAL: Rule = rule("half-without-fp16", "OpenCL C 6.3.1.2 The half Data Type", LITERALS);

pub const INCOMPATIBLE_POINTER: Rule = rule("incompatible-pointer", "C99 6.5.16.1p1", "");
pub const ADDRESS_SPACE: Rule =
    rule("address-space-mismatch", "OpenCL C 6.7.9 Address Space Conversions", "");
pub const VALID_POINTER: Rule = rule("valid-pointer", "OpenCL C 6.4.5 Pointer Casting", "");

pub const COOPMAT_MISMATCH: Rule = rule("coopmat-mismatch", "", COOPMAT);
pub const VALID_COOPMAT: Rule = rule("valid-coopmat", "", COOPMAT);

pub const VECTOR_WIDTH: Rule = rule(
    "vector-width-mismatch",
    "OpenCL C 6.4.1 Implicit Conversions, 6.4.6 Usual Arithmetic Conversions",
    "GLSL 5.8 Assignments, 5.9 Expressions",
);
pub const INVALID_SWIZZLE: Rule =
    rule("invalid-swizzle", "OpenCL C 6.3.7 Vector Components", "GLSL 5.5 Vector and Scalar Components");
pub const UNKNOWN_MEMBER: Rule =
    rule("unknown-member", "C99 6.5.2.3p1", "GLSL 5.7 Structure and Array Operations");
pub const CONSTRUCTOR_ARITY: Rule =
    rule("constructor-arity", "OpenCL C 6.3.6 Vector Literals", "GLSL 5.4 Constructors");
pub const CALL_ARITY: Rule = rule("call-arity", "C99 6.5.2.2p2", "GLSL 6.1 Function Definitions");
pub const WRITE_TO_CONST: Rule =
    rule("write-to-const", "C99 6.5.16p2; OpenCL C 6.7.3 constant", "GLSL 5.8 Assignments");

pub const AMBIGUOUS_OVERLOAD: Rule = rule("ambiguous-overload", "", "GLSL 6.1 Function Definitions");
pub const NO_OVERLOAD: Rule =
    rule("no-matching-overload", "OpenCL C 6.4.1 Implicit Conversions", "GLSL 6.1 Function Definitions");
pub const VALID_OVERLOAD: Rule =
    rule("valid-overload", "OpenCL C 6.15 Built-in Functions", "GLSL 6.1 Function Definitions");
pub const RECURSION: Rule =
    rule("recursion", "OpenCL C 6.11 Restrictions", "GLSL 6.1.1 Function Calling Conventions");

pub const MISSING_EXTENSION: Rule = rule(
    "missing-extension",
    "OpenCL C 6.12.1 Preprocessor Directives for Optional Extensions",
    "GLSL 3.3 Preprocessor: #extension",
);
pub const UNKNOWN_ATTRIBUTE: Rule = rule("unknown-attribute", "OpenCL C 6.13 Attribute Qualifiers", GRAMMAR);
pub const VALID_ATTRIBUTE: Rule = rule(
    "valid-attribute",
    "OpenCL C 6.9.2 Optional Attribute Qualifiers, 6.13.3 Specifying Attributes of Variables",
    "GLSL 3.3 Preprocessor: #pragma; GL_EXT_control_flow_attributes",
);

pub const SAME_RESULTS: Rule =
    rule("same-results", "C99 5.1.2.3 Program execution", "GLSL 5.9 Expressions, 6 Statements and Structure");
pub const VALID_KERNEL: Rule = rule("valid-kernel", "", "");
