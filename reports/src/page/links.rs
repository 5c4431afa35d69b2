//! Links. Their text comes from users and drivers, so each is either a web address or a relative path.

use std::path::Path;

use itertools::Itertools;

/// A piece of text, and where it leads if it is a link.
pub struct Piece<'a> {
    pub text: &'a str,
    pub href: Option<&'a str>,
}

pub fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// A file's URL, relative to the page.
pub fn href(path: &Path) -> String {
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|&byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    format!("./{}", escaped.format(""))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Splits a note into its web addresses and the words and punctuation around them.
pub fn pieces(note: &str) -> Vec<Piece<'_>> {
    let words = note.split_inclusive(char::is_whitespace).flat_map(|word| {
        let (before, rest) = word.split_at(word.find("http").unwrap_or(word.len()));
        let core = rest.trim_end().trim_end_matches(['.', ',', ';', ':', ')', ']', '>', '"', '\'']);
        let href = Some(core).filter(|core| is_web_address(core));
        [(before, None), (core, href), (&rest[core.len()..], None)]
    });
    words.filter(|(text, _)| !text.is_empty()).map(|(text, href)| Piece { text, href }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_address_in_a_note_is_a_link() {
        let note = "https://a.example/1 and (http://b.example/2?x=y). javascript:1 httpd";
        let pieces = pieces(note);
        assert_eq!(pieces.iter().map(|piece| piece.text).join(""), note);
        let links = pieces.iter().filter_map(|piece| piece.href).collect_vec();
        assert_eq!(links, ["https://a.example/1", "http://b.example/2?x=y"]);
    }
}
