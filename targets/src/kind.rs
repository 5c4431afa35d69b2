//! What every kind of compiler says of itself, and what it takes to start a worker for one.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use warpsmith_gen::Capabilities;
pub use warpsmith_install::Package;

use crate::Setup;
use crate::gap::Gaps;
use crate::places::Places;
use crate::target::{Answer, Description, Target};

/// One target for each device, always in the same order; or why nothing could be loaded.
pub type Opened = Result<Vec<Box<dyn Target>>, String>;

pub struct Kind {
    pub name: &'static str,
    /// Lists what might be one, without loading it.
    pub find: fn(&Places) -> Vec<Candidate>,
    /// Loads it, inside a worker.
    pub open: fn(&Spec) -> Opened,
    /// Amends an answer by what its worker printed, and says whether that worker can go on.
    pub review: fn(&mut Answer, &str) -> bool,
    /// The start of an id, and the remedy if no target's id starts so.
    pub expected: &'static [(&'static str, &'static str)],
    /// What `drivers install` can fetch.
    pub recipes: &'static [Recipe],
    /// Amends the folder that a recipe has filled, before it takes its place.
    pub finish: fn(&Path) -> io::Result<()>,
    pub gaps: Gaps,
}

impl Kind {
    /// A kind that is only ever declared, to be filled in with `..Kind::new(name, open)`.
    pub const fn new(name: &'static str, open: fn(&Spec) -> Opened) -> Kind {
        Kind {
            name,
            find: |_| Vec::new(),
            open,
            review: |_, _| true,
            expected: &[],
            recipes: &[],
            finish: |_| Ok(()),
            gaps: &[],
        }
    }
}

/// The remedy for a missing driver that has a recipe.
pub const INSTALL: &str = "run `warpsmith drivers install`";

/// What one name of `drivers install` stands for.
pub struct Recipe {
    /// What the user calls it.
    pub name: &'static str,
    /// The version that the name alone gives; empty if that is whichever is newest.
    pub version: &'static str,
    /// The prefix of that version. Any other goes in `NAME-VERSION`.
    pub folder: &'static str,
    /// Whether it is installed when nothing is named.
    pub by_default: bool,
    /// Its packages, given the version if the user asked for another.
    pub packages: fn(Option<&str>) -> Vec<Package>,
}

/// Something that may hold targets.
pub struct Candidate {
    /// What to call it if it holds none.
    pub origin: String,
    pub spec: Spec,
    /// The id that `targets.toml` gives it.
    pub name: Option<String>,
    /// Whether `targets.toml` asks that it be given a GPU's care.
    pub is_hardware: bool,
}

impl Candidate {
    pub fn new(origin: impl Into<String>, spec: Spec) -> Candidate {
        Candidate { origin: origin.into(), spec, name: None, is_hardware: false }
    }
}

/// All that it takes to start a worker.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spec {
    /// The [`Kind::name`].
    pub kind: String,
    /// Whatever else that kind needs to load it, as JSON.
    settings: String,
    /// Set in the worker, over the lab's own settings.
    pub env: BTreeMap<String, String>,
    /// Set likewise, but only to pick the driver out, and so no part of its [`Setup`].
    pub selectors: BTreeMap<String, String>,
    /// A driver's library or ICD manifest.
    pub library: Option<String>,
    /// A command's program and arguments.
    pub command: Vec<String>,
    /// What an earlier worker found, for a kind that takes many compilations to find it.
    pub known: Option<Capabilities>,
}

impl Spec {
    pub fn new(kind: &Kind, settings: &impl Serialize) -> Spec {
        let settings = serde_json::to_string(settings).unwrap_or_default();
        Spec { kind: kind.name.into(), settings, ..Spec::default() }
    }

    pub fn settings<T: DeserializeOwned>(&self) -> Result<T, String> {
        serde_json::from_str(&self.settings).map_err(|_| "its path is not UTF-8".into())
    }

    pub fn with_env(mut self, name: &str, value: impl Into<String>) -> Spec {
        self.env.insert(name.into(), value.into());
        self
    }

    pub fn with_library(self, library: impl Into<String>) -> Spec {
        Spec { library: Some(library.into()), ..self }
    }

    pub fn with_command(self, command: Vec<String>) -> Spec {
        Spec { command, ..self }
    }

    /// The same, for a worker that need not probe again.
    pub(crate) fn knowing(&self, devices: &[Description]) -> Spec {
        let known = if let [only] = devices { Some(only.capabilities.clone()) } else { None };
        Spec { known, ..self.clone() }
    }

    /// How to meet the target without the lab.
    pub fn setup(&self) -> Setup {
        let Spec { library, command, env, .. } = self.clone();
        Setup { library, command, environment: env, ..Setup::here() }
    }
}
