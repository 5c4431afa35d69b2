//! Messages that only follow from another, and take their rule from it.

use super::Diagnostic;
use super::rules::{COOPMAT, MISSING_EXTENSION, MISSING_SEMICOLON, UNBALANCED};

/// Corrects the rules that only show in a message's neighbours.
pub fn connect(diagnostics: &mut [Diagnostic]) {
    let is = |diagnostic: &Diagnostic, rule| diagnostic.rule.as_deref() == Some(rule);
    after_early_close(diagnostics);
    let mut lacks_matrices = false;
    for at in 0..diagnostics.len() {
        let (this, next) = (&diagnostics[at], diagnostics.get(at + 1));
        lacks_matrices |= is(this, MISSING_EXTENSION) && this.message.to_ascii_lowercase().contains("coop");
        // Clang takes a stray closer for the end of the statement, and then trips over it again.
        let again = |next: &Diagnostic| {
            next.message == "expected expression" && (next.line, next.column) == (this.line, this.column)
        };
        // glslang gives a failed expression the type float, and then objects to that as well.
        let of_stand_in =
            ["from ' const float'", "from ' temp float'"].iter().any(|it| this.message.contains(it));
        let before =
            diagnostics[..at].last().filter(|before| before.line == this.line && before.rule.is_some());
        if let Some(cause) = before.filter(|_| of_stand_in && this.rule.is_none()) {
            diagnostics[at].rule = cause.rule.clone();
        } else if is(this, MISSING_SEMICOLON) && next.is_some_and(again) {
            diagnostics[at].rule = Some(UNBALANCED.into());
        } else if lacks_matrices && is(this, COOPMAT) {
            diagnostics[at].rule = Some(MISSING_EXTENSION.into());
        }
    }
}

/// A function that is closed too soon leaves its last statements at file scope, where clang makes
/// all sorts of things of them.
fn after_early_close(diagnostics: &mut [Diagnostic]) {
    const AT_FILE_SCOPE: [&str; 4] = [
        "program scope variable",
        "expected identifier or '('",
        "expected parameter",
        "expected function body",
    ];
    let Some(stray) = diagnostics.iter().rposition(|it| it.message.starts_with("extraneous closing brace"))
    else {
        return;
    };
    for on_one_line in diagnostics[..stray].chunk_by_mut(|a, b| a.line == b.line) {
        if on_one_line.iter().any(|it| AT_FILE_SCOPE.iter().any(|sign| it.message.starts_with(sign))) {
            on_one_line.iter_mut().for_each(|it| it.rule = Some(UNBALANCED.into()));
        }
    }
}
