//! Where C++17 and the CUDA C++ Programming Guide state each rule.

use crate::source::mutate::rule::*;

pub const CLAUSES: &[(Rule, &str)] = &[
    (MISSING_TYPE, "C++17 [dcl.type]p3: a declaration has a type specifier"),
    (UNDECLARED, "C++17 [basic.lookup]p1"),
    (UNBALANCED, "C++17 [intro.compliance]p2: a syntax error"),
    (MALFORMED_LITERAL, "C++17 [lex.pptoken]p1, [lex.literal]"),
    (LITERAL_RANGE, "C++17 [lex.icon]p3"),
    (VALID_LITERAL, "C++17 [lex.literal]"),
    (INCOMPATIBLE_POINTER, "C++17 [conv.ptr], [conv.qual]"),
    (COOPMAT_MISMATCH, "CUDA Programming Guide, Warp Matrix Functions"),
    (VALID_COOPMAT, "CUDA Programming Guide, Warp Matrix Functions"),
    (VECTOR_WIDTH, "CUDA Programming Guide, Built-in Vector Types: each is a struct of its own"),
    (INVALID_SWIZZLE, "CUDA Programming Guide, Built-in Vector Types: the members are x, y, z and w"),
    (UNKNOWN_MEMBER, "C++17 [expr.ref]p2"),
    (CONSTRUCTOR_ARITY, "CUDA Programming Guide, Built-in Vector Types"),
    (CALL_ARITY, "C++17 [over.match.viable]p2"),
    (WRITE_TO_CONST, "C++17 [expr.ass]p1"),
    (AMBIGUOUS_OVERLOAD, "C++17 [over.match.best]p2"),
    (NO_OVERLOAD, "C++17 [over.match]p3"),
    (VALID_OVERLOAD, "C++17 [over.match]"),
    (RECURSION, "CUDA Programming Guide, Function Recursion"),
    (MISSING_EXTENSION, "C++17 [basic.lookup]p1, [cpp.include]p1"),
    (UNKNOWN_ATTRIBUTE, "CUDA Programming Guide, Function Execution Space Specifiers and Launch Bounds"),
    (VALID_ATTRIBUTE, "CUDA Programming Guide, Launch Bounds, __noinline__ and __forceinline__"),
    (SAME_RESULTS, "C++17 [intro.execution]"),
];
