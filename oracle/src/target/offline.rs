//! OpenCL C compilers that are commands: Intel's `ocloc`, and those declared in `targets.toml`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use warpsmith_gen::case::options;
use warpsmith_gen::{Capabilities, Feature, Language};

use super::{Answer, Api, Description, Job, Refusal, Target, command};
use crate::{Outcome, Stage};

/// Tiger Lake, which like most of Intel's GPUs has no doubles.
const OCLOC_DEVICE: &str = "tgllp";
const OCLOC_ARGS: [&str; 9] = [
    "compile",
    "-file",
    "{source}",
    "-device",
    OCLOC_DEVICE,
    "-out_dir",
    "{output}",
    "-options",
    "{options:joined}",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Compiler {
    Ocloc(PathBuf),
    /// The arguments may hold `{source}`, `{output}`, and `{options}` or `{options:joined}`.
    Declared {
        program: PathBuf,
        args: Vec<String>,
        features: Option<BTreeSet<Feature>>,
    },
}

impl Compiler {
    /// The program and its arguments, placeholders and all.
    pub fn command(&self) -> Vec<String> {
        let (program, args) = match self {
            Compiler::Ocloc(program) => (program, OCLOC_ARGS.map(String::from).into()),
            Compiler::Declared { program, args, .. } => (program, args.clone()),
        };
        [vec![program.to_string_lossy().into()], args].concat()
    }
}

struct Offline {
    program: PathBuf,
    args: Vec<String>,
    description: Description,
}

pub fn open(compiler: &Compiler) -> Result<Vec<Box<dyn Target>>, String> {
    let offline = match compiler {
        Compiler::Ocloc(program) => {
            ocloc(program).map_err(|error| format!("it gives no version: {error}"))?
        }
        Compiler::Declared { program, args, features } => {
            let found = command::find(program).ok_or(format!("there is no command {}", program.display()))?;
            let mut offline = Offline::new(found, args.clone());
            if let Some(features) = features {
                offline.description.capabilities.features = features.clone();
            }
            offline
        }
    };
    Ok(vec![Box::new(offline)])
}

fn ocloc(program: &Path) -> std::io::Result<Offline> {
    // It answers by writing a file into the current folder.
    let (folder, query) = (TempDir::new()?, "OCL_DRIVER_VERSION");
    Command::new(program).args(["query", query]).current_dir(&folder).output()?;
    let version = fs::read_to_string(folder.path().join(query))?.trim_matches(['\0', '\n', ' ']).to_owned();

    let mut ocloc = Offline::new(program.into(), OCLOC_ARGS.map(String::from).into());
    let description = &mut ocloc.description;
    description.id = format!("ocloc-{}", super::short_version(&version).unwrap_or_default());
    description.device = format!("Intel graphics compiler for {OCLOC_DEVICE}");
    description.version = version;
    let features = &mut description.capabilities.features;
    features.remove(&Feature::Double);
    features.extend([Feature::Half, Feature::HalfIeee, Feature::SubgroupBasic, Feature::OpenclC3]);
    Ok(ocloc)
}

impl Offline {
    fn new(program: PathBuf, args: Vec<String>) -> Offline {
        let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let description = Description {
            id: name.clone(),
            api: Api::OpenCl,
            runs: false,
            hardware: false,
            device: name,
            version: String::new(),
            device_uuid: None,
            file: Some(program.clone()),
            // A compiler without a device sets no limit on a launch.
            capabilities: Capabilities::typical(Language::OpenCl),
        };
        Offline { program, args, description }
    }
}

/// An offline compiler's arguments for one kernel, unless `options` has an open quote. A user's
/// options fill whole arguments and are not searched for placeholders.
pub fn fill_placeholders(args: &[String], options: &str, source: &str, output: &str) -> Option<Vec<String>> {
    let mut filled = Vec::new();
    for arg in args {
        match arg.as_str() {
            "{options}" => filled.extend(options::split(options).ok()?),
            "{options:joined}" => filled.push(options.into()),
            _ => filled.push(arg.replace("{source}", source).replace("{output}", output)),
        }
    }
    Some(filled)
}

impl Target for Offline {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        let stage = Stage::Build;
        enter(stage);
        let folder = TempDir::new()?;
        let (source, output) = (folder.path().join("kernel.cl"), folder.path().join("output"));
        fs::write(&source, &job.case.source)?;
        let [source, output] = [&source, &output].map(|path| path.to_string_lossy());
        let unclosed = || Refusal::Misfit { key: "options".into(), problem: "a quote is not closed".into() };
        let args = fill_placeholders(&self.args, &job.case.launch.options, &source, &output);
        let finished = command::run(&self.program, args.ok_or_else(unclosed)?)?;
        let log = finished.output.replace(&format!("{}/", folder.path().display()), "");
        let ended = if finished.status.success() { Outcome::Accepted } else { Outcome::Rejected { stage } };
        let outcome = finished.crash(stage).or_else(|| caught_crash(&log)).unwrap_or(ended);
        Ok(Answer::new(outcome, log))
    }
}

/// Compilers that catch their own signals say so, and then exit as if they had refused the source.
fn caught_crash(log: &str) -> Option<Outcome> {
    const SIGNS: [&str; 4] =
        ["IGC: Internal Compiler Error", "[0]: /", "PLEASE submit a bug report", "LLVM ERROR: "];
    let words = log.lines().find(|line| SIGNS.iter().any(|sign| line.starts_with(sign)))?;
    let cause = if words.starts_with(['[', 'P']) { "a signal that the compiler caught" } else { words };
    Some(Outcome::Crashed { stage: Stage::Build, cause: cause.into(), frames: Vec::new() })
}
