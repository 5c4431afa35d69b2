//! What the lab asks of a worker: to load a compiler, and to try a job.

use std::io;
use std::path::Path;

use super::Worker;
use super::protocol::{Event, Go, Request};
use super::watch::{Ending, Spent, Watch};
use crate::gpu::Turn;
use crate::kind::Spec;
use crate::target::{Answer, Description, Job};
use crate::{Error, Limits, Outcome, Refusal, Stage};

pub enum Start {
    Ready(Worker, Vec<Description>),
    Failed(String),
}

/// How a job went.
pub struct Done {
    pub answer: Result<Answer, Refusal>,
    pub printed: String,
    pub spent: Vec<Spent>,
    /// Unless the worker gave it up.
    pub turn: Option<Turn>,
}

impl Worker {
    /// Starts `program`, or else this very executable, and has it load `spec`.
    pub fn start(program: Option<&Path>, spec: &Spec, limits: &Limits) -> Result<(Start, Vec<Spent>), Error> {
        let mut worker = Worker::spawn(program, spec).map_err(Error::Spawn)?;
        let watched = Watch::new(&mut worker, Stage::Start, limits).exchange(spec)?;
        let start = match watched.ending {
            Ending::Said(Event::Opened(Ok(devices))) => Start::Ready(worker, devices),
            Ending::Said(Event::Opened(Err(reason))) => Start::Failed(reason),
            Ending::Died(Outcome::Crashed { cause, .. }) => {
                Start::Failed(format!("it died on loading: {cause}"))
            }
            Ending::Died(_) | Ending::Said(_) => Start::Failed("it did not finish loading".into()),
        };
        Ok((start, watched.spent))
    }

    pub fn attempt(
        &mut self,
        device: usize,
        job: &Job,
        first: Stage,
        limits: &Limits,
        await_turn: impl FnOnce() -> io::Result<Option<Turn>>,
    ) -> Result<Done, Error> {
        self.jobs += 1;
        let mut watched = Watch::new(self, first, limits).exchange(&Request::new(device, job))?;
        let (mut refusal, mut turn) = (Refusal::Withdrawn, None);
        if let Ending::Said(Event::AwaitsTurn) = watched.ending {
            // No deadline counts the wait.
            match await_turn() {
                Ok(taken) => turn = taken,
                Err(error) => {
                    refusal = Refusal::Broken(format!("its GPU's lock file cannot be used: {error}"))
                }
            }
        }
        if turn.is_some() {
            watched = watched.and(Watch::new(self, Stage::Run, limits).exchange(&Go)?);
        }
        if let Ending::Said(Event::EndsTurn) = watched.ending {
            turn = None;
            watched = watched.and(Watch::new(self, Stage::Link, limits).exchange(&Go)?);
        }
        let answer = match watched.ending {
            Ending::Said(Event::AwaitsTurn) => Err(refusal),
            Ending::Said(Event::Finished(answer)) => answer.map(Answer::from),
            Ending::Said(_) => Err(Refusal::Broken("its worker spoke out of turn".into())),
            Ending::Died(outcome) => Ok(Answer::new(outcome, "")),
        };
        Ok(Done { answer, printed: watched.printed, spent: watched.spent, turn })
    }
}
