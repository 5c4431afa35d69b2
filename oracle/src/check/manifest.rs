//! `warpsmith.toml`, which describes a project. docs/projects.md lists its keys.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use itertools::{Itertools, iproduct};
use serde::Deserialize;
use toml::{Spanned, Value};
use warpsmith_gen::Language;
use warpsmith_gen::case::options;

use super::kernel::include_options;
use super::{Define, Program, combinations};
use crate::{Error, case_file};

const MAX_BYTES: usize = 1 << 20;
const MAX_BUILDS: usize = 1 << 16;

/// Its paths are from the working folder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Manifest {
    pub programs: Vec<Program>,
    pub targets: Vec<String>,
    pub baseline: Option<PathBuf>,
    pub cache: Option<PathBuf>,
}

type Word = Spanned<String>;
type Defines = BTreeMap<String, Spanned<Value>>;

/// The top level, or one of its `[[kernels]]`, which add to it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    targets: Vec<Word>,
    baseline: Option<Word>,
    cache: Option<Word>,
    kernels: Vec<Spanned<Table>>,
    files: Vec<Word>,
    exclude: Vec<Word>,
    join: Vec<Word>,
    name: Option<Word>,
    prelude: Vec<Word>,
    strip: Option<Spanned<[String; 2]>>,
    lang: Option<Word>,
    options: Option<Word>,
    include: Vec<Word>,
    defines: Defines,
    sets: Vec<Defines>,
    launches: Option<Word>,
}

/// The byte at which it stands, its key, and what is wrong and what to do.
struct Mistake(usize, String, String);

fn mistake<T>(at: &Spanned<T>, key: &str, problem: impl Into<String>) -> Mistake {
    Mistake(at.span().start, key.into(), problem.into())
}

impl Manifest {
    pub const FILE_NAME: &str = "warpsmith.toml";

    pub fn read(path: &Path) -> Result<Manifest, Error> {
        let bytes = case_file::read_within(path, MAX_BYTES).map_err(Error::file(path))?;
        let text =
            String::from_utf8(bytes).map_err(|_| Error::file(path)(io::Error::other("save it as UTF-8")))?;
        Manifest::parse(&text, path.parent().unwrap_or(Path::new(""))).map_err(|Mistake(at, key, problem)| {
            let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            let key = if key.is_empty() { key } else { format!("`{key}`: ") };
            Error::file(path)(io::Error::other(format!("line {line}: {key}{problem}")))
        })
    }

    fn parse(text: &str, folder: &Path) -> Result<Manifest, Mistake> {
        let of_toml = |error: &toml::de::Error, key: String| {
            Mistake(error.span().map_or(0, |span| span.start), key, error.message().lines().join("; "))
        };
        let parser = toml::Deserializer::parse(text).map_err(|error| of_toml(&error, String::new()))?;
        let top: Table = serde_path_to_error::deserialize(parser).map_err(|error| {
            let path = error.path().to_string();
            of_toml(error.inner(), path.split('.').filter(|part| !part.starts_with('$')).join("."))
        })?;
        let (mut programs, mut seen) = (Vec::new(), HashSet::new());
        let (nothing, has_own) = (Table::default(), !top.files.is_empty() || !top.join.is_empty());
        let own = (has_own || top.kernels.is_empty()).then_some((0, &nothing, &top));
        for (at, outer, table) in
            own.into_iter().chain(top.kernels.iter().map(|it| (it.span().start, &top, it.get_ref())))
        {
            for program in (Group { folder, at, tables: [outer, table] }).programs()? {
                if !program.builds.iter().all(|build| seen.insert((program.path.clone(), build.clone()))) {
                    let problem = format!(
                        "{} is listed twice with the same defines; `exclude` it from one table, or give one a `name`",
                        program.path.display()
                    );
                    return Err(Mistake(at, "kernels".into(), problem));
                }
                if seen.len() > MAX_BUILDS {
                    return Err(Mistake(
                        at,
                        "kernels".into(),
                        format!("over {MAX_BUILDS} builds; list fewer defines"),
                    ));
                }
                programs.push(program);
            }
        }
        for table in top.kernels.iter().map(Spanned::get_ref) {
            let misplaced = [
                ("targets", table.targets.first()),
                ("baseline", table.baseline.as_ref()),
                ("cache", table.cache.as_ref()),
            ];
            if let Some((key, Some(word))) = misplaced.into_iter().find(|(_, word)| word.is_some()) {
                return Err(mistake(
                    word,
                    key,
                    "it is for the whole project; move it above the first [[kernels]]",
                ));
            }
            if let Some(inner) = table.kernels.first() {
                return Err(mistake(inner, "kernels", "these tables do not nest; write another [[kernels]]"));
            }
        }
        let path = |word: Option<Word>| word.map(|word| folder.join(word.get_ref()));
        let targets = top.targets.into_iter().map(Spanned::into_inner).collect();
        Ok(Manifest { programs, targets, baseline: path(top.baseline), cache: path(top.cache) })
    }
}

struct Group<'a> {
    folder: &'a Path,
    at: usize,
    /// The top level, and then its own.
    tables: [&'a Table; 2],
}

impl<'a> Group<'a> {
    fn programs(&self) -> Result<Vec<Program>, Mistake> {
        let own = self.tables[1];
        let sources = match (&own.files[..], &own.join[..]) {
            ([_, ..], []) => self.files()?.into_iter().map(|file| vec![file]).collect(),
            ([], [_, ..]) => vec![self.existing(&own.join, "join")?],
            _ => {
                let problem = "give either `files`, to build each alone, or `join`, to build them as one";
                return Err(Mistake(self.at, "files".into(), problem.into()));
            }
        };
        if let Some(name) = own.name.as_ref().filter(|_| sources.len() > 1) {
            return Err(mistake(
                name,
                "name",
                "it names one program, and `files` matches several; take it out",
            ));
        }
        let shared = self.shared()?;
        let program = |files: Vec<PathBuf>| {
            let last = &files[files.len() - 1];
            if shared.language.is_none() && case_file::language_of(last).is_err() {
                let problem = format!("the name {} tells no language; set it to {}", last.display(), keys());
                return Err(Mistake(self.at, "lang".into(), problem));
            }
            let path = own.name.as_ref().map_or(last.clone(), |name| self.folder.join(name.get_ref()));
            let launches = self.last(|it| &it.launches).map_or(path.clone(), |launches| {
                let within = path.strip_prefix(self.folder).unwrap_or(&path).components();
                let within: PathBuf = within.filter(|part| matches!(part, Component::Normal(_))).collect();
                self.folder.join(launches.get_ref()).join(within)
            });
            Ok(Program { path, launches, files: [shared.files.clone(), files].concat(), ..shared.clone() })
        };
        sources.into_iter().map(program).collect()
    }

    /// What all of its programs have in common, with the preludes for files.
    fn shared(&self) -> Result<Program, Mistake> {
        let mut program =
            Program { files: Vec::new(), builds: self.builds()?, ..Program::of_file(self.folder) };
        for table in self.tables {
            program.files.extend(self.existing(&table.prelude, "prelude")?);
            for word in &table.include {
                let folder = Some(self.folder.join(word.get_ref())).filter(|folder| folder.is_dir());
                program.include.push(folder.ok_or_else(|| self.absent(word, "include", "folder"))?);
            }
            if let Some(word) = &table.options {
                options::split(word.get_ref())
                    .map_err(|error| mistake(word, "options", error.to_string()))?;
                program.include.extend(include_options(word.get_ref()).iter().map(|it| self.folder.join(it)));
                program.options = format!("{} {}", program.options, word.get_ref()).trim_start().into();
            }
        }
        if let Some(word) = self.last(|it| &it.lang) {
            let language = Language::of_key(word.get_ref());
            program.language =
                Some(language.ok_or_else(|| mistake(word, "lang", format!("set it to {}", keys())))?);
        }
        if let Some(marks) = self.last(|it| &it.strip) {
            if marks.get_ref().iter().any(String::is_empty) {
                return Err(mistake(marks, "strip", "give the text before the code and the text after it"));
            }
            program.strip = Some(marks.get_ref().clone());
        }
        Ok(program)
    }

    fn last<T>(&self, key: impl Fn(&'a Table) -> &'a Option<T>) -> Option<&'a T> {
        key(self.tables[1]).as_ref().or(key(self.tables[0]).as_ref())
    }

    fn absent(&self, word: &Word, key: &str, what: &str) -> Mistake {
        mistake(
            word,
            key,
            format!("there is no {what} {}; paths start at this file's folder", word.get_ref()),
        )
    }

    fn existing(&self, words: &[Word], key: &str) -> Result<Vec<PathBuf>, Mistake> {
        let path = |word: &Word| Some(self.folder.join(word.get_ref())).filter(|path| path.is_file());
        words.iter().map(|word| path(word).ok_or_else(|| self.absent(word, key, "file"))).collect()
    }

    fn matching(&self, word: &Word, key: &str) -> Result<Vec<PathBuf>, Mistake> {
        let pattern = Path::new(&Pattern::escape(&self.folder.to_string_lossy())).join(word.get_ref());
        let how = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let found = glob::glob_with(&pattern.to_string_lossy(), how)
            .map_err(|error| mistake(word, key, error.msg))?;
        found
            .filter_ok(|path| path.is_file())
            .try_collect()
            .map_err(|error| mistake(word, key, error.to_string()))
    }

    /// A prelude is no program by itself, even where a pattern matches it.
    fn files(&self) -> Result<Vec<PathBuf>, Mistake> {
        let mut left_out = HashSet::new();
        for table in self.tables {
            left_out.extend(self.existing(&table.prelude, "prelude")?);
            for word in &table.exclude {
                left_out.extend(self.matching(word, "exclude")?);
            }
        }
        let mut files = Vec::new();
        for word in &self.tables[1].files {
            let found = self.matching(word, "files")?;
            if found.is_empty() {
                return Err(self.absent(word, "files", "file like"));
            }
            files.extend(found.into_iter().filter(|path| !left_out.contains(path)));
        }
        Ok(files.into_iter().unique().collect())
    }

    /// Each set, with each choice from the matrix. The inner of two values for one macro is taken.
    fn builds(&self) -> Result<Vec<Vec<String>>, Mistake> {
        let none = [Defines::new()];
        let [outer, own] =
            self.tables.map(|table| if table.sets.is_empty() { &none[..] } else { &table.sets });
        let mut builds = Vec::new();
        for (outer, own) in iproduct!(outer, own) {
            let all: BTreeMap<_, _> = [&self.tables[0].defines, outer, &self.tables[1].defines, own]
                .into_iter()
                .flatten()
                .collect();
            let defines: Vec<Define> =
                all.into_iter().map(|(name, value)| define(name, value)).try_collect()?;
            let too_many =
                |_| Mistake(self.at, "defines".into(), "too many combinations; list fewer values".into());
            builds.extend(combinations(&defines).map_err(too_many)?);
            if builds.len() > MAX_BUILDS {
                return Err(too_many(String::new()));
            }
        }
        Ok(builds.into_iter().unique().collect())
    }
}

fn define(name: &str, value: &Spanned<Value>) -> Result<Define, Mistake> {
    let wrong = |problem: String| mistake(value, name, problem);
    let choice = |value: &Value| match value {
        Value::Boolean(is_defined) => Ok(is_defined.then(|| name.to_owned())),
        Value::String(text) => Ok(Some(format!("{name}={text}"))),
        Value::Integer(number) => Ok(Some(format!("{name}={number}"))),
        _ => Err(wrong(
            "write a string such as \"1.5f\", a whole number, true, false, or a list of those".into(),
        )),
    };
    let values = value.get_ref().as_array().filter(|values| !values.is_empty());
    let choices = values
        .map_or(std::slice::from_ref(value.get_ref()), Vec::as_slice)
        .iter()
        .map(choice)
        .try_collect()?;
    Define::of_choices(name, choices).map_err(wrong)
}

fn keys() -> String {
    Language::ALL.iter().map(|language| format!("\"{}\"", language.facts().key)).join(" or ")
}
