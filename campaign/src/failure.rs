//! A failure as it waits for triage. It is not the kernel that is kept, but what makes the kernel
//! again: a seed, a config and a route.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_gen::{Case, Config, Program};
use warpsmith_oracle::{Route, Verdict};

use crate::corpus::Input;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredFailure {
    /// Many failures have the same, and the store keeps it once.
    pub config: Config,
    pub recipe: Recipe,
    pub verdict: Verdict,
    /// What can be seen of it without a compile. Failures with one symptom are likely to end alike.
    pub symptom: String,
    /// From 0 to 1: how little it looks like any known cause.
    pub novelty: f64,
    /// The CPU time that its compile and run took.
    pub cost: Duration,
}

/// With a config, all that decides a case and where it is tried.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub seed: u64,
    pub kernel: Kernel,
    pub route: Route,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kernel {
    /// Generated or mutated from the seed's bytes.
    Random,
    /// Drawn from the seed's bytes by a grammar, to be compiled and never run.
    Sketch,
    /// Generated from an input of the fuzz corpus.
    Input(Input),
    /// The sweep's kernel whose index is the seed, or some of its bodies.
    Swept(Option<Range<usize>>),
    /// What a reduction left of a generated program.
    Reduced(Box<Program>),
    /// No seed would make it again: it comes of the user's corpus, or of a reduction of source.
    Whole(Box<Case>),
}

/// A failure in the store.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub number: i64,
    pub failure: StoredFailure,
}

/// What one job did to the waiting failures. It counts together with the job, or not at all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FailureChanges {
    pub new: Vec<StoredFailure>,
    pub triaged: Vec<TriagedFailure>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TriagedFailure {
    pub number: i64,
    pub new_findings: u32,
    pub took: Duration,
    /// The others of its symptom now count as hits, and cost nothing.
    #[serde(default)]
    pub explains_the_rest: bool,
}

impl FailureChanges {
    /// Takes these failures out of the store unexamined.
    pub fn dropping(failures: &[Waiting]) -> FailureChanges {
        let dropped = |it: &Waiting| TriagedFailure {
            number: it.number,
            new_findings: 0,
            took: Duration::ZERO,
            explains_the_rest: false,
        };
        FailureChanges { new: Vec::new(), triaged: failures.iter().map(dropped).collect() }
    }
}

impl Kernel {
    pub fn whole(&self) -> Option<&Case> {
        if let Kernel::Whole(case) = self { Some(case) } else { None }
    }
}
