//! Runs a registry's client.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::{Error, Session};

/// How much of a client's complaint is passed on.
const WORDS_KEPT: usize = 80;

pub struct Tool {
    /// What an error calls it.
    pub name: &'static str,
    /// How to get it.
    pub remedy: &'static str,
}

impl Tool {
    /// What the command printed, if it succeeded.
    pub fn run(&self, session: &Session, command: &mut Command) -> Result<String, Error> {
        let output =
            self.prepare(session, command)?.output().map_err(|source| self.absent(command, source))?;
        if !output.status.success() {
            return Err(self.refusal(&output.stderr));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    /// Runs the command, and hands over each line as it is printed.
    pub fn follow(
        &self,
        session: &Session,
        command: &mut Command,
        mut line: impl FnMut(&str),
    ) -> Result<(), Error> {
        let log = session.work.join("log");
        self.prepare(session, command)?
            .stdout(Stdio::piped())
            .stderr(File::create(&log).map_err(Error::file(&log))?);
        let mut child = command.spawn().map_err(|source| self.absent(command, source))?;
        for printed in child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).split(b'\n')) {
            let Ok(printed) = printed else { break };
            line(&String::from_utf8_lossy(&printed));
        }
        if !child.wait().map_err(|source| self.absent(command, source))?.success() {
            return Err(self.refusal(&fs::read(&log).map_err(Error::file(&log))?));
        }
        Ok(())
    }

    fn prepare<'a>(&self, session: &Session, command: &'a mut Command) -> Result<&'a mut Command, Error> {
        // The lock is an empty file. As standard input it stays held by a client that outlives a
        // killed installer, so the next one does not start while that client is still writing.
        let lock = session.lock.try_clone().map_err(Error::file(&session.work))?;
        Ok(command.stdin(lock).env("LC_ALL", "C.UTF-8").env("TMPDIR", &session.work))
    }

    fn absent(&self, command: &Command, source: std::io::Error) -> Error {
        Error::NoTool { program: command.get_program().to_string_lossy().into(), remedy: self.remedy, source }
    }

    /// The last words are the ones that say why.
    fn refusal(&self, printed: &[u8]) -> Error {
        let printed = String::from_utf8_lossy(printed);
        let words: Vec<_> = printed.split_whitespace().collect();
        Error::Refused { tool: self.name, words: words[words.len().saturating_sub(WORDS_KEPT)..].join(" ") }
    }
}
