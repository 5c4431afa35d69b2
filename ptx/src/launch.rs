//! How a kernel is started, and whether that fits it.

use crate::code::Function;
use crate::{Error, Module};

const MAX_BLOCK: u64 = 1024;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launch<'a> {
    /// Blocks in each dimension.
    pub grid: [u32; 3],
    /// Threads of a block in each dimension.
    pub block: [u32; 3],
    pub arguments: Vec<Argument<'a>>,
    /// The size of the `extern .shared` arrays.
    pub dynamic_shared: usize,
    /// A thread that executes more instructions is a runaway.
    pub thread_steps: u64,
    /// A launch that executes more is unsupported.
    pub total_steps: u64,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// The kernel gets the address of a copy.
    Buffer(&'a [u8]),
    /// The kernel gets these bytes.
    Value(&'a [u8]),
    /// The kernel gets the address of this many bytes of shared memory, as OpenCL's do.
    Shared(usize),
}

impl<'a> Launch<'a> {
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: Vec<Argument<'a>>) -> Launch<'a> {
        Launch {
            grid,
            block,
            arguments,
            dynamic_shared: 0,
            thread_steps: 50_000_000,
            total_steps: 300_000_000,
        }
    }

    pub(crate) fn threads_in_block(&self) -> u64 {
        self.block.iter().fold(1, |product, &size| product.saturating_mul(size.into()))
    }
}

impl Module {
    /// Whether there is such a kernel, and `launch` has the arguments and the block that it takes.
    pub fn check_launch(&self, kernel: &str, launch: &Launch) -> Result<(), Error> {
        self.kernel_for(kernel, launch).map(drop)
    }

    pub(crate) fn kernel_for(&self, name: &str, launch: &Launch) -> Result<&Function, Error> {
        let misfit = |key: &str, problem: String| Err(Error::Misfit { key: key.into(), problem });
        let is_it = |function: &&Function| function.is_kernel && function.name == name;
        let Some(kernel) = self.functions.iter().find(is_it) else {
            let names = self.kernels().collect::<Vec<_>>().join(", ");
            return misfit("entry", format!("there is no kernel `{name}`; the kernels are: {names}"));
        };
        let (threads, most) =
            (launch.threads_in_block(), kernel.max_threads.unwrap_or(MAX_BLOCK).min(MAX_BLOCK));
        if !(1..=most).contains(&threads) {
            return misfit("local", format!("a block of this kernel has 1 to {most} threads, not {threads}"));
        }
        if launch.grid.contains(&0) {
            return misfit("global", "the grid is empty".into());
        }
        if let Some(required) = kernel.required_block.filter(|&required| required != launch.block) {
            return misfit("local", format!("the kernel requires a block of {required:?}"));
        }
        let (takes, given) = (kernel.parameters.len(), launch.arguments.len());
        if takes != given {
            return misfit("args", format!("the kernel takes {takes} arguments, not {given}"));
        }
        for (at, (parameter, argument)) in kernel.parameters.iter().zip(&launch.arguments).enumerate() {
            let (fits, given) = match argument {
                Argument::Buffer(_) => (parameter.size == 8, "a buffer".into()),
                Argument::Shared(_) => (matches!(parameter.size, 4 | 8), "shared memory".into()),
                Argument::Value(_) if kernel.pointees[at].is_some() => {
                    return misfit(&format!("args[{at}]"), "the parameter is a pointer, not a value".into());
                }
                Argument::Value(bytes) => (parameter.size == bytes.len(), format!("{} bytes", bytes.len())),
            };
            if !fits {
                let problem = format!("the parameter is a value of {} bytes, not {given}", parameter.size);
                return misfit(&format!("args[{at}]"), problem);
            }
        }
        Ok(kernel)
    }
}
