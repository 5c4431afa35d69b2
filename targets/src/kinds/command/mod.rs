//! Any command as a step: it is given a file, and may write another.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use warpsmith_gen::case::options;
use warpsmith_gen::{Capabilities, Feature, Launch};

use crate::kind::{Kind, Opened, Spec};
use crate::switch::{Bisection, Switch};
use crate::target::{Answer, Artifact, Description, Job, Target};
use crate::{Api, Form, Outcome, Refusal, Stage, command, spirv};

pub static KIND: Kind = Kind::new("command", open);

/// A command as `targets.toml` declares it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declared {
    pub template: Template,
    pub features: Option<BTreeSet<Feature>>,
    pub levels: Vec<Vec<String>>,
    pub switches: Vec<Switch>,
    pub bisection: Bisection,
}

/// A program, and arguments that may hold placeholders.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    pub api: Api,
    pub program: PathBuf,
    pub args: Vec<String>,
}

/// A target that is a [`Template`] and no more.
pub struct Command {
    pub template: Template,
    pub description: Description,
}

impl Declared {
    /// A command with one level and no switches.
    pub fn new(template: Template) -> Declared {
        let (features, switches, bisection) = Default::default();
        Declared { template, features, levels: vec![Vec::new()], switches, bisection }
    }

    pub fn spec(&self) -> Spec {
        Spec::new(&KIND, self).with_command(self.template.words())
    }
}

fn open(spec: &Spec) -> Opened {
    let Declared { template, features, levels, switches, bisection } = spec.settings()?;
    let mut command = Command::new(template.found()?);
    command.description = Description { levels, switches, bisection, ..command.description };
    if let Some(features) = features {
        command.description.capabilities.features = features;
    }
    Ok(vec![Box::new(command)])
}

impl Command {
    pub fn new(template: Template) -> Command {
        let name = template.program.file_name().unwrap_or_default().to_string_lossy();
        // A compiler without a device sets no limit on a launch.
        let capabilities = Capabilities::typical(template.api.language());
        let file = Some(template.program.clone());
        Command {
            description: Description { file, ..Description::new(name, template.api, capabilities) },
            template,
        }
    }
}

impl Target for Command {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        enter(Stage::Build);
        self.template.run(job.bytes(), &job.case.launch, &job.options)
    }
}

impl Template {
    /// The program and its arguments, placeholders and all.
    pub fn words(&self) -> Vec<String> {
        [self.program.to_string_lossy().into()].into_iter().chain(self.args.clone()).collect()
    }

    /// The same, with the program's whole path.
    pub fn found(self) -> Result<Template, String> {
        let missing = format!("there is no command {}", self.program.display());
        Ok(Template { program: command::find(&self.program).ok_or(missing)?, ..self })
    }

    /// The arguments for one kernel, unless its options have an open quote. `{options}` stands for the
    /// step's own options, and then the kernel's if the step takes source.
    pub fn fill(&self, launch: &Launch, own: &[String], source: &str, output: &str) -> Option<Vec<String>> {
        let kernels = if self.api.takes().is_source() { launch.options.as_str() } else { "" };
        let version = launch.spirv.map(|version| format!("1.{}", spirv::minors(version).0));
        fill(&self.args, own, kernels, [source, output, &version.unwrap_or_default()])
    }

    pub fn run(&self, input: &[u8], launch: &Launch, own: &[String]) -> Result<Answer, Refusal> {
        let (stage, folder) = (Stage::Build, TempDir::new()?);
        let [source, output] = [self.api.takes().file_name(), "output"].map(|name| folder.path().join(name));
        fs::write(&source, input)?;
        let args = self.fill(launch, own, &source.to_string_lossy(), &output.to_string_lossy());
        let unclosed = || Refusal::Misfit { key: "options".into(), problem: "a quote is not closed".into() };
        let finished = command::run(&self.program, args.ok_or_else(unclosed)?)?;
        let log = finished.output.replace(&format!("{}/", folder.path().display()), "");
        let ended = if finished.status.success() { Outcome::Accepted } else { Outcome::Rejected { stage } };
        let outcome = finished.crash(stage).or_else(|| caught_crash(&log)).unwrap_or(ended);
        let gives = self.api.gives().filter(|_| outcome == Outcome::Accepted);
        let artifact = |form: Form| Some(Artifact { form, bytes: fs::read(&output).ok()? });
        Ok(Answer { output: gives.and_then(artifact), ..Answer::new(outcome, log) })
    }
}

/// An offline compiler's arguments for one kernel, unless `options` has an open quote. A user's
/// options fill whole arguments and are not searched for placeholders.
pub fn fill_placeholders(args: &[String], options: &str, source: &str, output: &str) -> Option<Vec<String>> {
    fill(args, &[], options, [source, output, ""])
}

fn fill(args: &[String], own: &[String], kernels: &str, values: [&str; 3]) -> Option<Vec<String>> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{(source|output|spirv|options:joined)\}").expect("a valid pattern"));
    let parts = own.iter().map(String::as_str).chain([kernels]).filter(|part| !part.is_empty());
    let ([source, output, version], joined) = (values, parts.collect::<Vec<_>>().join(" "));
    let value = |found: &Captures| match &found[1] {
        "source" => source,
        "output" => output,
        "spirv" => version,
        _ => &joined,
    };
    let mut filled = Vec::new();
    for arg in args {
        match arg.as_str() {
            "{options}" => filled.extend(own.iter().cloned().chain(options::split(kernels).ok()?)),
            _ => filled.push(PLACEHOLDER.replace_all(arg, value).into_owned()),
        }
    }
    Some(filled)
}

/// Compilers that catch their own signals say so, and then exit as if they had refused the source.
fn caught_crash(log: &str) -> Option<Outcome> {
    const SIGNS: [&str; 4] =
        ["IGC: Internal Compiler Error", "[0]: /", "PLEASE submit a bug report", "LLVM ERROR: "];
    let words = log.lines().find(|line| SIGNS.iter().any(|sign| line.starts_with(sign)))?;
    let cause = if words.starts_with(['[', 'P']) { "a signal that the compiler caught" } else { words };
    Some(Outcome::Crashed { stage: Stage::Build, cause: cause.into(), frames: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_may_stand_inside_an_argument_and_what_fills_it_is_not_searched() {
        let args = ["--x={options:joined}", "{options}", "-o{output}", "{source}"].map(String::from);
        let filled = fill(&args, &["-O".into()], "-DA='{source} b'", ["{output}", "out", ""]).unwrap();
        assert_eq!(filled, ["--x=-O -DA='{source} b'", "-O", "-DA={source} b", "-oout", "{output}"]);
    }
}
