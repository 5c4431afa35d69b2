//! Writes a kernel's headers into it, since the machine that builds it has none of them. Conditions
//! and macros are left for that machine's compiler, and `#line` keeps its messages true.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::Regex;
use warpsmith_gen::case::options;
use warpsmith_gen::syntax::{Directive, Tree};
use warpsmith_gen::{Case, Language};
use warpsmith_oracle::case_file;

use super::guard;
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
    let defined = options::values(&words, "-D").map(|it| it.split('=').next().unwrap_or_default().into());
    let mut writer = Writer { folders, unreliable: defined.collect(), ..Writer::default() };
    writer.write(&case.source, name)?;
    let mut case = Case { source: writer.text.into(), ..case.clone() };
    case.launch.options = FOLDER_OPTION.replace_all(&case.launch.options, "").trim().into();
    Ok(case)
}

#[derive(Default)]
struct Writer {
    folders: Vec<PathBuf>,
    /// The headers being written, outermost first, and all that ever were.
    open: Vec<PathBuf>,
    seen: Vec<PathBuf>,
    text: Vec<u8>,
    /// The conditional groups that are open, outermost first, each under a number of its own. A reliable
    /// guard is no condition: when it skips a header, the header has been read before.
    groups: Vec<u32>,
    groups_opened: u32,
    guarded: BTreeMap<PathBuf, Guarded>,
    /// Macros that something other than one header's guard defines or undefines.
    unreliable: BTreeSet<Vec<u8>>,
}

/// A header that has no effect the second time.
#[derive(Default)]
struct Guarded {
    /// None for `#pragma once`.
    name: Option<Vec<u8>>,
    /// The innermost group around each copy of it. While that group is open, another copy is needless.
    within: Vec<Option<u32>>,
}

impl Writer {
    fn write(&mut self, source: &[u8], name: &str) -> Result<(), Error> {
        let tree = Tree::parse(source, Language::OpenCl, "");
        let (mut copied, mut line, mut shifted) = (0, 1, false);
        let directives = tree.directives();
        let is_guarded = self.note_guard(source, directives);
        for (at, directive) in directives.iter().enumerate() {
            if !is_guarded || (2..directives.len() - 1).contains(&at) {
                self.follow(directive);
            }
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

    /// Records that the header being written is guarded, if it is. Says whether a reliable macro does that.
    fn note_guard(&mut self, source: &[u8], directives: &[Directive]) -> bool {
        let Some(path) = self.open.last() else { return false };
        let is_shared = |name: &Vec<u8>| {
            self.guarded.iter().any(|(other, guarded)| other != path && guarded.name.as_ref() == Some(name))
        };
        let name =
            guard::of(source, directives).filter(|name| !self.unreliable.contains(name) && !is_shared(name));
        let is_guarded = name.is_some();
        if is_guarded || source.lines().any(is_once) {
            let guarded = self.guarded.entry(path.clone()).or_default();
            guarded.name = name;
            guarded.within.push(self.groups.last().copied());
        }
        is_guarded
    }

    fn follow(&mut self, directive: &Directive) {
        if guard::is_alternative(directive) || directive.name() == "endif" {
            self.groups.pop();
        }
        if guard::is_alternative(directive) || guard::opens_group(directive) {
            self.groups_opened += 1;
            self.groups.push(self.groups_opened);
        }
        if matches!(directive.name(), "define" | "undef") {
            self.unreliable.insert(guard::subject(directive).into());
        }
    }

    /// Whether the header has been read by now, however the conditions turn out on the other machine.
    fn has_been_read(&self, path: &Path) -> bool {
        self.guarded.get(path).is_some_and(|Guarded { name, within }| {
            name.as_ref().is_none_or(|name| !self.unreliable.contains(name))
                && within.iter().any(|group| group.is_none_or(|group| self.groups.contains(&group)))
        })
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
        if self.open.contains(&path) || self.has_been_read(&path) {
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

#[cfg(test)]
mod tests {
    use warpsmith_gen::Launch;
    use warpsmith_gen::case::Origin;

    use super::*;

    fn bundled(headers: &[(String, String)], source: &str) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        headers.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let launch = Launch { options: format!("-I {}", folder.path().display()), ..Launch::default() };
        let case = Case { language: Language::OpenCl, source: source.into(), launch, origin: Origin::User };
        written_in(&case, "k.cl").unwrap().source.to_vec()
    }

    #[test]
    fn guarded_headers_that_include_each_other_are_written_once() {
        let header = |number: usize| {
            let earlier = (0..number).map(|it| format!("#include \"{it}.h\"\n")).join("");
            let body = format!("{earlier}int f{number}(void);\n");
            let text = match number % 3 {
                0 => format!("// A header.\n#ifndef H{number}\n#define H{number}\n{body}#endif // H\n"),
                1 => format!(
                    "#if !defined(H{number})\n#define H{number} 1\n{body}#if A\n#else\n#endif\n#endif"
                ),
                _ => format!("#pragma once\n{body}"),
            };
            (format!("{number}.h"), text)
        };
        let text = bundled(&(0..18).map(header).collect_vec(), "#include \"17.h\"\n");
        assert!(text.len() < 8 << 10 && (0..18).all(|it| text.find_iter(&format!("f{it}(")).count() == 1));
    }

    #[test]
    fn a_header_is_written_again_wherever_it_may_be_read_again() {
        let (guarded, include) = ("#ifndef H\n#define H\nbody\n#endif\n", "#include \"h.h\"\n");
        for (header, source, copies) in [
            (guarded, "@#if A\n@#endif\n@", 1),
            (guarded, "#if A\n@@#else\n@#endif\n@@", 3),
            (guarded, "@#undef H\n@", 2),
            ("#ifndef H\n#define H\n#else\nbody\n#endif\n", "@@", 2),
            ("#ifndef H\n#define H\n#endif\nbody\n", "@@", 2),
            ("#ifndef H\n#define H\n#endif\n#if A\nbody\n#endif\n", "@@", 2),
            ("#ifndef H\n#define OTHER\nbody\n#endif\n", "@@", 2),
        ] {
            let text = bundled(&[("h.h".into(), header.into())], &source.replace('@', include));
            assert_eq!(text.find_iter("body").count(), copies, "{header}{source}");
        }
    }
}
