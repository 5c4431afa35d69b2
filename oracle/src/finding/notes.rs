//! What experiments showed of a fault, beyond its reduced case.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use warpsmith_gen::Program;

use super::record::{Finding, FindingId};
use crate::{Form, TargetId};

/// Where they lie in [`Finding::program`], since a released struct can gain no field.
const KEY: &str = "notes";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Notes {
    /// A sentence. A finding that was not generated, or that release 0.1 made, has none.
    pub cause: Option<String>,
    /// Sentences on the types, inputs and options that it takes.
    pub extent: Vec<String>,
    /// The ids that earlier releases gave this fault. One of them may have covered other faults too.
    pub former_ids: Vec<FindingId>,
    /// The first pass or option that brings the fault.
    pub pass: Option<String>,
    /// What the steps of the route made of the case, where that is text.
    pub code: Vec<Listing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    pub target: TargetId,
    pub form: Form,
    pub text: String,
}

impl Finding {
    pub fn notes(&self) -> Notes {
        let stored = self.program.as_ref().and_then(|program| program.get(KEY));
        stored.and_then(|notes| Notes::deserialize(notes).ok()).unwrap_or_default()
    }

    pub fn set_notes(&mut self, notes: Notes) {
        let mut keys = match self.program.take() {
            Some(Value::Object(keys)) => keys,
            _ => serde_json::Map::new(),
        };
        keys.remove(KEY);
        keys.extend((notes != Notes::default()).then(|| (KEY.to_owned(), serde_json::json!(notes))));
        self.program = (!keys.is_empty()).then_some(Value::Object(keys));
    }

    /// The reduced case's IR, if it was generated and this release can read it.
    pub fn ir(&self) -> Option<Program> {
        Program::deserialize(self.program.as_ref()?).ok()
    }
}
