//! Where GLSL 4.60 and its extensions state each rule.

use crate::source::mutate::rule::*;

const GRAMMAR: &str = "GLSL 1.3 Error Handling: a lexical or grammatical error";
const COOPMAT: &str = "GL_KHR_cooperative_matrix: types (4.1), constructors (5.4) and expressions (5.9)";
const LITERALS: &str = "GLSL 4.1.3 Integers, 4.1.4 Floats";

pub const CLAUSES: &[(Rule, &str)] = &[
    (MISSING_TYPE, GRAMMAR),
    (UNDECLARED, "GLSL 4: a name is declared before its use"),
    (UNBALANCED, GRAMMAR),
    (MALFORMED_LITERAL, GRAMMAR),
    (LITERAL_RANGE, "GLSL 4.1.3 Integers"),
    (VALID_LITERAL, LITERALS),
    (DOUBLE_LITERAL, LITERALS),
    (HALF_LITERAL, LITERALS),
    (COOPMAT_MISMATCH, COOPMAT),
    (VALID_COOPMAT, COOPMAT),
    (VECTOR_WIDTH, "GLSL 5.8 Assignments, 5.9 Expressions"),
    (INVALID_SWIZZLE, "GLSL 5.5 Vector and Scalar Components"),
    (UNKNOWN_MEMBER, "GLSL 5.7 Structure and Array Operations"),
    (CONSTRUCTOR_ARITY, "GLSL 5.4 Constructors"),
    (CALL_ARITY, "GLSL 6.1 Function Definitions"),
    (WRITE_TO_CONST, "GLSL 5.8 Assignments"),
    (AMBIGUOUS_OVERLOAD, "GLSL 6.1 Function Definitions"),
    (NO_OVERLOAD, "GLSL 6.1 Function Definitions"),
    (VALID_OVERLOAD, "GLSL 6.1 Function Definitions"),
    (RECURSION, "GLSL 6.1.1 Function Calling Conventions"),
    (MISSING_EXTENSION, "GLSL 3.3 Preprocessor: #extension"),
    (UNKNOWN_ATTRIBUTE, GRAMMAR),
    (VALID_ATTRIBUTE, "GLSL 3.3 Preprocessor: #pragma; GL_EXT_control_flow_attributes"),
    (SAME_RESULTS, "GLSL 5.9 Expressions, 6 Statements and Structure"),
];
