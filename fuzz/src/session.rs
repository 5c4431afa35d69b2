//! The lab and the ledger of one fuzzing process, which last from input to input.

use std::sync::{Mutex, MutexGuard, OnceLock};

use warpsmith_gen::Case;
use warpsmith_oracle::fuzz::{Harness, Trial, signals};
use warpsmith_oracle::{Lab, Outcome, Route};

use crate::ledger::Ledger;
use crate::{counters, or_exit, settings};

pub struct Session {
    lab: Lab,
    harness: Harness,
    routes: Vec<Route>,
    pub ledger: Ledger,
}

/// How a trial went, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fared {
    Passed,
    Failed,
    /// It hung a compiler or lost a GPU, and would again for every input that was made from it.
    Harmful,
}

impl Session {
    /// Opens it at the first call. It is never closed: workers end when this process does.
    pub fn of(harness: Harness) -> MutexGuard<'static, Session> {
        static SESSION: OnceLock<Mutex<Session>> = OnceLock::new();
        let session = SESSION.get_or_init(|| Mutex::new(or_exit(Session::open(harness))));
        session.lock().expect("a panic ends the process")
    }

    fn open(harness: Harness) -> anyhow::Result<Session> {
        let lab = settings::open_lab()?;
        for missing in lab.missing() {
            eprintln!("warpsmith: without {}: {}", missing.name, missing.reason);
        }
        let routes = harness.routes(&lab)?;
        routes.iter().for_each(|route| eprintln!("warpsmith: using {route}"));
        Ok(Session { lab, harness, routes, ledger: Ledger::open()? })
    }

    pub fn trials(&self, input: &[u8]) -> Vec<Trial> {
        self.harness.trials(&self.lab, &self.routes, input)
    }

    /// Whether a worker gets to the end of a case, with whatever result.
    pub fn survives(&self, route: &Route, case: &Case) -> anyhow::Result<bool> {
        let outcome = self.lab.attempt(route, case)?.outcome;
        Ok(!matches!(outcome, Outcome::Crashed { .. } | Outcome::TimedOut { .. }))
    }

    /// Tries a trial on warm workers, and settles each failure.
    pub fn run(&mut self, trial: &Trial, input: &[u8]) -> anyhow::Result<Fared> {
        let mut fared = Fared::Passed;
        for route in &trial.routes {
            let attempt = self.lab.attempt(route, &trial.case)?;
            counters::raise(signals(trial, &attempt));
            let is_lost = attempt.outcome.died_running() && self.lab.is_hardware(&attempt.target);
            if is_lost || matches!(attempt.outcome, Outcome::TimedOut { .. }) {
                fared = Fared::Harmful;
            }
            if let Some(failure) = trial.failure(attempt) {
                self.ledger.handle(&self.lab, failure, input)?;
                fared = fared.max(Fared::Failed);
            }
        }
        Ok(fared)
    }
}
