//! The rules that messages are about, each with how to mend a kernel that breaks it. The mutators
//! label their mutants with the same names.

use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

use super::Diagnostic;

pub const MISSING_TYPE: &str = "missing-type";
pub const UNBALANCED: &str = "unbalanced-delimiter";
pub const MISSING_SEMICOLON: &str = "missing-semicolon";
pub const SYNTAX: &str = "syntax-error";
pub const INVALID_SPIRV: &str = "invalid-spirv";
pub const COOPMAT: &str = "coopmat-mismatch";
pub const MISSING_EXTENSION: &str = "missing-extension";
pub const UNDECLARED: &str = "undeclared-identifier";
pub const NO_FP64: &str = "double-without-fp64";
pub const NO_FP16: &str = "half-without-fp16";
pub const VERSION: &str = "language-version";

struct Rule {
    name: &'static str,
    /// Patterns for the ways in which compilers say it, matched without regard to case.
    wordings: &'static [&'static str],
    fix: &'static str,
}

/// The first that matches is taken, so the particular come before the general.
const RULES: &[Rule] = &[
    Rule {
        name: INVALID_SPIRV,
        wordings: &["VUID-|compilation succeeded but failed to optimize"],
        fix: "The module breaks a rule of SPIR-V or Vulkan, so no driver may be given it. Unless the \
              shader asks for something that Vulkan forbids, the front end is at fault: try a newer \
              one, or another optimisation level.",
    },
    Rule {
        name: "compiler-crash",
        wordings: &[
            "unable to execute command: (Segm|Abort|Illegal|Bus|Trace)|command failed due to signal",
            "internal compiler error|^Compile Server Error|XPC_ERROR_CONNECTION_INTERRUPTED",
        ],
        fix: "The compiler crashed, which is its own fault whatever the kernel holds. On a machine with \
              that driver, `warpsmith reduce` shrinks the kernel to the part to report or to write another way.",
    },
    Rule {
        name: "incomplete-driver",
        wordings: &[r"cannot open file '[^']*\.bc'|cannot find (ROCm device library|libdevice)"],
        fix: "The kernel is not at fault: the driver's library of built-ins, such as libclc, is missing or \
              lacks this GPU. Install a newer one, or use another driver for this device.",
    },
    Rule {
        name: "source-encoding",
        wordings: &["^the file (is UTF-16|starts with a byte-order mark)"],
        fix: "Save the file as UTF-8 without a byte-order mark.",
    },
    Rule {
        name: VERSION,
        wordings: &[
            "OpenCL C version [0-9.]+ does not support|requires OpenCL (C )?version|requires SPIR-V",
            r"not supported for this version|requires \.target|requires PTX ISA|Unsupported \.version",
        ],
        fix: "This needs a later version of the language or of the target than the build asks for. Ask for \
              that version where the device has it, and keep another way for those that do not.",
    },
    Rule {
        name: "missing-precision",
        wordings: &["no default precision|no precision specified|requires declaration of default precision"],
        fix: "GLSL ES gives this type no precision by default. Add a precision qualifier such as highp to \
              the declaration, or a line such as `precision highp image2D;`.",
    },
    Rule {
        name: "too-much-local-memory",
        wordings: &["uses too much shared data|local memory .*exceeds (the )?limit|too much shared memory"],
        fix: "The kernel declares more local (shared) memory than the device has. Use smaller tiles.",
    },
    Rule {
        name: MISSING_TYPE,
        wordings: &[
            "type specifier missing|explicit type is missing|-Wimplicit-int($|[],])",
            "requires a (type )?specifier|a type specifier is required|expected a type( specifier)?$",
            "has no storage class or type specifier|parameter .* was not declared, default",
            "parameter list without types|omission of explicit type",
        ],
        fix: "Write the type. C99 dropped the implicit int: some compilers still assume it, and then read \
              your data as int, and others refuse. If a macro or generator supplies the type, see that it \
              is not empty.",
    },
    Rule {
        name: NO_FP64,
        wordings: &[
            r"double.precision constant|cl_(khr|amd)_fp64|__opencl_c_fp64",
            r"(undeclared identifier|unknown type name) '(convert_|as_)?double[0-9]*'",
            r#"identifier "double[0-9]*" is undefined|double (type|precision) is not supported"#,
        ],
        fix: "A literal without a suffix is a double, and this device has no fp64. Write 1.5f, also in -D \
              options, or build with -cl-single-precision-constant. Keep real doubles behind \
              #ifdef cl_khr_fp64.",
    },
    Rule {
        name: NO_FP16,
        wordings: &[
            "cl_khr_fp16|half.precision constant",
            "type '[^']*half[^']*' is not allowed",
            "(undeclared identifier|unknown type name) 'half[0-9]+'",
        ],
        fix: "Arithmetic on half needs a device with cl_khr_fp16, and #pragma OPENCL EXTENSION \
              cl_khr_fp16 : enable. Without it, compute in float, with vload_half and vstore_half.",
    },
    Rule {
        name: MISSING_EXTENSION,
        wordings: &[
            "required extension not requested|extension not supported|extension must be enabled",
            "(unknown|unsupported) OpenCL extension|OpenCL extension '[^']*' (unknown|is not supported)",
            r"requires .*\b(cl_\w+|__opencl_c_\w+) (support|extension)|declared in disabled extension",
            r"'[fiu]?coop(mat|vec)(NV|KHR)?' : undeclared identifier",
        ],
        fix: "Enable the extension, with #extension NAME : require or #pragma OPENCL EXTENSION NAME : \
              enable. Where a compiler does not know it, update the compiler or put its use behind \
              #ifdef NAME.",
    },
    Rule {
        name: UNBALANCED,
        wordings: &[
            r#"extraneous (closing brace|'[\])}]')|expected (a )?['"][\])}]['"]|unmatched|unterminated (function-like )?macro"#,
            "function definition is not allowed here|expected (a|external) declaration$|at end of source",
            r"unexpected (end of file|\$end)|unexpected RIGHT_(PAREN|BRACKET)|unexpected RIGHT_BRACE$",
            "expecting RIGHT_(PAREN|BRACKET|BRACE)|unexpected LEFT_BRACE, expecting COMMA or SEMICOLON",
            "^Expected Right(Paren|Bracket|Brace)|found Right(Paren|Bracket)$|end of file, found RightBrace|end of input in macro",
            r#"syntax error, unexpected '[\])}]'"#,
        ],
        fix: "A brace, parenthesis or bracket has no partner. The compiler notices late, so the slip is \
              often above this line: re-indent the file, and look at any macro or generator that opens \
              or closes a block. Other errors may only follow from this one.",
    },
    Rule {
        name: "address-space-mismatch",
        wordings: &[
            "changes address space|(different|non-overlapping|mismatching) address spaces",
            "must (reside|point) (in|to) .*address space|invalid address space",
            "cannot be (declared in|qualified with an?) .*address space|multiple address spaces",
        ],
        fix: "Give both pointers the same address space (global, local, constant or private); no cast \
              converts between them. Before OpenCL C 2.0 a pointer without one is private, and a \
              kernel's pointer parameters always need one.",
    },
    Rule {
        name: "incompatible-pointer",
        wordings: &[
            "incompatible (function )?pointer types?|pointer type mismatch|distinct pointer types",
            "converts between pointers to integer types|not pointers to compatible types",
            r#"type "[^"]*\*[^"]*" (cannot be (assigned to|used to initialize) an entity|is incompatible with parameter) of type "[^"]*\*"#,
            r#"operand types are incompatible \("[^"]*\*[^"]*" and "[^"]*\*"#,
        ],
        fix: "The pointers point to different types, which some compilers only warn of and others refuse. \
              Cast, keeping the address space, as in (global T *)(bytes + offset), and see that the \
              address is aligned for T.",
    },
    Rule {
        name: COOPMAT,
        wordings: &[r"coop(erative)?[ _]?mat|\btemp ?<[0-9]+, [0-9]+, [0-9]+"],
        fix: "Cooperative matrices combine only with the same component type, scope, rows, columns and \
              use, and with a scalar only by *. Make a matrix of a scalar, or change the component type, \
              with a constructor. coopMatMulAdd takes an MxK A, a KxN B and an MxN accumulator.",
    },
    Rule {
        name: "literal-out-of-range",
        wordings: &[
            "literal (is )?too (big|large)|magnitude of floating-point constant|constant is (too large|out of range)",
            "^implicit conversion from .* changes value from|IntegerOverflow|Unsupported floating-point value",
        ],
        fix: "The literal does not fit its type. Use a suffix for a wider type, or a value in range.",
    },
    Rule {
        name: "malformed-literal",
        wordings: &[
            "invalid (digit|suffix)|exponent has no digits|hexadecimal floating (constant|literal) requires",
            "literal digit too large|bad (digit|character) in|float literal needs|extra text after expected end of number",
            "invalid (octal digit|floating constant|hexadecimal number)",
        ],
        fix: "Mend the literal. A float needs a point or an exponent before its suffix (1.0f, not 1f), and \
              a leading 0 makes an integer octal. Look at how -D values are formatted, locale included.",
    },
    Rule {
        name: "invalid-swizzle",
        wordings: &["swizzle|vector component (access|name)|duplicate components|vector field selection"],
        fix: "Name only components that the vector has, from one set (xyzw, rgba, or OpenCL's s0 to sF), \
              and none twice on the left of an assignment.",
    },
    Rule {
        name: "unknown-member",
        wordings: &["no member named|no such field|has no (field|member)|^Unknown field|Can't lookup field"],
        fix: "The struct has no member of that name. Compare with its definition under these options.",
    },
    Rule {
        name: "constructor-arity",
        wordings: &[
            "too (few|many) elements in vector|excess elements in (vector|scalar)|vector literal",
            "'constructor' : (not enough data|too many arguments|.*number of)|constructor needs one argument",
            "^Constructor(: Too many| expects)|Composing expects",
        ],
        fix: "Give exactly as many components as the type has, or one scalar for all of them.",
    },
    Rule {
        name: "call-arity",
        wordings: &["too (few|many) arguments|too (few|many) args in macro"],
        fix: "Pass as many arguments as the function or macro declares.",
    },
    Rule {
        name: "ambiguous-overload",
        wordings: &[
            "is ambiguous|ambiguous (best function|function signature)|more than one instance of overloaded",
        ],
        fix: "The arguments have different types, and no one overload fits best. Cast them to one type. A \
              literal such as 4.0 is a double wherever fp64 exists: write 4.0f.",
    },
    Rule {
        name: "no-matching-overload",
        wordings: &["no matching (overloaded )?function|no instance of overloaded|^Unknown function"],
        fix: "No function of that name takes these arguments. Check their number, types, vector widths \
              and address spaces, and that any extension it belongs to is enabled.",
    },
    Rule {
        name: "vector-width-mismatch",
        wordings: &[
            "between vector (types|values)|between ext-vector type|vector operands do not have the same number",
            r"incompatible type .*\(vector of [0-9]+|\(vector of [0-9]+ .* (from|with an expression of) incompatible type",
            "(wrong operand types|cannot convert from).*-component vector.*-component vector",
            r"Cannot apply operation to Vector.* and Vector",
        ],
        fix: "The vectors differ in width or component type, and are not converted implicitly. Take a \
              swizzle, use a constructor, or call convert_T.",
    },
    Rule {
        name: "recursion",
        wordings: &["recursi(on|ve)|cyclic"],
        fix: "Neither OpenCL C nor GLSL has recursion, and drivers may crash on it. Use a loop, with an \
              explicit stack if need be.",
    },
    Rule {
        name: "unknown-attribute",
        wordings: &[
            "(unknown|unrecognized) attribute|attribute .*(ignored|not recognized)|unrecognized layout identifier|Unknown layout qualifier",
        ],
        fix: "This compiler does not know the attribute, and under -Werror refuses it. Put it behind the \
              vendor's own macro.",
    },
    Rule {
        name: "write-to-const",
        wordings: &[
            "read-only variable|cannot assign to .*const|l-value required.*(const|readonly|uniform)",
            "must be a modifiable lvalue|cannot be used in LHS position",
        ],
        fix: "The target is const, constant or read-only. Write to a copy, or drop the qualifier.",
    },
    Rule {
        name: "missing-include",
        wordings: &[
            "' file not found|(cannot|could not) (find or )?open (include|source) file|Could not process include",
        ],
        fix: "Name the header's folder with -I. A driver looks relative to the host program's working \
              folder, not to the kernel's.",
    },
    Rule {
        name: UNDECLARED,
        wordings: &[
            "undeclared (identifier|function)|unknown type name|implicit declaration of function|^Cannot find symbol|Undefined external function|Symbols not found|Unresolved external",
            r#"identifier "[^"]*" is undefined|^Unknown (variable|type)|undefined variable"#,
            r"[`'] undeclared$|undefined (hidden |protected )?symbol|undefined reference to|Unresolved extern function",
        ],
        fix: "Declare it before this line, or correct the spelling. If the host program defines it, pass \
              the same -D option. Outside CUDA, built-ins have no C suffixes: sqrt, not sqrtf.",
    },
    Rule {
        name: "unknown-option",
        wordings: &["(invalid|unrecognized) build option|unknown argument"],
        fix: "This compiler does not know one of the build options. Pass a vendor's own options only to that \
              vendor's devices.",
    },
    Rule {
        name: MISSING_SEMICOLON,
        wordings: &[
            r#"expected (a )?['"];['"]|expecting (COMMA or )?SEMICOLON|^Expected (Comma or )?Semicolon"#,
        ],
        fix: "End the statement with a semicolon; the gap may be at the end of the line above.",
    },
    Rule {
        name: SYNTAX,
        wordings: &["syntax error|^expected "],
        fix: "The compiler cannot parse this. Look just before the place, and at what macros expand to there.",
    },
];

/// How to mend a kernel that breaks the rule of this name.
pub fn how_to_fix(rule: &str) -> Option<&'static str> {
    RULES.iter().find(|known| known.name == rule).map(|known| known.fix)
}

/// Whether one thing that a device lacks is behind every message of this rule.
pub fn is_lack_of_device(rule: &str) -> bool {
    [NO_FP64, NO_FP16].contains(&rule)
}

const IN_MODULE: &str = "in the SPIR-V module, at instruction ";

/// The note that marks a message as the validator's.
pub fn in_module(instruction: &str) -> String {
    format!("{IN_MODULE}{instruction}")
}

pub fn recognise(diagnostic: &Diagnostic) -> Option<&'static str> {
    static WORDINGS: LazyLock<RegexSet> = LazyLock::new(|| {
        let patterns = RULES.iter().map(|rule| rule.wordings.join("|"));
        RegexSetBuilder::new(patterns)
            .unicode(false)
            .case_insensitive(true)
            .build()
            .expect("the patterns are valid")
    });
    if diagnostic.notes.iter().any(|note| note.message.starts_with(IN_MODULE)) {
        return Some(INVALID_SPIRV);
    }
    // A driver whose own settings contradict each other names extensions that the source never uses.
    if diagnostic.message.ends_with("are set to different values") {
        return None;
    }
    let message = diagnostic.message.as_bytes();
    let mut matching = WORDINGS.matches(message).into_iter().map(|at| RULES[at].name);
    // `coopmat_tile` may be just a name that nobody declared.
    let first = matching.next()?;
    Some(matching.find(|&other| first == COOPMAT && other == UNDECLARED).unwrap_or(first))
}

#[cfg(test)]
pub fn names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name)
}
