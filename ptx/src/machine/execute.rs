//! Runs one thread until it ends, waits or has had its turn.

use super::Machine;
use super::memory::Place;
use super::skip;
use super::thread::{State, Thread};
use super::trace::Observer;
use crate::Error;
use crate::code::{Access, Destination, Instruction, Register, Special};
use crate::error::Stop;
use crate::value::Value;

/// Instructions after which a thread that watches memory lets the others run.
const TURN: u64 = 500;

/// Why the thread left its innermost loop.
enum Pause {
    /// It has entered or left a function.
    Moved,
    Stopped,
}

#[inline(always)]
fn place(registers: &[Value], access: Access) -> Result<Place, Stop> {
    let Some(base) = registers[access.base as usize].get() else { return Err(Stop::unknown("an address")) };
    let (space, address) = access.space.resolve(base.wrapping_add_signed(access.offset.into()));
    if address & u64::from(access.vector_size.wrapping_sub(1)) != 0 {
        return Err(misaligned(access));
    }
    Ok(Place {
        space,
        address: address.wrapping_add(access.element.wrapping_mul(access.size).into()),
        size: access.size,
    })
}

#[cold]
fn misaligned(access: Access) -> Stop {
    Stop::Fault(format!("a misaligned access of {} bytes", access.vector_size))
}

#[inline(always)]
fn set(registers: &mut [Value], to: Destination, value: Value) -> Value {
    let value = value.truncated(to.width);
    registers[to.register as usize] = value;
    value
}

impl<'m, O: Observer> Machine<'m, O> {
    pub(super) fn execute(&mut self, thread: &mut Thread<'m>) -> Result<(), Error> {
        let started = thread.steps;
        let limit = self.launch.thread_steps.min(started.saturating_add(self.steps_left));
        while thread.state == State::Ready {
            let at = |thread: &Thread| self.module.lines[thread.next];
            if thread.steps >= self.launch.thread_steps {
                return Err(Error::Runaway { line: at(thread), steps: self.launch.thread_steps });
            }
            if thread.steps >= limit {
                let reason = format!("the launch takes more than {} instructions", self.launch.total_steps);
                return Err(Error::Unsupported { line: at(thread), reason });
            }
            let (mut next, mut steps) = (thread.next, thread.steps);
            let paused = self.within_function(thread, (&mut next, &mut steps), limit, started + TURN);
            match paused.map_err(|stop| stop.at(self.module.lines[next - 1]))? {
                Pause::Moved => {}
                Pause::Stopped => break,
            }
        }
        self.steps_left = self.steps_left.saturating_sub(thread.steps - started);
        Ok(())
    }

    /// On an error, `next` is past the instruction at fault.
    #[inline(always)]
    fn within_function(
        &mut self,
        thread: &mut Thread<'m>,
        (next, steps): (&mut usize, &mut u64),
        limit: u64,
        end_of_turn: u64,
    ) -> Result<Pause, Stop> {
        let (module, who) = (self.module, (thread.index, thread.base));
        let (code, operations) = (module.code.as_slice(), module.operations.as_slice());
        let registers = &mut thread.registers[thread.base..];
        let instruction = loop {
            let (at, instruction) = (*next, &code[*next]);
            (*next, *steps) = (at.wrapping_add(1), steps.wrapping_add(1));
            let get = |register: Register| registers[register as usize];
            match *instruction {
                Instruction::Compute { operation, to, from } => {
                    let operands = [get(from[0]), get(from[1]), get(from[2]), get(from[3])];
                    let value = set(registers, to, operations[operation as usize].apply(operands));
                    self.observer.computed(who, at, to.register, &from, value);
                }
                Instruction::Move { to, from } => {
                    let value = set(registers, to, get(from));
                    self.observer.computed(who, at, to.register, &[from], value);
                }
                Instruction::Special { to, which } => {
                    let value = set(registers, to, Value::known(self.special(which, who.0)));
                    self.observer.computed(who, at, to.register, &[], value);
                }
                Instruction::Load { to, access, signed } => {
                    let place = place(registers, access)?;
                    let value = self.memory.load(&mut thread.stack, place, access.vector_size)?;
                    let value = if signed { value.sign_extended(u32::from(access.size) << 3) } else { value };
                    self.observer.loaded(who, at, to.register, place, set(registers, to, value));
                }
                Instruction::Store { from, access } => {
                    let place = place(registers, access)?;
                    self.memory.store(&mut thread.stack, place, get(from))?;
                    self.observer.stored(who, at, place, &[from], get(from));
                }
                Instruction::Atomic(ref atomic) => {
                    let (place, [b, c]) = (place(registers, atomic.access)?, atomic.from.map(get));
                    let old = self.memory.load(&mut thread.stack, place, place.size)?;
                    let new = operations[atomic.operation as usize].apply([old, b, c, Value::known(0)]);
                    self.memory.store(&mut thread.stack, place, new)?;
                    self.observer.loaded(who, at, atomic.to.register, place, set(registers, atomic.to, old));
                    self.observer.stored(
                        who,
                        at,
                        place,
                        &[atomic.to.register, atomic.from[0], atomic.from[1]],
                        new,
                    );
                }
                // Only a loop or a call can go on for ever, so only they look at the limit.
                Instruction::Jump { target } if *steps < limit => *next = target,
                Instruction::JumpIf { predicate, is, target } if *steps < limit => match get(predicate).get()
                {
                    Some(bits) if (bits != 0) == is => *next = target,
                    Some(_) => {}
                    None => {
                        let skip = skip::over(code, at).ok_or_else(|| Stop::unknown("a branch"))?;
                        for to in skip.written {
                            set(registers, to, Value::UNKNOWN);
                        }
                        (*next, *steps) = (skip.join, *steps + skip.work as u64);
                    }
                },
                Instruction::JumpIndexed { index, ref targets } if *steps < limit => {
                    let index = get(index).get().ok_or_else(|| Stop::unknown("a branch"))?;
                    let past_end = || Stop::Fault("an indexed branch past its last target".into());
                    *next = *targets.get(index as usize).ok_or_else(past_end)?;
                }
                Instruction::Yield if *steps < end_of_turn => {}
                _ => break instruction,
            }
        };
        (thread.next, thread.steps) = (*next, *steps);
        let (at, observer) = (*next - 1, &mut self.observer);
        match instruction {
            Instruction::Call(call) => {
                thread.call(module, call, |copied| observer.copied(who, at, copied))?
            }
            Instruction::Return => thread.return_to_caller(|copied| observer.copied(who, at, copied)),
            Instruction::Exit => thread.state = State::Exited,
            Instruction::Trap => return Err(Stop::Fault("the kernel executed `trap`".into())),
            Instruction::Unsupported(reason) => return Err(Stop::Unsupported(reason.clone())),
            Instruction::Yield => return Ok(Pause::Stopped),
            Instruction::Collective(collective) => {
                (thread.state, thread.next) = (State::Waiting, at);
                observer.waits(who, at, collective);
            }
            // A branch at the limit, which the caller reports.
            _ => thread.next = at,
        }
        Ok(Pause::Moved)
    }

    fn special(&self, which: Special, thread: usize) -> u64 {
        let [x, y, _] = self.launch.block.map(u64::from);
        let (thread, lane) = (thread as u64, thread % 32);
        match which {
            Special::Thread(0) => thread % x,
            Special::Thread(1) => thread / x % y,
            Special::Thread(_) => thread / (x * y),
            Special::BlockSize(axis) => self.launch.block[usize::from(axis)].into(),
            Special::Block(axis) => self.block[usize::from(axis)].into(),
            Special::GridSize(axis) => self.launch.grid[usize::from(axis)].into(),
            Special::Lane => lane as u64,
            Special::LaneMask(parts) => {
                let masks = [(1 << lane) - 1, 1 << lane, u64::MAX << lane << 1];
                parts.iter().zip(masks).filter(|(wanted, _)| **wanted).map(|(_, mask)| mask).sum()
            }
            Special::DynamicSharedSize => self.launch.dynamic_shared as u64,
        }
    }
}
