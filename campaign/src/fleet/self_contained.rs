//! A worker takes no path and no command line from the database. A case is the only thing there
//! that could hold either, in its build options or its source.

use warpsmith_gen::{Case, syntax};

const PLAIN_OPTIONS: [&str; 8] = ["-w", "-Werror", "-g", "-O", "-O0", "-Os", "-D", "-U"];
const OPTION_PREFIXES: [&str; 5] = ["-D", "-U", "-cl-", "--target-env=", "--target-spv="];
/// Directives and operators that open a file. Macros can paste a `__has_include` together, but that
/// reads nothing.
const FILE_WORDS: [&str; 8] =
    ["include", "include_next", "import", "embed", "dependency", "asm", "__asm", "__asm__"];

pub(super) fn is_self_contained(case: &Case) -> bool {
    let spliced = [&b"\\\r\n"[..], b"\\\n", b"??/\n"]
        .iter()
        .fold(case.source.to_vec(), |text, splice| bstr::ByteSlice::replace(&text[..], splice, ""));
    let names_no_file =
        |text: &[u8]| !syntax::tokens(text).iter().any(|token| FILE_WORDS.iter().any(|word| token.is(word)));
    names_no_file(&spliced)
        && names_no_file(case.launch.options.as_bytes())
        && are_harmless(&case.launch.options)
}

/// Some drivers split options at every blank, quoted or not, so each word must pass by itself.
fn are_harmless(options: &str) -> bool {
    let words: Vec<_> = options.split_whitespace().collect();
    words.iter().enumerate().all(|(at, word)| {
        let is_macro = word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        PLAIN_OPTIONS.contains(word)
            || OPTION_PREFIXES
                .iter()
                .any(|prefix| word.starts_with(prefix) && (prefix.len() == 2 || !word.contains('/')))
            || (is_macro && at > 0 && matches!(words[at - 1], "-D" | "-U"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::case;

    fn passes(options: &str, first_line: &str) -> bool {
        let mut kernel = case();
        kernel.launch.options = options.into();
        kernel.source = format!("{first_line}\n{}", kernel.source).into();
        is_self_contained(&kernel)
    }

    #[test]
    fn defines_and_language_options_pass_and_paths_do_not() {
        assert!(passes("-Werror -D GAIN=1/2.0 -DN=4 -cl-std=CL2.0", "// include nothing"));
        for options in
            ["-I headers", "-Iheaders", "-o out", "@more", "other.cl", "-D 'N=1 -I headers'", "-D @more"]
        {
            assert!(!passes(options, ""), "{options}");
        }
        for line in ["#include \"common.h\"", " # /**/ include <common.h>", "#inc\\\nlude HEADER"] {
            assert!(!passes("", line), "{line}");
        }
    }
}
