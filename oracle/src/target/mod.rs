//! A target is one compiler under test: a driver with its device, a GLSL front end, or an offline
//! compiler. Each kind is one file, whose code runs only inside a worker process.

pub(crate) mod command;
pub(crate) mod fault;
pub mod front_end;
mod info;
pub(crate) mod offline;
pub(crate) mod opencl;
pub mod spirv;
pub(crate) mod vulkan;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use warpsmith_gen::case::Optimisation;
use warpsmith_gen::{Capabilities, Case};

pub use info::{Api, Setup, TargetId, TargetInfo};
pub use offline::fill_placeholders;

use crate::{Outcome, Stage};

/// A loaded compiler. It may crash, hang or print: the lab watches from another process.
pub(crate) trait Target {
    fn describe(&self) -> Description;

    /// Tries one case, calling `enter` as each stage begins.
    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal>;
}

/// What a worker loads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Kind {
    OpenCl(opencl::Icd),
    Offline(offline::Compiler),
    /// With its capabilities, once they are known.
    FrontEnd(front_end::Kind, Option<Capabilities>),
    Validator,
    Vulkan(vulkan::Icd),
    Fault,
}

impl Kind {
    /// One target for each device, always in the same order; or why nothing could be loaded.
    pub fn open(&self) -> Result<Vec<Box<dyn Target>>, String> {
        match self {
            Kind::OpenCl(icd) => opencl::open(icd),
            Kind::Offline(compiler) => offline::open(compiler),
            Kind::FrontEnd(kind, known) => {
                Ok(vec![Box::new(front_end::FrontEnd::open(kind, known.clone())?)])
            }
            Kind::Validator => Ok(vec![Box::new(spirv::validator::Validator)]),
            Kind::Vulkan(icd) => vulkan::open(icd),
            Kind::Fault => Ok(vec![Box::new(fault::Fault)]),
        }
    }

    /// The levels of optimisation that a front end of this kind has.
    pub fn levels(&self) -> &'static [Optimisation] {
        match self {
            Kind::FrontEnd(kind, _) => kind.levels(),
            _ => &[Optimisation::None],
        }
    }

    pub fn is_oclgrind(&self) -> bool {
        matches!(self, Kind::OpenCl(opencl::Icd(library)) if library.contains(opencl::oclgrind::FAMILY))
    }
}

/// All that it takes to start a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Spec {
    pub kind: Kind,
    /// Set in the worker, over the lab's own settings.
    pub env: BTreeMap<String, String>,
}

impl Spec {
    pub fn new(kind: Kind) -> Spec {
        Spec { kind, env: BTreeMap::new() }
    }

    pub fn with_env(mut self, name: &str, value: impl Into<String>) -> Spec {
        self.env.insert(name.into(), value.into());
        self
    }

    /// The same, for a worker that need not probe a front end again, which takes many compilations.
    pub fn knowing(&self, devices: &[Description]) -> Spec {
        let mut spec = self.clone();
        if let (Kind::FrontEnd(_, known), [described]) = (&mut spec.kind, devices) {
            *known = Some(described.capabilities.clone());
        }
        spec
    }

    /// How to meet the target without the lab.
    pub fn setup(&self) -> Setup {
        let (library, command) = match &self.kind {
            Kind::OpenCl(opencl::Icd(library)) => (Some(library.clone()), Vec::new()),
            Kind::Offline(compiler) => (None, compiler.command()),
            Kind::FrontEnd(front_end::Kind::Command(program, args), _) => {
                (None, [program.to_string_lossy().into()].into_iter().chain(args.clone()).collect())
            }
            Kind::Vulkan(icd) => (Some(icd.manifest.to_string_lossy().into()), Vec::new()),
            Kind::FrontEnd(..) | Kind::Validator | Kind::Fault => (None, Vec::new()),
        };
        let mut environment = self.env.clone();
        environment.retain(|name, _| !vulkan::Icd::SELECTORS.contains(&name.as_str()));
        Setup { library, command, environment, ..Setup::here() }
    }
}

/// What a target says of itself, from which discovery makes its [`TargetInfo`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    /// Name and version, such as `pocl-3.1`. Discovery adds a hardware device's model and index.
    pub id: String,
    pub api: Api,
    pub runs: bool,
    pub hardware: bool,
    pub device: String,
    pub version: String,
    pub device_uuid: Option<String>,
    /// The library or command, whose hash is recorded.
    pub file: Option<PathBuf>,
    pub capabilities: Capabilities,
}

/// One case as one target gets it.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// It arrives without expectations and label. For GLSL, `launch.spirv` is the version to compile to.
    pub case: Case,
    /// Whether to run the kernel. If not, the target goes as far towards machine code as it can.
    pub run: bool,
    /// For a front end.
    pub optimisation: Optimisation,
    /// For the validator and Vulkan drivers: the front end's module.
    pub spirv: Vec<u32>,
    /// For a Vulkan driver: where each arg is bound.
    pub slots: Vec<spirv::Slot>,
}

/// What a target made of a job. Its worker is replaced after [`Outcome::Crashed`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub outcome: Outcome,
    /// The build log. The lab appends whatever the worker printed.
    pub log: String,
    pub undefined: Vec<String>,
    /// A front end's module, with [`Outcome::Accepted`].
    pub spirv: Option<Vec<u32>>,
    /// With a module: where each arg is bound.
    pub slots: Vec<spirv::Slot>,
}

impl Answer {
    pub fn new(outcome: Outcome, log: impl Into<String>) -> Answer {
        Answer { outcome, log: log.into(), undefined: Vec::new(), spirv: None, slots: Vec::new() }
    }

    pub fn unsupported(reason: impl Into<String>) -> Answer {
        Answer::new(Outcome::Unsupported { reason: reason.into() }, "")
    }
}

/// Why a job could not be tried, through no fault of the compiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Refusal {
    /// The launch does not fit the kernel. `key` is as in the launch file, such as `args[2]`.
    Misfit { key: String, problem: String },
    /// The worker could not do its own part, such as writing a temporary file.
    Broken(String),
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Refusal {
        Refusal::Broken(error.to_string())
    }
}

/// The first two parts of the first dotted number in `text`, as ids have them: `3.1` for `3.1+debian`.
pub(crate) fn short_version(text: &str) -> Option<String> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    numbers.find_map(|number| {
        let mut parts = number.split('.').filter(|part| !part.is_empty());
        Some(format!("{}.{}", parts.next()?, parts.next()?))
    })
}

/// Lower-case words joined by dashes.
pub(crate) fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
