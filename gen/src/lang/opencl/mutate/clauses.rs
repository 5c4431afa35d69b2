//! Where C99 and the unified OpenCL C specification state each rule.

use crate::source::mutate::rule::*;

pub const CLAUSES: &[(Rule, &str)] = &[
    (MISSING_TYPE, "C99 6.7.2p2: a declaration has a type specifier"),
    (UNDECLARED, "C99 6.5.1p2"),
    (UNBALANCED, "C99 5.1.1.3p1: a syntax error"),
    (MALFORMED_LITERAL, "C99 6.4p2, 6.4.4"),
    (LITERAL_RANGE, "C99 6.4.4p2"),
    (VALID_LITERAL, "C99 6.4.4"),
    (DOUBLE_LITERAL, "OpenCL C 6.3.1.1 Double-Precision Floating-Point Support"),
    (HALF_LITERAL, "OpenCL C 6.3.1.2 The half Data Type"),
    (INCOMPATIBLE_POINTER, "C99 6.5.16.1p1"),
    (ADDRESS_SPACE, "OpenCL C 6.7.9 Address Space Conversions"),
    (VALID_POINTER, "OpenCL C 6.4.5 Pointer Casting"),
    (VECTOR_WIDTH, "OpenCL C 6.4.1 Implicit Conversions, 6.4.6 Usual Arithmetic Conversions"),
    (INVALID_SWIZZLE, "OpenCL C 6.3.7 Vector Components"),
    (UNKNOWN_MEMBER, "C99 6.5.2.3p1"),
    (CONSTRUCTOR_ARITY, "OpenCL C 6.3.6 Vector Literals"),
    (CALL_ARITY, "C99 6.5.2.2p2"),
    (WRITE_TO_CONST, "C99 6.5.16p2; OpenCL C 6.7.3 constant"),
    (NO_OVERLOAD, "OpenCL C 6.4.1 Implicit Conversions"),
    (VALID_OVERLOAD, "OpenCL C 6.15 Built-in Functions"),
    (RECURSION, "OpenCL C 6.11 Restrictions"),
    (MISSING_EXTENSION, "OpenCL C 6.12.1 Preprocessor Directives for Optional Extensions"),
    (UNKNOWN_ATTRIBUTE, "OpenCL C 6.13 Attribute Qualifiers"),
    (
        VALID_ATTRIBUTE,
        "OpenCL C 6.9.2 Optional Attribute Qualifiers, 6.13.3 Specifying Attributes of Variables",
    ),
    (SAME_RESULTS, "C99 5.1.2.3 Program execution"),
];
