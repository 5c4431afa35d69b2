//! What the specification demands of a compiler that is given a kernel.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    /// The rule that the kernel breaks or bears on, such as `missing-type`.
    pub rule: String,
    pub demands: Demand,
    /// Counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The mutator that made the kernel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutator: Option<String>,
    /// Where the specification makes the demand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Demand {
    MustAccept,
    /// A message is owed, though the build may succeed: C99's syntax and constraint violations.
    MustDiagnose,
    /// The build must fail: what GLSL names as an error.
    MustReject,
    Unknown,
}
