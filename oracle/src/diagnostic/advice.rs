//! How to mend what one message is about. A rule's own advice is for its commonest case, and these are
//! the others.

use std::sync::LazyLock;

use regex::Regex;

use super::built_ins::{Family, family_of};
use super::rules::{MISSING_EXTENSION, NO_FP16, NO_FP64, UNDECLARED, VERSION, how_to_fix};
use super::{Diagnostic, pattern};

const GENERIC_TO_ARRAY: &str = "From OpenCL C 2.0 on a plain pointer is generic, while an array parameter is private. \
    Make the parameter a pointer (T *s, not T s[4]), or write private on both, or build with -cl-std=CL1.2. \
    A cast from a generic pointer is allowed too.";

/// A pattern for the message, and the advice. The first that matches is taken.
const PARTICULAR: &[(&str, &str)] = &[
    (
        "unknown or does not require pragma",
        "This compiler wants no pragma for the extension, or does not know it. That is harmless, except under -Werror.",
    ),
    (
        "(unknown|unsupported) OpenCL extension|OpenCL extension '[^']*' (unknown|is not supported)|extension not supported",
        "This compiler lacks the extension that the line enables. Put the line, and the code that needs it, \
         behind #ifdef and the extension's name, or leave such devices out.",
    ),
    (
        "type '[^']*double[^']*'.* requires|(identifier|type name) .(convert_|as_)?double|double (type|precision) is not supp",
        "This device has no fp64, so the type double may not be named at all, even in a typedef. Keep it behind \
         #ifdef cl_khr_fp64, with float for other devices.",
    ),
    (
        "^Compile Server Error|XPC_ERROR",
        "The build failed inside Apple's compiler, which gave no diagnostic. `warpsmith check` shows whether other \
         compilers take the kernel; if they do, take parts of it out until it builds.",
    ),
    (
        "does not support the '(__)?generic'",
        "The generic address space needs -cl-std=CL2.0. For devices with only OpenCL C 1.2, drop __generic and name \
         the real address space.",
    ),
    ("requires SPIR-V 1.[1-3]", "Build with --target-env=vulkan1.1 or later."),
    ("requires SPIR-V 1.[45]", "Build with --target-env=vulkan1.2 or later."),
    ("requires SPIR-V 1.6", "Build with --target-env=vulkan1.3 or later."),
    (
        r"(^Cannot find symbol|Symbols not found: \[) _Z",
        "A mangled name is a built-in, unless you declared it overloadable. The driver's own library lacks it, so \
         the kernel is not at fault. Try without the options that relax floats, or with another type.",
    ),
    (
        "^Cannot find symbol|Undefined external function|Symbols not found|Unresolved extern|undefined (hidden |protected )?symbol|undefined reference",
        "The function is declared and not defined. Often it is a plain inline helper, of which C99 makes no copy \
         to call: write static inline.",
    ),
    ("passing '(const |volatile )*__generic .* changes address space", GENERIC_TO_ARRAY),
];

/// `line` is the source's, where that is at hand.
pub fn fix(diagnostic: &Diagnostic, line: &str) -> Option<&'static str> {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| PARTICULAR.iter().map(|row| pattern(row.0)).collect());
    let (rule, message) = (diagnostic.rule.as_deref()?, &diagnostic.message);
    if rule == VERSION && is_varying_broadcast(diagnostic, line) {
        return Some(
            "Before SPIR-V 1.5 the invocation that subgroupBroadcast reads must be a constant. Build with \
             --target-env=vulkan1.2, or use subgroupShuffle.",
        );
    }
    if let Some(family) = built_in(diagnostic) {
        return family.advice;
    }
    // Some versions of clang print neither of those two address spaces.
    let names_a_space = ["global", "local", "constant"].iter().any(|space| message.contains(space));
    if message.starts_with("passing") && message.contains("changes address space") && !names_a_space {
        return Some(GENERIC_TO_ARRAY);
    }
    PATTERNS
        .iter()
        .position(|it| it.is_match(message))
        .map(|at| PARTICULAR[at].1)
        .or_else(|| how_to_fix(rule))
}

pub fn is_varying_broadcast(diagnostic: &Diagnostic, line: &str) -> bool {
    diagnostic.message.starts_with("'id' : argument must be compile-time constant")
        && line.contains("Broadcast")
}

/// Whether the message is what comes of a compiler's lacking this extension.
pub fn extension_behind(diagnostic: &Diagnostic, extension: &str) -> bool {
    let vendor = extension.split('_').nth(1).unwrap_or_default();
    let brings = |start: &&str| {
        extension.starts_with(start)
            && (!start.ends_with('_') || diagnostic.message.contains(&format!("{vendor}_")))
    };
    match diagnostic.rule.as_deref() {
        Some(NO_FP16) => extension == "cl_khr_fp16",
        Some(NO_FP64) => extension.ends_with("_fp64"),
        Some(MISSING_EXTENSION) => diagnostic.message.contains(extension),
        _ => built_in(diagnostic).is_some_and(|family| family.extensions.iter().any(brings)),
    }
}

fn built_in(diagnostic: &Diagnostic) -> Option<&'static Family> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"['"`]((?-u:\w)+)['"]"#));
    let name =
        NAME.captures(&diagnostic.message).filter(|_| diagnostic.rule.as_deref() == Some(UNDECLARED))?;
    family_of(&name[1])
}
