//! `targets.toml`, which declares targets that cannot be found: a vendor's own builds, and
//! offline compilers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use warpsmith_gen::Feature;

use super::{Candidate, glsl, opencl, places};
use crate::target::offline::Compiler;
use crate::target::{Kind, Spec};
use crate::{Api, Error};

const NAME: &str = "targets.toml";
const VERSION: u32 = 1;

pub struct Declared {
    /// Whether the machine's other targets are wanted too.
    pub discover: bool,
    pub candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<u32>,
    discover: Option<bool>,
    #[serde(default)]
    target: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    api: Option<Api>,
    icd: Option<PathBuf>,
    command: Option<Vec<String>>,
    #[serde(default)]
    fault: bool,
    features: Option<BTreeSet<Feature>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

pub fn read(given: Option<&Path>) -> Result<Declared, Error> {
    let folders = [Some(PathBuf::new()), places::own_folder("XDG_CONFIG_HOME", ".config")];
    let usual = folders.into_iter().flatten().map(|folder| folder.join(NAME)).find(|path| path.exists());
    let Some(path) = given.map(PathBuf::from).or(usual) else {
        return Ok(Declared { discover: true, candidates: Vec::new() });
    };
    let text = fs::read_to_string(&path).map_err(Error::file(&path))?;
    let absolute = std::path::absolute(&path).map_err(Error::file(&path))?;
    parse(&text, absolute.parent().unwrap_or(&absolute))
        .map_err(|problem| Error::TargetsFile { path, problem })
}

fn parse(text: &str, folder: &Path) -> Result<Declared, String> {
    let file: File = toml::from_str(text).map_err(|error| {
        let line = text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|&byte| byte == b'\n')
            .count();
        format!("line {}: {}", line + 1, error.message().lines().join("; "))
    })?;
    if let Some(version) = file.version.filter(|&version| version != VERSION) {
        return Err(format!("`version` is {version}, and this release reads {VERSION}"));
    }
    if let Some(name) = file.target.iter().map(|entry| &entry.name).duplicates().next() {
        return Err(format!("two targets are named `{name}`"));
    }
    let candidates = file.target.into_iter().map(|entry| {
        let mut spec = entry.spec(folder).map_err(|problem| format!("target `{}`: {problem}", entry.name))?;
        spec.env.extend(entry.env);
        Ok(Candidate { origin: entry.name.clone(), spec, name: Some(entry.name) })
    });
    Ok(Declared {
        discover: file.discover.unwrap_or(true),
        candidates: candidates.collect::<Result<_, String>>()?,
    })
}

impl Entry {
    fn spec(&self, folder: &Path) -> Result<Spec, String> {
        if self.name.is_empty() || !self.name.chars().all(|c| c.is_ascii_alphanumeric() || "-._+".contains(c))
        {
            return Err("`name` takes letters, digits and `-._+`".into());
        }
        // A bare name is left to the system's search, unless the file is here.
        let locate = |path: &Path| {
            let here = folder.join(path);
            if path.components().count() > 1 || here.is_file() { here } else { path.into() }
        };
        let is_manifest = self.icd.as_ref().is_some_and(|icd| icd.extension() == Some("json".as_ref()));
        let api = self.api.unwrap_or(if is_manifest { Api::Vulkan } else { Api::OpenCl });
        match (api, self.icd.as_deref().map(locate), self.command.as_deref(), self.fault) {
            (Api::OpenCl, Some(icd), None, false) if icd.extension() == Some("icd".as_ref()) => {
                opencl::library_in(&icd).map(opencl::spec).ok_or(format!("{} cannot be read", icd.display()))
            }
            (Api::OpenCl, Some(library), None, false) => Ok(opencl::spec(library.to_string_lossy().into())),
            (Api::Vulkan, Some(manifest), None, false) => glsl::declared_icd(&manifest),
            (Api::Glsl, None, Some([program, args @ ..]), false) => {
                glsl::declared_front_end(&locate(program.as_ref()), args)
            }
            (Api::OpenCl, None, Some([program, args @ ..]), false) => {
                if !args.iter().any(|arg| arg.contains("{source}")) {
                    return Err("`command` needs `{source}` among its arguments".into());
                }
                let (program, features) = (locate(program.as_ref()), self.features.clone());
                Ok(Spec::new(Kind::Offline(Compiler::Declared { program, args: args.into(), features })))
            }
            (Api::OpenCl, None, None, true) => Ok(Spec::new(Kind::Fault)),
            _ => Err("it needs either `icd` (OpenCL or Vulkan) or `command` (OpenCL or GLSL)".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(text: &str) -> String {
        parse(text, Path::new("/")).err().expect("the file should be refused")
    }

    #[test]
    fn mistakes_are_named_in_one_line() {
        assert!(
            complaint("[[target]]\nname = 'a'\nlibary = 'x'").starts_with("line 3: unknown field `libary`")
        );
        assert!(
            complaint("[[target]]\nname = 'a'\ncommand = 'cc {source}'").starts_with("line 3: invalid type")
        );
        assert!(complaint("[[target]]\nname = 'a'\ncommand = ['cc']").contains("`{source}`"));
        assert!(complaint("[[target]]\nname = 'a'\ncommand = []").contains("either `icd`"));
        assert!(complaint("[[target]]\nname = '../a'\nicd = 'x.so'").contains("`name`"));
        assert!(
            complaint("target = [{name = 'a', icd = 'x'}, {name = 'a', icd = 'y'}]").contains("two targets")
        );
        assert!(complaint("version = 2").contains("`version` is 2"));
    }
}
