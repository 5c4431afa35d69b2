//! The lab and the ledger of one fuzzing process, which last from input to input.

use std::sync::{Mutex, MutexGuard, OnceLock};

use warpsmith_oracle::fuzz::{Harness, Trial, signals};
use warpsmith_oracle::{Lab, Route};

use crate::ledger::Ledger;
use crate::{counters, or_exit, settings};

pub struct Session {
    lab: Lab,
    harness: Harness,
    routes: Vec<Route>,
    pub ledger: Ledger,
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

    /// Tries a trial on warm workers, and settles each failure. Returns how many there were.
    pub fn run(&mut self, trial: &Trial, input: &[u8]) -> anyhow::Result<usize> {
        let mut failures = 0;
        for route in &trial.routes {
            let attempt = self.lab.attempt(route, &trial.case)?;
            counters::raise(signals(trial, &attempt));
            if let Some(failure) = trial.failure(attempt) {
                self.ledger.settle(&self.lab, failure, input)?;
                failures += 1;
            }
        }
        Ok(failures)
    }
}
