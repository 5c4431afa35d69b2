//! Writes a kernel's headers into it, since the machine that builds it has none of them. Conditions
//! and macros are left for that machine's compiler, and `#line` keeps its messages true.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::Regex;
use warpsmith_gen::case::options;
use warpsmith_gen::syntax::Tree;
use warpsmith_gen::{Case, Language};
use warpsmith_oracle::case_file;

use crate::Error;
use crate::text::c_string;

const MOST_BYTES: usize = 16 << 20;
const DEEPEST: usize = 200;

static FOLDER_OPTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|\s)-I\s*("[^"]*"|'[^']*'|\S+)"#).expect("a valid pattern"));

/// A kernel that includes nothing stays as it is, byte for byte.
pub fn written_in(case: &Case, name: &str) -> Result<Case, Error> {
    let words = options::split(&case.launch.options).unwrap_or_default();
    let folders = options::values(&words, "-I").map(PathBuf::from).collect();
    let mut writer = Writer { folders, open: Vec::new(), seen: Vec::new(), text: Vec::new() };
    writer.write(&case.source, name)?;
    let mut case = Case { source: writer.text.into(), ..case.clone() };
    case.launch.options = FOLDER_OPTION.replace_all(&case.launch.options, "").trim().into();
    Ok(case)
}

struct Writer {
    folders: Vec<PathBuf>,
    /// The headers being written, outermost first, and all that ever were.
    open: Vec<PathBuf>,
    seen: Vec<PathBuf>,
    text: Vec<u8>,
}

impl Writer {
    fn write(&mut self, source: &[u8], name: &str) -> Result<(), Error> {
        let tree = Tree::parse(source, Language::OpenCl, "");
        let (mut copied, mut line, mut shifted) = (0, 1, false);
        for directive in tree.directives() {
            let (before, whole) = (&source[copied..directive.span.start], &source[directive.span.clone()]);
            line += before.find_iter("\n").count() + whole.find_iter("\n").count();
            self.text.extend(before);
            copied = directive.span.end;
            match (directive.name(), self.find(whole)) {
                ("include", Some((header, path))) => {
                    self.include(&header, path)?;
                    shifted = true;
                }
                ("pragma", _) if !self.open.is_empty() && is_once(whole) => continue,
                // A `#line` in a group that is skipped has no effect, while the header's lines do.
                ("else" | "elif" | "endif", _) if shifted => self.text.extend(whole),
                _ => {
                    self.text.extend(whole);
                    continue;
                }
            }
            self.text.extend(format!("\n#line {} {}", line + 1, c_string(name)).bytes());
        }
        self.text.extend(&source[copied..]);
        Ok(())
    }

    /// The name in an `#include`, and the file that it means. One that is not here is left in place.
    fn find(&self, directive: &[u8]) -> Option<(String, PathBuf)> {
        let header = directive.split(|byte| b"\"<>".contains(byte)).nth(1)?.to_str().ok()?;
        let beside = self.open.last().and_then(|path| path.parent()).filter(|_| directive.contains(&b'"'));
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let path = folders.map(|folder| folder.join(header)).find(|path| path.is_file())?;
        Some((header.into(), fs::canonicalize(path).ok()?))
    }

    fn include(&mut self, name: &str, path: PathBuf) -> Result<(), Error> {
        // A header that includes itself has a guard that makes that a no-op.
        if self.open.contains(&path) {
            return Ok(());
        }
        if self.text.len() > MOST_BYTES || self.open.len() >= DEEPEST {
            return Err(Error::TooManyHeaders(path));
        }
        let source = read(&path)?;
        let number = self.seen.iter().position(|seen| *seen == path).unwrap_or_else(|| {
            self.seen.push(path.clone());
            self.seen.len() - 1
        });
        let guard = source.lines().any(is_once).then(|| format!("WARPSMITH_ONCE_{number}"));
        let opening = guard.iter().map(|guard| format!("#ifndef {guard}\n#define {guard}\n")).join("");
        self.text.extend(format!("{opening}#line 1 {}\n", c_string(name)).bytes());
        self.open.push(path);
        self.write(source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source), name)?;
        self.open.pop();
        self.text.extend(guard.map_or("", |_| "\n#endif").bytes());
        Ok(())
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    case_file::read_within(path, MOST_BYTES).map_err(|error| Error::Read(path.into(), error))
}

fn is_once(line: &[u8]) -> bool {
    line.trim().strip_prefix(b"#").is_some_and(|rest| rest.fields().take(2).eq([&b"pragma"[..], b"once"]))
}
