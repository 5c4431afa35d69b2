//! How a source's brackets nest, whether or not it parses.

use std::sync::LazyLock;

use regex::bytes::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Brackets {
    pub deepest: usize,
    /// Whether each is closed by its own kind. Directives are not obeyed, so both arms of an `#if` count.
    pub balanced: bool,
}

impl Brackets {
    pub fn of(source: &[u8]) -> Brackets {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            let comment = r"//(?:\\\r?\n|[^\n])*|/\*(?s:.*?)(?:\*/|\z)";
            let literal = r#""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"#;
            Regex::new(&format!(r"(?-u){comment}|{literal}|[(){{}}\[\]]")).expect("the pattern is valid")
        });
        let mut brackets = Brackets { deepest: 0, balanced: true };
        let mut awaited = Vec::new();
        for token in TOKEN.find_iter(source) {
            match token.as_bytes() {
                b"(" => awaited.push(b')'),
                b"[" => awaited.push(b']'),
                b"{" => awaited.push(b'}'),
                &[closer @ (b')' | b']' | b'}')] => brackets.balanced &= awaited.pop() == Some(closer),
                _ => {}
            }
            brackets.deepest = brackets.deepest.max(awaited.len());
        }
        brackets.balanced &= awaited.is_empty();
        brackets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_comments_and_literals_do_not_count() {
        let source = b"f(a[1]) { /* ( \xe9 */ g('{', \"\\\")\"); // }\n}";
        assert_eq!(Brackets::of(source), Brackets { deepest: 2, balanced: true });
        assert!(!Brackets::of(b"(a]").balanced);
        assert!(!Brackets::of(b"{{}").balanced);
    }
}
