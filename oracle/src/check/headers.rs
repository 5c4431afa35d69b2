//! The headers that a source may include, whichever way its conditions go.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::lines::{Joined, Lines};
use crate::case_file::{MAX_SOURCE_BYTES, read_within};

const DEEPEST: usize = 64;

/// The name is absent where a macro gives it.
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    let include = r#"(?-u)(?:(?:#|%:)[ \t]*include\b|__has_include[ \t]*\()[ \t]*(?:["<]([^">\n]*)[">])?"#;
    Regex::new(include).expect("the pattern is valid")
});

pub fn includes_something(source: &[u8]) -> bool {
    INCLUDE.is_match(source)
}

/// Each one's text by its real path. There is no answer where a macro names one.
pub fn all(source: &[u8], folders: &[PathBuf]) -> Option<BTreeMap<PathBuf, Vec<u8>>> {
    let mut found = BTreeMap::new();
    let mut pending = vec![(None::<PathBuf>, source.to_vec())];
    while let Some((from, text)) = pending.pop() {
        for include in INCLUDE.captures_iter(&text) {
            for path in candidates(include.get(1)?.as_bytes(), from.as_deref(), folders) {
                let real = fs::canonicalize(&path).ok()?;
                if let std::collections::btree_map::Entry::Vacant(entry) = found.entry(real) {
                    let text = entry.insert(read_within(&path, MAX_SOURCE_BYTES).ok()?).clone();
                    pending.push((Some(path), text));
                }
            }
        }
    }
    Some(found)
}

/// The source with its headers written in, for the lab itself to read. There is none past the size of a source.
pub fn written_in(source: &[u8], lines: &Lines, folders: &[PathBuf]) -> Option<Joined> {
    let mut writer = Writer { folders, joined: Joined::default(), closed: Vec::new(), depth: 0 };
    for (text, line) in source.lines_with_terminator().zip(1..) {
        let (path, line) = lines.place(line);
        writer.line(text, path, line)?;
    }
    Some(writer.joined)
}

struct Writer<'a> {
    folders: &'a [PathBuf],
    joined: Joined,
    /// The headers that are being written, or that have said `#pragma once`.
    closed: Vec<PathBuf>,
    depth: usize,
}

impl Writer<'_> {
    fn line(&mut self, text: &[u8], path: &Path, line: u32) -> Option<()> {
        let include = text.trim_start().starts_with(b"#").then(|| INCLUDE.captures(text)).flatten();
        let include = include.filter(|found| text.trim_start().starts_with(&found[0]));
        let header =
            include.and_then(|found| candidates(found.get(1)?.as_bytes(), Some(path), self.folders).next());
        let Some(header) = header else {
            self.joined.push(if is_once(text) { b"\n" } else { text }, path, line);
            return (self.joined.text.len() <= MAX_SOURCE_BYTES).then_some(());
        };
        let real = fs::canonicalize(&header).ok().filter(|_| self.depth < DEEPEST)?;
        if self.closed.contains(&real) {
            return Some(());
        }
        let text = read_within(&header, MAX_SOURCE_BYTES).ok()?;
        self.closed.push(real.clone());
        self.depth += 1;
        text.lines_with_terminator().zip(1..).try_for_each(|(text, line)| self.line(text, &header, line))?;
        self.depth -= 1;
        if !text.lines().any(is_once) {
            self.closed.retain(|path| *path != real);
        }
        Some(())
    }
}

fn is_once(line: &[u8]) -> bool {
    line.trim().starts_with(b"#") && line.contains_str("pragma once")
}

fn candidates(
    name: &[u8],
    from: Option<&Path>,
    folders: &[PathBuf],
) -> impl Iterator<Item = PathBuf> + use<> {
    let folders = from.and_then(Path::parent).into_iter().chain(folders.iter().map(PathBuf::as_path));
    let paths: Vec<_> = folders.map(|folder| folder.join(name.to_path_lossy())).collect();
    paths.into_iter().filter(|path| path.is_file())
}
