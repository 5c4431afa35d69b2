//! One thread: its registers, its stack and its calls.

use super::memory::Contents;
use crate::Module;
use crate::address::{FUNCTIONS, STACK};
use crate::code::{Call, Collective, Destination, FRAME, Function, Instruction, Register, Slot};
use crate::error::Stop;
use crate::value::Value;

/// Of one thread's stack and registers together.
const MAX_BYTES: usize = 32 << 20;
const MAX_CALLS: usize = 1024;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum State {
    #[default]
    Ready,
    /// At a collective instruction.
    Waiting,
    Exited,
}

#[derive(Default)]
pub(super) struct Thread<'m> {
    /// Its position in the block, with x varying fastest.
    pub index: usize,
    pub state: State,
    /// The position of its next instruction, or of the one that it waits at.
    pub next: usize,
    pub steps: u64,
    /// Those of every active call.
    pub registers: Vec<Value>,
    /// Where the registers of the innermost call begin.
    pub base: usize,
    pub stack: Contents,
    calls: Vec<Activation<'m>>,
}

struct Activation<'m> {
    function: &'m Function,
    /// Where its frame begins in the stack.
    frame: usize,
    base: usize,
    /// The call, and the position after it. None for the kernel.
    caller: Option<(&'m Call, usize)>,
}

/// Bytes that a call or a return copied within the stack: from, to and how many.
pub(super) type Copied = (usize, usize, usize);

impl<'m> Thread<'m> {
    /// Starts again in a kernel, keeping the allocations.
    pub fn start(&mut self, index: usize, kernel: &'m Function, parameters: &Contents) -> Result<(), Stop> {
        (self.index, self.state, self.steps) = (index, State::Ready, 0);
        self.registers.clear();
        self.calls.clear();
        self.stack.resize(0);
        self.enter(kernel, None)?;
        self.stack.bytes[..parameters.bytes.len()].copy_from_slice(&parameters.bytes);
        self.stack.unknown[..parameters.bytes.len()].copy_from_slice(&parameters.unknown);
        Ok(())
    }

    pub fn size(&self) -> usize {
        size_of_val(self.registers.as_slice()) + 2 * self.stack.bytes.len()
    }

    pub fn get(&self, register: Register) -> Value {
        self.registers[self.base + register as usize]
    }

    pub fn set(&mut self, to: Destination, value: Value) {
        self.registers[self.base + to.register as usize] = value.truncated(to.width);
    }

    pub fn waiting_at(&self, module: &'m Module) -> Option<&'m Collective> {
        match module.code.get(self.next) {
            Some(Instruction::Collective(collective)) if self.state == State::Waiting => Some(collective),
            _ => None,
        }
    }

    /// Goes on past the collective instruction that it waits at, which gives these results.
    pub fn resume(&mut self, collective: &Collective, results: &[Value]) {
        collective.to.iter().zip(results).for_each(|(&to, &value)| self.set(to, value));
        (self.state, self.next) = (State::Ready, self.next + 1);
    }

    fn frame(&self) -> usize {
        self.calls.last().map_or(0, |call| call.frame)
    }

    fn enter(&mut self, function: &'m Function, caller: Option<(&'m Call, usize)>) -> Result<(), Stop> {
        let missing = || Stop::Unsupported(format!("`{}` is not defined in the module", function.name));
        self.next = function.start.ok_or_else(missing)?;
        if self.calls.len() >= MAX_CALLS || self.size() > MAX_BYTES {
            return Err(Stop::Unsupported("calls are nested too deeply".into()));
        }
        let frame = self.stack.bytes.len().next_multiple_of(function.frame_alignment);
        self.stack.resize(frame + function.frame_size);
        self.base = self.registers.len();
        self.registers.extend_from_slice(&function.registers);
        self.registers[self.base + FRAME as usize] = Value::known(STACK + frame as u64);
        self.calls.push(Activation { function, frame, base: self.base, caller });
        // Setting up a call takes time too.
        self.steps += (function.registers.len() + function.frame_size / 8) as u64 / 16;
        Ok(())
    }

    pub fn call(
        &mut self,
        module: &'m Module,
        call: &'m Call,
        copied: impl FnMut(Copied),
    ) -> Result<(), Stop> {
        let address = self.get(call.callee).get().ok_or_else(|| Stop::unknown("the function to call"))?;
        let function = module.functions.get(address.wrapping_sub(FUNCTIONS) as usize);
        let function =
            function.ok_or_else(|| Stop::Fault(format!("a call to {address:#x}, which is no function")))?;
        let from = self.frame();
        match function.name.as_str() {
            "__assertfail" if function.start.is_none() => {
                return Err(Stop::Fault("an assertion failed".into()));
            }
            // What is printed is no result of the kernel.
            "vprintf" if function.start.is_none() => {
                for result in &call.results {
                    self.stack.unknown[from + result.offset..][..result.size].fill(u8::MAX);
                }
                return Ok(());
            }
            _ if (call.arguments.len(), call.results.len())
                != (function.parameters.len(), function.results.len()) =>
            {
                return Err(Stop::Unsupported(format!("a call does not match `{}`", function.name)));
            }
            _ => self.enter(function, Some((call, self.next)))?,
        }
        self.copy((from, &call.arguments), (self.frame(), &function.parameters), copied);
        Ok(())
    }

    pub fn return_to_caller(&mut self, copied: impl FnMut(Copied)) {
        let Some(Activation { function, frame, base, caller: Some((call, next)) }) = self.calls.pop() else {
            self.state = State::Exited;
            return;
        };
        self.copy((frame, &function.results), (self.frame(), &call.results), copied);
        self.registers.truncate(base);
        if let Some(caller) = self.calls.last() {
            self.stack.resize(caller.frame + caller.function.frame_size);
            (self.base, self.next) = (caller.base, next);
        }
    }

    /// Between the slots of two frames.
    fn copy(&mut self, from: (usize, &[Slot]), to: (usize, &[Slot]), mut copied: impl FnMut(Copied)) {
        for (source, target) in from.1.iter().zip(to.1) {
            let (from, to, size) =
                (from.0 + source.offset, to.0 + target.offset, source.size.min(target.size));
            self.stack.copy_within(from, to, size);
            copied((from, to, size));
        }
    }
}
