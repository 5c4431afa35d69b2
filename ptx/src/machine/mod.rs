//! Runs a launch. Blocks run one after another. In a block each thread runs alone until it must wait
//! for others, which is a schedule that the ISA allows and that exposes code moved across a barrier.

mod collective;
mod execute;
mod matrix;
mod memory;
mod skip;
mod thread;
mod trace;

pub use memory::Contents;
use memory::Memory;
use thread::{State, Thread};
pub use trace::Executed;
use trace::Observer;

use crate::address::{MAX_REGIONS, Space};
use crate::code::Function;
use crate::{Argument, Error, Launch, Module};

/// Of the registers and stacks of the threads that are alive at once.
const MAX_BLOCK_BYTES: usize = 1 << 30;

struct Machine<'m, O> {
    module: &'m Module,
    kernel: &'m Function,
    launch: &'m Launch<'m>,
    memory: Memory,
    /// The start of every thread's stack.
    parameters: Contents,
    /// For each argument that is a buffer, its space and address.
    buffers: Vec<Option<(Space, u64)>>,
    /// The block that is running.
    block: [u32; 3],
    steps_left: u64,
    /// Threads that have ended, whose allocations the next ones take over.
    spare: Vec<Thread<'m>>,
    observer: O,
}

impl Module {
    /// The contents of each argument after the run; empty for those that are not buffers.
    pub fn run(&self, kernel: &str, launch: &Launch) -> Result<Vec<Contents>, Error> {
        let mut machine = Machine::new(self, kernel, launch, ())?;
        machine.run()?;
        let mut take = |(space, address): (Space, u64)| {
            std::mem::take(&mut machine.memory.regions(space)[space.region_of(address).0].contents)
        };
        Ok(machine.buffers.iter().map(|buffer| buffer.map(&mut take).unwrap_or_default()).collect())
    }
}

impl<'m, O: Observer> Machine<'m, O> {
    fn new(module: &'m Module, kernel: &str, launch: &'m Launch<'m>, observer: O) -> Result<Self, Error> {
        let kernel = module.kernel_for(kernel, launch)?;
        let mut memory = Memory::default();
        let mut add = |space: Space, name: String, initial: &[u8], size: usize| {
            if size > space.capacity() || memory.regions(space).len() > MAX_REGIONS {
                let reason = format!("{name} is too large for {} memory", space.name());
                return Err(Error::Unsupported { line: kernel.line, reason });
            }
            let mut bytes = initial.to_vec();
            bytes.resize(size, 0);
            Ok((space, memory.add(space, name, Contents::known(bytes))))
        };
        for variable in &module.variables {
            let size = variable.size.unwrap_or(launch.dynamic_shared);
            add(variable.space, variable.name.clone(), &variable.initial, size)?;
        }
        let (mut parameters, mut buffers) = (Contents::default(), Vec::new());
        for (at, (slot, argument)) in kernel.parameters.iter().zip(&launch.arguments).enumerate() {
            let (name, is_constant) = (format!("args[{at}]"), kernel.pointees[at] == Some(Space::Constant));
            let place = match *argument {
                Argument::Buffer(bytes) if is_constant => {
                    Some(add(Space::Constant, name, bytes, bytes.len())?)
                }
                Argument::Buffer(bytes) => Some(add(Space::Global, name, bytes, bytes.len())?),
                Argument::Shared(size) => Some(add(Space::Shared, name, &[], size)?),
                Argument::Value(_) => None,
            };
            let address = place.map_or(0, |(_, address)| address).to_le_bytes();
            parameters.resize(slot.offset);
            parameters.bytes.extend(if let Argument::Value(bytes) = argument {
                bytes
            } else {
                &address[..slot.size]
            });
            parameters.unknown.resize(parameters.bytes.len(), 0);
            buffers.push(place.filter(|&(space, _)| space != Space::Shared));
        }
        let (block, steps_left, spare) = ([0; 3], launch.total_steps, Vec::new());
        Ok(Machine {
            module,
            kernel,
            launch,
            memory,
            parameters,
            buffers,
            block,
            steps_left,
            spare,
            observer,
        })
    }

    fn run(&mut self) -> Result<(), Error> {
        let [x, y, z] = self.launch.grid;
        let blocks = (0..z).flat_map(|z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])));
        for block in blocks {
            self.block = block;
            self.memory.forget_shared();
            self.run_block()?;
        }
        Ok(())
    }

    fn run_block(&mut self) -> Result<(), Error> {
        let (mut threads, mut bytes) = (Vec::new(), 0);
        for index in 0..self.launch.threads_in_block() as usize {
            let mut thread = self.spare.pop().unwrap_or_default();
            thread.start(index, self.kernel, &self.parameters).map_err(|stop| stop.at(self.kernel.line))?;
            self.steps_left = self.steps_left.saturating_sub(thread.steps);
            self.execute(&mut thread)?;
            if thread.state == State::Exited {
                self.spare.push(std::mem::take(&mut thread));
                thread.state = State::Exited;
            }
            bytes += thread.size();
            if bytes > MAX_BLOCK_BYTES {
                return Err(Error::Unsupported {
                    line: self.kernel.line,
                    reason: "a block needs too much memory".into(),
                });
            }
            threads.push(thread);
        }
        while self.release(&mut threads)? {
            threads.iter_mut().try_for_each(|thread| self.execute(thread))?;
        }
        self.spare.extend(threads.into_iter().filter(|thread| thread.registers.capacity() > 0));
        Ok(())
    }
}
