//! Which instructions computed an output: the run is recorded, then read backwards from the output
//! through the values that each instruction used. Addresses and branches are not followed.

use std::collections::HashSet;
use std::ops::Range;

use super::Machine;
use super::memory::Place;
use super::thread::Copied;
use crate::address::{STACK, Space};
use crate::code::{Collective, Register};
use crate::value::Value;
use crate::{Error, Launch, Module};

/// A run that is longer is not traced.
const MAX_STEPS: u64 = 2_000_000;

/// One execution of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Executed {
    /// In the PTX, from 1.
    pub line: u32,
    /// What it wrote, if that is one known value.
    pub value: Option<u64>,
}

/// A thread's position in its block, and where the registers of its innermost call begin.
pub(super) type Who = (usize, usize);

/// Is told what each instruction does. `at` is the instruction's position.
pub(super) trait Observer {
    #[inline(always)]
    fn computed(&mut self, _: Who, _at: usize, _to: Register, _from: &[Register], _: Value) {}
    #[inline(always)]
    fn loaded(&mut self, _: Who, _at: usize, _to: Register, _from: Place, _: Value) {}
    #[inline(always)]
    fn stored(&mut self, _: Who, _at: usize, _to: Place, _from: &[Register], _: Value) {}
    fn copied(&mut self, _: Who, _at: usize, _: Copied) {}
    fn waits(&mut self, _: Who, _at: usize, _: &Collective) {}
}

impl Observer for () {}

/// A register, or a byte at a generic address. Only a local byte has a thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Register { thread: usize, index: usize },
    Byte { thread: usize, address: u64 },
}

struct Event {
    at: usize,
    written: Vec<Cell>,
    read: Vec<Cell>,
    value: Option<u64>,
}

fn registers((thread, base): Who, registers: &[Register]) -> Vec<Cell> {
    registers.iter().map(|&register| Cell::Register { thread, index: base + register as usize }).collect()
}

fn bytes((thread, _): Who, space: Space, address: u64, size: usize) -> Vec<Cell> {
    let (thread, first) = (if space == Space::Local { thread } else { 0 }, space.window() + address);
    (first..first + size as u64).map(|address| Cell::Byte { thread, address }).collect()
}

impl Observer for Vec<Event> {
    fn computed(&mut self, who: Who, at: usize, to: Register, from: &[Register], value: Value) {
        self.push(Event {
            at,
            written: registers(who, &[to]),
            read: registers(who, from),
            value: value.get(),
        });
    }

    fn loaded(&mut self, who: Who, at: usize, to: Register, from: Place, value: Value) {
        let read = bytes(who, from.space, from.address, from.size.into());
        self.push(Event { at, written: registers(who, &[to]), read, value: value.get() });
    }

    fn stored(&mut self, who: Who, at: usize, to: Place, from: &[Register], value: Value) {
        let (written, value) =
            (bytes(who, to.space, to.address, to.size.into()), value.truncated(8 * u32::from(to.size)));
        self.push(Event { at, written, read: registers(who, from), value: value.get() });
    }

    fn copied(&mut self, who: Who, at: usize, (from, to, size): Copied) {
        let [read, written] = [from, to].map(|offset| bytes(who, Space::Local, STACK + offset as u64, size));
        self.push(Event { at, written, read, value: None });
    }

    fn waits(&mut self, who: Who, at: usize, collective: &Collective) {
        let to: Vec<_> = collective.to.iter().map(|to| to.register).collect();
        self.push(Event { at, written: registers(who, &to), read: Vec::new(), value: None });
    }
}

impl Module {
    /// The executions that computed these bytes of a buffer argument, earliest first.
    pub fn trace(
        &self,
        kernel: &str,
        launch: &Launch,
        argument: usize,
        range: Range<usize>,
    ) -> Result<Vec<Executed>, Error> {
        let launch = Launch { total_steps: launch.total_steps.min(MAX_STEPS), ..launch.clone() };
        let mut machine = Machine::new(self, kernel, &launch, Vec::<Event>::new())?;
        machine.run()?;
        let Some(&Some((space, address))) = machine.buffers.get(argument) else {
            return Err(Error::Misfit {
                key: format!("args[{argument}]"),
                problem: "it is not a buffer".into(),
            });
        };
        let mut wanted: HashSet<Cell> =
            bytes((0, 0), space, address + range.start as u64, range.len()).into_iter().collect();
        let mut trace = Vec::new();
        for event in machine.observer.iter().rev() {
            if event.written.iter().filter(|cell| wanted.remove(cell)).count() > 0 {
                wanted.extend(&event.read);
                trace.push(Executed { line: self.lines[event.at], value: event.value });
            }
        }
        trace.reverse();
        Ok(trace)
    }
}
