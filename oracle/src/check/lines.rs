//! A source that is made of several files, and the way back from its lines to theirs.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::diagnostic::Explained;

/// Runs of lines, in order. A source that is one file has one.
#[derive(Clone, Debug, Default)]
pub struct Lines(Vec<Run>);

#[derive(Clone, Debug)]
struct Run {
    /// Its first line in the source, and in its file.
    starts: (u32, u32),
    path: PathBuf,
}

#[derive(Default)]
pub struct Joined {
    pub text: Vec<u8>,
    pub lines: Lines,
    line_ends: u32,
}

impl Joined {
    /// Adds text that begins at `line` of a file, on a line of its own.
    pub fn push(&mut self, text: &[u8], path: &Path, line: u32) {
        if self.text.last().is_some_and(|&last| last != b'\n') {
            self.text.push(b'\n');
            self.line_ends += 1;
        }
        self.lines.0.push(Run { starts: (self.line_ends + 1, line), path: path.into() });
        self.text.extend(text);
        self.line_ends += text.find_iter("\n").count() as u32;
    }
}

impl Lines {
    /// The user's file and line.
    pub fn place(&self, line: u32) -> (&Path, u32) {
        let run = &self.0[self.0.partition_point(|run| run.starts.0 <= line).saturating_sub(1)];
        (&run.path, (line + run.starts.1).saturating_sub(run.starts.0))
    }

    /// Restates a message about the whole source as one about the file that its line came from.
    pub fn restate(&self, explained: &mut Explained) {
        let Some(line) = explained.diagnostic.line else { return };
        let (path, own_line) = self.place(line);
        (explained.path, explained.diagnostic.line) = (Some(path.display().to_string()), Some(own_line));
        let restate = |line: &mut Option<u32>, text: &mut String| {
            let Some((other, own_line)) = line.map(|line| self.place(line)) else { return };
            *line = Some(own_line);
            if other != path {
                *text += &format!("  (in {})", other.display());
            }
        };
        let file = &explained.diagnostic.file;
        let notes = explained.diagnostic.notes.iter_mut().filter(|note| note.file == *file);
        notes.for_each(|note| restate(&mut note.line, &mut note.message));
        explained.macros.iter_mut().for_each(|used| restate(&mut used.line, &mut used.definition));
    }
}

/// What stands between each `open` and the next `close`, on the lines where it stood. A text with no `open`
/// outside a line comment is all kept. There is none if an `open` is not closed.
pub fn unwrapped(text: &[u8], [open, close]: &[String; 2]) -> Option<Vec<u8>> {
    let opening = |text: &[u8]| {
        let is_code =
            |&at: &usize| !text[..at].rsplit_str("\n").next().unwrap_or_default().contains_str("//");
        text.find_iter(open).find(is_code)
    };
    if opening(text).is_none() {
        return Some(text.into());
    }
    let (mut kept, mut rest) = (Vec::new(), text);
    while let Some(at) = opening(rest) {
        kept.extend(rest[..at + open.len()].iter().filter(|&&byte| byte == b'\n'));
        let inside;
        (inside, rest) = rest[at + open.len()..].split_once_str(close)?;
        kept.extend(inside);
        kept.extend(close.bytes().filter(|&byte| byte == b'\n'));
    }
    Some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_go_and_lines_stay() {
        let marks = ["R\"(", ")\""].map(String::from);
        let text = b"// in R\"( a comment\nR\"(\na\n)\"\n, R\"(b)\"\n";
        assert_eq!(unwrapped(text, &marks).unwrap(), b"\n\na\n\nb");
        assert_eq!(unwrapped(b"plain", &marks).unwrap(), b"plain");
        assert_eq!(unwrapped(b"R\"( open", &marks), None);
    }
}
