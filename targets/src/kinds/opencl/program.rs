//! A program object. `opencl3`'s own takes its source as `str`, and a user's kernel is any bytes.

use std::ffi::CString;
use std::ptr;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::{CL_INVALID_BUILD_OPTIONS, CL_INVALID_KERNEL_NAME, CL_INVALID_OPERATION};
use opencl3::kernel::{Kernel, create_kernel};
use opencl3::program::{
    CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG, CL_PROGRAM_KERNEL_NAMES, CL_PROGRAM_NUM_KERNELS,
    build_program, create_program_with_il, get_program_build_info, get_program_info, release_program,
};
use opencl3::types::{cl_int, cl_program};

pub struct Program(cl_program);

impl Program {
    pub fn new(context: &Context, source: &[u8]) -> Result<Program, cl_int> {
        // A length of 0 means that the text ends in NUL, so an empty source needs one.
        let text = [source, b"\0"].concat();
        let runtime = cl3::load_library().as_ref().map_err(|_| CL_INVALID_OPERATION)?;
        let mut status = CL_INVALID_OPERATION;
        let program = runtime.clCreateProgramWithSource(
            context.get(),
            1,
            &text.as_ptr().cast(),
            &source.len(),
            &mut status,
        );
        program.filter(|_| status == 0).map(Program).ok_or(status)
    }

    pub fn of_module(context: &Context, module: &[u8]) -> Result<Program, cl_int> {
        create_program_with_il(context.get(), module).map(Program)
    }

    pub fn build(&self, device: &Device, options: &str) -> Result<(), cl_int> {
        let options = CString::new(options).map_err(|_| CL_INVALID_BUILD_OPTIONS)?;
        build_program(self.0, &[device.id()], &options, None, ptr::null_mut())
    }

    pub fn log(&self, device: &Device) -> String {
        get_program_build_info(self.0, device.id(), CL_PROGRAM_BUILD_LOG)
            .map(String::from)
            .unwrap_or_default()
    }

    /// Of a program without kernels, some drivers fail the query and PoCL answers with stray bytes.
    pub fn kernel_names(&self) -> Vec<String> {
        if get_program_info(self.0, CL_PROGRAM_NUM_KERNELS).is_ok_and(|count| usize::from(count) == 0) {
            return Vec::new();
        }
        let names = get_program_info(self.0, CL_PROGRAM_KERNEL_NAMES).map(String::from).unwrap_or_default();
        names.split(';').filter(|name| !name.is_empty()).map(String::from).collect()
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel, cl_int> {
        create_kernel(self.0, &CString::new(name).map_err(|_| CL_INVALID_KERNEL_NAME)?).map(Kernel::new)
    }

    /// Only the work that this makes the driver do matters, and not its result.
    pub fn make_binary(&self) {
        let _ = get_program_info(self.0, CL_PROGRAM_BINARY_SIZES);
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is the one reference that creating the program gave.
        let _ = unsafe { release_program(self.0) };
    }
}
