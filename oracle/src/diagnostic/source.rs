//! Sets a message beside the source: the offending line, the macros in it, and the rule where only
//! the source can tell it.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use bstr::ByteSlice;
use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize};
use warpsmith_gen::Language;
use warpsmith_gen::case::options;

use super::rules::{MISSING_SEMICOLON, MISSING_TYPE, SYNTAX, UNBALANCED, VERSION};
use super::{Diagnostic, advice, pattern};
use crate::brackets::Brackets;
use crate::case_file::{MAX_SOURCE_BYTES, read_within};

const MAX_MACROS: usize = 6;
/// Generated kernels may be all on one line.
const MAX_SHOWN_BYTES: usize = 240;

/// One of the lab's own few texts. Under this name serde does not try to borrow it from its input.
pub(crate) type Text = &'static str;

/// Such a text again, after it was stored.
pub(crate) fn interned(text: String) -> Text {
    static KNOWN: Mutex<BTreeSet<Text>> = Mutex::new(BTreeSet::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let text = known.get(text.as_str()).copied().unwrap_or_else(|| text.leak());
    known.insert(text);
    text
}

fn stored_fix<'de, D: Deserializer<'de>>(stored: D) -> Result<Option<Text>, D::Error> {
    Ok(Option::<String>::deserialize(stored)?.map(interned))
}

/// A diagnostic with all that helps to act on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explained {
    #[serde(flatten)]
    pub diagnostic: Diagnostic,
    #[serde(deserialize_with = "stored_fix")]
    pub fix: Option<Text>,
    /// The user's file that `line` counts in, where it is known.
    pub path: Option<String>,
    pub source_line: Option<String>,
    /// The macros that the line uses, and those that they use.
    pub macros: Vec<Macro>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Macro {
    pub name: String,
    /// The `#define` line, or the `-D` option.
    pub definition: String,
    /// Absent for an option.
    pub line: Option<u32>,
}

/// A kernel, its options and the headers that messages point into.
pub struct Sources {
    kernel: File,
    headers: HashMap<String, Option<File>>,
    /// Each folder of headers, under the name that the compiler was given for it.
    folders: Vec<(PathBuf, PathBuf)>,
    from_options: HashMap<String, Macro>,
}

struct File {
    path: String,
    text: Vec<u8>,
    line_starts: Vec<usize>,
    macros: HashMap<String, Vec<Macro>>,
    balanced: bool,
}

impl From<Diagnostic> for Explained {
    fn from(diagnostic: Diagnostic) -> Explained {
        let fix = advice::fix(&diagnostic, "");
        Explained { diagnostic, fix, path: None, source_line: None, macros: Vec::new() }
    }
}

impl Sources {
    pub fn new(path: &Path, source: &[u8], options: &str) -> Sources {
        let beside = path.parent().unwrap_or(Path::new(""));
        let words = options::split(options).unwrap_or_default();
        let from_options = options::values(&words, "-D").map(|value| {
            let name = value.split(['=', '(']).next().unwrap_or_default().to_owned();
            (
                name.clone(),
                Macro { name, definition: format!("-D {}", value.replace("/**/", " ")), line: None },
            )
        });
        Sources {
            kernel: File::new(path, source.into()),
            headers: HashMap::new(),
            folders: vec![(beside.into(), beside.into())],
            from_options: from_options.collect(),
        }
    }

    /// Adds a folder of headers, which the compiler knew as `alias`.
    pub(crate) fn add_folder(&mut self, alias: &Path, folder: &Path) {
        self.folders.push((alias.into(), folder.into()));
    }

    pub fn explain(&mut self, mut diagnostic: Diagnostic) -> Explained {
        let header = diagnostic.file.as_deref().filter(|name| self.names_header(name));
        if let Some(name) = header.filter(|name| !self.headers.contains_key(*name)) {
            self.headers.insert(name.into(), self.read_header(name));
        }
        let file = header.map_or(Some(&self.kernel), |name| self.headers[name].as_ref());
        let Some(file) = file else { return diagnostic.into() };
        let source_line = file.excerpt(&diagnostic);
        if let Some(rule) = file.better_rule(&diagnostic, source_line.as_deref().unwrap_or_default()) {
            diagnostic.rule = Some(rule.into());
        }
        let macros = source_line.as_deref().map(|line| self.macros_in(line, file, &diagnostic));
        Explained {
            path: Some(file.path.clone()),
            fix: advice::fix(&diagnostic, source_line.as_deref().unwrap_or_default()),
            source_line,
            macros: macros.unwrap_or_default(),
            diagnostic,
        }
    }

    /// Compilers give the kernel a name of their own: `input.cl`, `<program source>`, `0`.
    fn names_header(&self, name: &str) -> bool {
        let path = Path::new(name);
        let ends_in_letters = path
            .extension()
            .is_some_and(|ending| ending.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic));
        let is_kernel = Language::of_path(path).is_some() || base_name(name) == base_name(&self.kernel.path);
        ["<command line>", "<built-in>"].contains(&name)
            || self.folders[1..].iter().any(|(alias, _)| path.starts_with(alias))
            || (ends_in_letters && !is_kernel)
    }

    fn read_header(&self, name: &str) -> Option<File> {
        let by_alias = self.folders[1..]
            .iter()
            .filter_map(|(alias, folder)| Some(folder.join(Path::new(name).strip_prefix(alias).ok()?)));
        // A log from elsewhere has that machine's folders.
        let by_name = self.folders.iter().map(|(_, folder)| folder.join(base_name(name)));
        by_alias
            .chain(by_name)
            .find_map(|path| Some(File::new(&path, read_within(&path, MAX_SOURCE_BYTES).ok()?)))
    }

    fn macros_in(&self, line: &str, file: &File, diagnostic: &Diagnostic) -> Vec<Macro> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\b[A-Za-z_]\w*"));
        let names = |text: &str| {
            let code = text.split("//").next().unwrap_or_default();
            NAME.find_iter(code).map(|name| name.as_str().to_owned()).collect::<Vec<_>>()
        };
        let mut pending = VecDeque::from(names(line));
        let mut macros: Vec<Macro> = Vec::new();
        while let Some(name) = pending.pop_front().filter(|_| macros.len() < MAX_MACROS) {
            if macros.iter().all(|shown| shown.name != name) {
                for found in self
                    .from_options
                    .get(&name)
                    .map_or_else(|| file.definitions(&name, diagnostic), |found| vec![found])
                {
                    pending.extend(names(&found.definition));
                    macros.push(found.clone());
                }
            }
        }
        macros
    }
}

/// Compilers take a carriage return alone for the end of a line too.
fn ends_line(text: &[u8], at: usize) -> bool {
    text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'))
}

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl File {
    fn new(path: &Path, text: Vec<u8>) -> File {
        static DEFINE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            let define = r"(?mR-u)^(?:\xef\xbb\xbf)?[ \t]*(#[ \t]*define[ \t]+(\w+)(?:\\\r?\n|[^\r\n])*)";
            regex::bytes::Regex::new(define).expect("the pattern is valid")
        });
        let line_starts: Vec<usize> =
            [0].into_iter().chain((1..=text.len()).filter(|&at| ends_line(&text, at - 1))).collect();
        let mut macros = HashMap::<String, Vec<Macro>>::new();
        for found in DEFINE.captures_iter(&text) {
            let line = line_starts.partition_point(|&start| start <= found.get_match().start());
            let name = found[2].to_str_lossy().into_owned();
            let definition = clip(&found[1], 0)
                .split_whitespace()
                .filter(|&word| word != "\\")
                .collect::<Vec<_>>()
                .join(" ");
            macros.entry(name.clone()).or_default().push(Macro { name, definition, line: Some(line as u32) });
        }
        let balanced = Brackets::of(&text).balanced;
        File { path: path.display().to_string(), text, line_starts, macros, balanced }
    }

    fn excerpt(&self, diagnostic: &Diagnostic) -> Option<String> {
        let line = diagnostic.line? as usize;
        let start = *self.line_starts.get(line.checked_sub(1)?).filter(|&&start| start < self.text.len())?;
        let end = self.line_starts.get(line).copied().unwrap_or(self.text.len());
        let text = clip(&self.text[start..end], diagnostic.column.unwrap_or(0) as usize);
        Some(text.trim_start_matches('\u{feff}').trim_end().into())
    }

    /// The definition that the compiler's notes point at; or else the last two above the line, since
    /// which arm of an `#if` was taken is not known here.
    fn definitions(&self, name: &str, diagnostic: &Diagnostic) -> Vec<&Macro> {
        let all = self.macros.get(name).map(Vec::as_slice).unwrap_or_default();
        let above = &all[..all.partition_point(|found| found.line < diagnostic.line)];
        let noted = diagnostic
            .notes
            .iter()
            .find_map(|note| above.binary_search_by_key(&note.line, |found| found.line).ok());
        noted.map_or_else(|| above[above.len().saturating_sub(2)..].iter().collect(), |at| vec![&above[at]])
    }

    /// A parser says where it stopped, and not why.
    fn better_rule(&self, diagnostic: &Diagnostic, line: &str) -> Option<&'static str> {
        static UNTYPED: LazyLock<Regex> = LazyLock::new(|| {
            let qualified = r"\b(?:const|in|out|inout|shared|highp|mediump|lowp)\s+\w+\s*[,)=;\[]";
            let function = r"^\s*\w+\s*\([\w\s,]*\)\s*\{";
            let parameter = r"^\s*\w+\s+\w+\s*\((?:[^()]*,)?\s*\w+\s*[,)]";
            pattern(&format!("(?-u:{qualified})|{function}|{parameter}"))
        });
        static KEYWORD: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^\s*(?:if|else|while|switch|return)(?-u:\b)|\(void\)"));
        if advice::is_varying_broadcast(diagnostic, line) {
            return Some(VERSION);
        }
        let rule = diagnostic.rule.as_deref()?;
        if !self.balanced && [SYNTAX, MISSING_SEMICOLON].contains(&rule) {
            return Some(UNBALANCED);
        }
        let at_name = diagnostic.message.contains("unexpected IDENTIFIER")
            || diagnostic.message.contains("found Identifier");
        (rule == SYNTAX && at_name && UNTYPED.is_match(line) && !KEYWORD.is_match(line))
            .then_some(MISSING_TYPE)
    }
}

/// As much of a line as is worth showing, around a column.
fn clip(line: &[u8], column: usize) -> String {
    let start = column.saturating_sub(MAX_SHOWN_BYTES / 2).min(line.len().saturating_sub(MAX_SHOWN_BYTES));
    let end = line.len().min(start + MAX_SHOWN_BYTES);
    let cut = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", cut(start > 0), line[start..end].to_str_lossy(), cut(end < line.len()))
}
