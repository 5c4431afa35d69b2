//! Loads a module into the current context, runs its kernel once, and reads the buffers back.
//!
//! An error from a running kernel is sticky: the context, and with it the process, can do nothing more.
//! Every unexpected error is therefore a crash, after which the lab replaces the worker.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr;

use elf::ElfBytes;
use elf::endian::AnyEndian;
use warpsmith_gen::case::{Arg, Origin};
use warpsmith_ptx::Module;

use super::api::{self, Address, Driver, Failed, Handle, Status};
use crate::kinds::nvidia::{self, Grid, Misfit};
use crate::target::{Answer, Job};
use crate::{Form, Outcome, Refusal, Stage};

/// Marks a kernel in a cubin's symbol table.
const STO_CUDA_ENTRY: u8 = 0x10;
/// More dynamic shared memory than this must be asked for.
const PLAIN_SHARED: usize = 48 << 10;

enum Stop {
    Failed(Failed),
    Misfit(Misfit),
    Unsupported(String),
}

impl From<Failed> for Stop {
    fn from(failed: Failed) -> Stop {
        Stop::Failed(failed)
    }
}

/// What one job holds on the device.
struct Session<'a> {
    driver: &'a Driver,
    stage: Stage,
    log: String,
    module: Option<Handle>,
    buffers: Vec<Address>,
}

pub fn attempt(
    driver: &Driver,
    job: &Job,
    shared: usize,
    enter: &mut dyn FnMut(Stage),
) -> Result<Answer, Refusal> {
    let mut session =
        Session { driver, stage: Stage::Link, log: String::new(), module: None, buffers: Vec::new() };
    let outcome = match session.attempt(job, shared, enter) {
        Ok(outcome) => outcome,
        Err(Stop::Misfit(misfit)) => return nvidia::misfit(&job.case, misfit),
        Err(Stop::Unsupported(reason)) => Outcome::Unsupported { reason },
        Err(Stop::Failed(failed)) => {
            let (status, call, stage, cause) =
                (failed.status, failed.call, session.stage, driver.explain(failed));
            match status {
                Status::INVALID_PTX => Outcome::Rejected { stage },
                // A block or a grid past the limits of the device, or of this kernel.
                Status::INVALID_VALUE if matches!(call, "cuLaunchKernel" | "cuFuncSetAttribute") => {
                    Outcome::Unsupported {
                        reason: format!("it lacks the resources for this launch ({cause})"),
                    }
                }
                Status::OUT_OF_MEMORY
                | Status::LAUNCH_OUT_OF_RESOURCES
                | Status::NO_BINARY_FOR_GPU
                | Status::UNSUPPORTED_PTX_VERSION
                | Status::JIT_COMPILER_NOT_FOUND
                | Status::JIT_COMPILATION_DISABLED => Outcome::Unsupported { reason: cause },
                _ => Outcome::Crashed { stage, cause, frames: Vec::new() },
            }
        }
    };
    Ok(Answer::new(outcome, session.log.clone()))
}

impl Session<'_> {
    fn attempt(&mut self, job: &Job, shared: usize, enter: &mut dyn FnMut(Stage)) -> Result<Outcome, Stop> {
        enter(Stage::Link);
        let module = self.load(job.bytes())?;
        if !job.run {
            return Ok(Outcome::Accepted);
        }
        let (driver, launch) = (self.driver, &job.case.launch);
        let Grid { blocks: [x, y, z], threads: [width, height, depth] } =
            Grid::of(launch).map_err(Stop::Misfit)?;
        let (name, mut function) = (kernel_name(job)?, ptr::null_mut());
        // SAFETY: the module is loaded, and the name is a C string.
        unsafe { (driver.function)(&mut function, module, name.as_ptr()) }.of("cuModuleGetFunction")?;
        let mut values = Vec::new();
        for arg in &launch.args {
            match arg {
                Arg::Buffer(buffer) => values.push(self.upload(&buffer.bytes)?.to_ne_bytes().to_vec()),
                Arg::Value { bytes, .. } => values.push(bytes.clone()),
                // Shared memory is no parameter, and `Grid::of` has refused the rest.
                _ => {}
            }
        }
        if job.case.origin != Origin::Generated {
            self.check_parameters(function, &values).map_err(Stop::Misfit)?;
        }
        let mut parameters: Vec<*mut c_void> =
            values.iter_mut().map(|value| value.as_mut_ptr().cast()).collect();
        let bytes = c_int::try_from(shared).unwrap_or(c_int::MAX);
        // SAFETY: there is a value of the right size for each parameter, which the driver copies during the
        // call. Whatever the kernel then does, it does in this worker's context.
        unsafe {
            if shared > PLAIN_SHARED {
                let attribute = api::FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                (driver.set_function_attribute)(function, attribute, bytes).of("cuFuncSetAttribute")?;
            }
            self.stage = Stage::Run;
            enter(Stage::Run);
            let (stream, given, extra) = (ptr::null_mut(), parameters.as_mut_ptr(), ptr::null_mut());
            (driver.launch)(function, x, y, z, width, height, depth, bytes as u32, stream, given, extra)
                .of("cuLaunchKernel")?;
            (driver.synchronize)().of("cuCtxSynchronize")?;
        }
        let mut addresses = self.buffers.iter();
        let read = |arg: &Arg| match arg.buffer().and_then(|buffer| Some((buffer, addresses.next()?))) {
            Some((buffer, &address)) => self.download(address, buffer.bytes.len()),
            None => Ok(Vec::new()),
        };
        Ok(Outcome::Ran(launch.args.iter().map(read).collect::<Result<_, _>>()?))
    }

    fn load(&mut self, code: &[u8]) -> Result<Handle, Failed> {
        let (image, mut log, mut module) = ([code, &[0]].concat(), vec![0u8; 16 << 10], ptr::null_mut());
        let mut options = [api::JIT_ERROR_LOG_BUFFER, api::JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
        // SAFETY: the image is a cubin, or PTX that ends in NUL. There are two options, the second of which
        // is a number in place of a pointer: the room in the first.
        let status = unsafe {
            (self.driver.load_module)(
                &mut module,
                image.as_ptr().cast(),
                2,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        };
        self.log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy().into();
        status.of("cuModuleLoadDataEx")?;
        Ok(*self.module.insert(module))
    }

    /// The driver reads as many values as the kernel has parameters, however many there are.
    fn check_parameters(&self, function: Handle, values: &[Vec<u8>]) -> Result<(), Misfit> {
        let Some(parameter) = self.driver.parameter else { return Ok(()) };
        let size_of = |index| {
            let (mut offset, mut size) = (0, 0);
            // SAFETY: the function is loaded. An index past its last parameter is an error, and harmless.
            (unsafe { parameter(function, index, &mut offset, &mut size) } == Status::SUCCESS).then_some(size)
        };
        let (sizes, given): (Vec<_>, Vec<_>) =
            ((0..).map_while(size_of).collect(), values.iter().map(Vec::len).collect());
        let problem = || format!("the kernel's parameters have {sizes:?} bytes, not {given:?}");
        if sizes == given { Ok(()) } else { Err(("args".into(), problem())) }
    }

    fn upload(&mut self, bytes: &[u8]) -> Result<Address, Failed> {
        let mut address = 0;
        // SAFETY: the allocation, which may not be empty, is at least as long as the copy.
        unsafe {
            (self.driver.allocate)(&mut address, bytes.len().max(1)).of("cuMemAlloc")?;
            self.buffers.push(address);
            (self.driver.upload)(address, bytes.as_ptr().cast(), bytes.len()).of("cuMemcpyHtoD")?;
        }
        Ok(address)
    }

    fn download(&self, address: Address, size: usize) -> Result<Vec<u8>, Failed> {
        let mut bytes = vec![0u8; size];
        // SAFETY: both sides have `size` bytes, and the copy is over when the call returns.
        unsafe { (self.driver.download)(bytes.as_mut_ptr().cast(), address, size) }.of("cuMemcpyDtoH")?;
        Ok(bytes)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // SAFETY: each was made in this context and is freed once. In a lost context the calls only fail.
        unsafe {
            for &address in &self.buffers {
                (self.driver.free)(address);
            }
            if let Some(module) = self.module {
                (self.driver.unload_module)(module);
            }
        }
    }
}

fn kernel_name(job: &Job) -> Result<CString, Stop> {
    let names = match job.form() {
        Form::Cubin => kernels_of_cubin(job.bytes()),
        _ => Module::parse(&String::from_utf8_lossy(job.bytes()))
            .ok()
            .map(|module| module.kernels().map(String::from).collect()),
    };
    // A module that cannot be read here may still hold a kernel of just the name that the launch gives.
    let names = names.or_else(|| Some(vec![job.case.launch.entry.clone()?]));
    let names =
        names.ok_or_else(|| Stop::Unsupported("its kernels cannot be listed; give `entry`".into()))?;
    let name = nvidia::entry(&job.case.launch, &names.iter().map(String::as_str).collect::<Vec<_>>());
    Ok(CString::new(name.map_err(Stop::Misfit)?).unwrap_or_default())
}

fn kernels_of_cubin(cubin: &[u8]) -> Option<Vec<String>> {
    let file = ElfBytes::<AnyEndian>::minimal_parse(cubin).ok()?;
    let (symbols, names) = file.symbol_table().ok()??;
    let kernels = symbols.iter().filter(|symbol| symbol.st_other & STO_CUDA_ENTRY != 0);
    kernels.map(|symbol| names.get(symbol.st_name as usize).ok().map(String::from)).collect()
}
