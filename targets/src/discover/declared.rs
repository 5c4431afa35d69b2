//! `targets.toml`, which declares targets that cannot be found: a vendor's own builds, and
//! any command that is to be a step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use serde::Deserialize;
use warpsmith_gen::Feature;

use crate::kind::{Candidate, Spec};
use crate::kinds::command::{self, Template};
use crate::kinds::front_end::Which;
use crate::kinds::{fault, oclgrind, opencl, vulkan};
use crate::places::{self, Places};
use crate::switch::{self, COUNT, Switch};
use crate::{Api, Error, Form, file};

const NAME: &str = "targets.toml";
const VERSION: u32 = 1;
const MOST_BYTES: usize = 1 << 20;

pub struct Declared {
    /// Whether the machine's other targets are wanted too.
    pub discover: bool,
    /// The folders of `drivers install` that are not looked in.
    pub skip: Vec<String>,
    pub candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<u32>,
    discover: Option<bool>,
    #[serde(default)]
    skip: Vec<String>,
    #[serde(default)]
    target: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    api: Option<Api>,
    takes: Option<Form>,
    gives: Option<Form>,
    levels: Option<Vec<Vec<String>>>,
    #[serde(default)]
    passes: Vec<String>,
    #[serde(default)]
    switches: Vec<Vec<String>>,
    limit: Option<String>,
    icd: Option<PathBuf>,
    command: Option<Vec<String>>,
    #[serde(default)]
    fault: bool,
    #[serde(default)]
    hardware: bool,
    features: Option<BTreeSet<Feature>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

pub fn read(given: Option<&Path>) -> Result<Declared, Error> {
    let folders = [Some(PathBuf::new()), places::own_folder("XDG_CONFIG_HOME", ".config")];
    let usual = folders.into_iter().flatten().map(|folder| folder.join(NAME)).find(|path| path.exists());
    let Some(path) = given.map(PathBuf::from).or(usual) else {
        return Ok(Declared { discover: true, skip: Vec::new(), candidates: Vec::new() });
    };
    let text = file::read_within(&path, MOST_BYTES).and_then(|bytes| io::read_to_string(&bytes[..]));
    let text = text.map_err(Error::file(&path))?;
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
        Ok(Candidate {
            foreseen: None,
            origin: entry.name.clone(),
            spec,
            name: Some(entry.name),
            is_hardware: entry.hardware,
        })
    });
    Ok(Declared {
        discover: file.discover.unwrap_or(true),
        skip: file.skip,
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
        match (self.api()?, self.icd.as_deref().map(locate), self.command.as_deref(), self.fault) {
            (_, _, None, _) if self.takes.is_some() || self.own_options().next().is_some() => {
                Err("`takes`, `gives`, `levels`, `passes`, `switches` and `limit` go with `command`".into())
            }
            (Api::OpenCl, Some(icd), None, false) => {
                let library = match icd.extension().is_some_and(|extension| extension == "icd") {
                    true => opencl::library_in(&icd).ok_or(format!("{} cannot be read", icd.display()))?,
                    false => icd.to_string_lossy().into(),
                };
                Ok(oclgrind::spec(&library).unwrap_or_else(|| opencl::spec(&library)))
            }
            (Api::Vulkan, Some(manifest), None, false) => {
                let found =
                    fs::canonicalize(&manifest).map_err(|error| format!("{}: {error}", manifest.display()));
                Ok(vulkan::spec(&found?, &Places::find()))
            }
            (api, None, Some([program, args @ ..]), false) => {
                self.command_spec(Template { api, program: locate(program.as_ref()), args: args.into() })
            }
            (Api::OpenCl, None, None, true) => Ok(Spec::new(&fault::KIND, &())),
            _ => Err("it needs either `icd` (OpenCL or Vulkan) or `command`".into()),
        }
    }

    fn api(&self) -> Result<Api, String> {
        let is_manifest = self.icd.as_ref().is_some_and(|icd| icd.extension() == Some("json".as_ref()));
        match (self.api, self.takes, self.gives) {
            (api, None, None) => Ok(api.unwrap_or(if is_manifest { Api::Vulkan } else { Api::OpenCl })),
            (Some(_), ..) => Err("it has `api`, or `takes` and `gives`, but not both".into()),
            (None, None, Some(_)) => Err("`gives` needs `takes`".into()),
            // What a step takes says whose SPIR-V or machine code it gives.
            (None, Some(takes @ (Form::OpenCl | Form::OpenClSpirv)), Some(Form::Spirv)) => {
                Ok(Api::new(takes, Some(Form::OpenClSpirv)))
            }
            (None, Some(takes @ (Form::Cuda | Form::Ptx)), Some(Form::Binary)) => {
                Ok(Api::new(takes, Some(Form::Cubin)))
            }
            (None, Some(takes), Some(gives)) if gives.is_source() && gives.language() != takes.language() => {
                Err(format!("a launch for {} does not fit {gives}", takes.language()))
            }
            (None, Some(takes), gives) => Ok(Api::new(takes, gives)),
        }
    }

    fn own_options(&self) -> impl Iterator<Item = &String> {
        self.levels.iter().chain([&self.switches]).flatten().flatten().chain(&self.passes).chain(&self.limit)
    }

    fn command_spec(&self, template: Template) -> Result<Spec, String> {
        let has = |placeholder| template.args.iter().any(|arg| arg.contains(placeholder));
        let need = |placeholder, is_needed: bool| match is_needed && !has(placeholder) {
            true => Err(format!("`command` needs `{placeholder}` among its arguments")),
            false => Ok(()),
        };
        if self.api == Some(Api::Glsl) && !has("{source}") && self.own_options().next().is_none() {
            return Ok(Which::Command(template.program, template.args).spec());
        }
        need("{source}", true)?;
        need("{output}", template.api.gives().is_some_and(|form| form != Form::Binary))?;
        let has_arguments = self.own_options().any(|option| switch::as_variable(option).is_none());
        need("{options}", has_arguments && !has("{options:joined}"))?;
        if template.args.iter().any(|arg| arg.contains("{options}") && arg != "{options}") {
            return Err("`{options}` is a whole argument; within one, write `{options:joined}`".into());
        }
        if self.limit.as_ref().is_some_and(|limit| !limit.contains(COUNT)) {
            return Err(format!("`limit` needs `{COUNT}` where the number of passes goes"));
        }
        let mut declared = command::Declared::new(template);
        (declared.features, declared.bisection.limit) = (self.features.clone(), self.limit.clone());
        declared.switches = self.switches.iter().cloned().map(Switch::OneOf).collect();
        if !self.passes.is_empty() {
            declared.levels.push(self.passes.clone());
            declared.switches.push(Switch::ListOf { words: self.passes.clone(), most: self.passes.len() });
        }
        if let Some(levels) = self.levels.clone().filter(|levels| !levels.is_empty()) {
            declared.levels = levels;
        }
        Ok(if declared.template.api == Api::Glsl {
            Which::Declared(declared).spec()
        } else {
            declared.spec()
        })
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
        let step = |rest: &str| complaint(&format!("[[target]]\nname = 'a'\n{rest}"));
        assert!(step("takes = 'spirv'\ngives = 'spirv'\ncommand = ['x', '{source}']").contains("`{output}`"));
        assert!(step("gives = 'spirv'\ncommand = ['x', '{source}']").contains("needs `takes`"));
        assert!(step("takes = 'wgsl'").contains("unknown variant `wgsl`"));
        assert!(step("takes = 'spirv'\nicd = 'x.json'").contains("go with `command`"));
        assert!(step("command = ['x', '{source}']\nlevels = [['-O']]").contains("`{options}`"));
        assert!(step("command = ['x', '{source}', '-f{options}']").contains("`{options:joined}`"));
        assert!(step("command = ['x', '{source}']\npasses = ['-a']").contains("`{options}`"));
        assert!(step("command = ['x', '{source}', '{options}']\nlimit = '-n'").contains("`{n}`"));
        assert!(complaint("version = 2").contains("`version` is 2"));
    }
}
