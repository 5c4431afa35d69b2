//! The CUDA driver's C interface. Each name, number and signature is as `cuda.h` has it.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;

use libloading::Library;

pub type Handle = *mut c_void;
pub type Address = u64;

/// A `CUresult`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(c_int);

impl Status {
    pub const SUCCESS: Status = Status(0);
    pub const INVALID_VALUE: Status = Status(1);
    pub const OUT_OF_MEMORY: Status = Status(2);
    pub const NO_DEVICE: Status = Status(100);
    pub const NO_BINARY_FOR_GPU: Status = Status(209);
    pub const INVALID_PTX: Status = Status(218);
    pub const JIT_COMPILER_NOT_FOUND: Status = Status(221);
    pub const UNSUPPORTED_PTX_VERSION: Status = Status(222);
    pub const JIT_COMPILATION_DISABLED: Status = Status(223);
    pub const LAUNCH_OUT_OF_RESOURCES: Status = Status(701);

    pub fn of(self, call: &'static str) -> Result<(), Failed> {
        if self == Status::SUCCESS { Ok(()) } else { Err(Failed { call, status: self }) }
    }
}

pub struct Failed {
    pub call: &'static str,
    pub status: Status,
}

pub const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
pub const COMPUTE_CAPABILITY_MINOR: c_int = 76;
pub const JIT_ERROR_LOG_BUFFER: c_int = 5;
pub const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;
pub const FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;

macro_rules! functions {
    ($($field:ident: $name:literal ($($parameter:ty),*);)*) => {
        pub struct Driver {
            $(pub $field: unsafe extern "C" fn($($parameter),*) -> Status,)*
            /// `cuFuncGetParamInfo`, which came with CUDA 12.4.
            pub parameter: Option<unsafe extern "C" fn(Handle, usize, *mut usize, *mut usize) -> Status>,
            _library: Library,
        }

        impl Driver {
            pub fn load(name: &str) -> Result<Driver, libloading::Error> {
                // SAFETY: this is a worker, which is there to run the library's code. Each type is its
                // function's, and the library stays loaded for as long as the pointers are kept.
                unsafe {
                    let library = Library::new(name)?;
                    let parameter = library.get(b"cuFuncGetParamInfo").ok().map(|symbol| *symbol);
                    Ok(Driver { $($field: *library.get($name.as_bytes())?,)* parameter, _library: library })
                }
            }
        }
    };
}

functions! {
    init: "cuInit" (c_uint);
    error_name: "cuGetErrorName" (Status, *mut *const c_char);
    version: "cuDriverGetVersion" (*mut c_int);
    device_count: "cuDeviceGetCount" (*mut c_int);
    device: "cuDeviceGet" (*mut c_int, c_int);
    device_name: "cuDeviceGetName" (*mut c_char, c_int, c_int);
    device_uuid: "cuDeviceGetUuid_v2" (*mut [u8; 16], c_int);
    device_attribute: "cuDeviceGetAttribute" (*mut c_int, c_int, c_int);
    retain_context: "cuDevicePrimaryCtxRetain" (*mut Handle, c_int);
    set_context: "cuCtxSetCurrent" (Handle);
    synchronize: "cuCtxSynchronize" ();
    load_module: "cuModuleLoadDataEx" (*mut Handle, *const c_void, c_uint, *mut c_int, *mut *mut c_void);
    unload_module: "cuModuleUnload" (Handle);
    function: "cuModuleGetFunction" (*mut Handle, Handle, *const c_char);
    set_function_attribute: "cuFuncSetAttribute" (Handle, c_int, c_int);
    allocate: "cuMemAlloc_v2" (*mut Address, usize);
    free: "cuMemFree_v2" (Address);
    upload: "cuMemcpyHtoD_v2" (Address, *const c_void, usize);
    download: "cuMemcpyDtoH_v2" (*mut c_void, Address, usize);
    launch: "cuLaunchKernel" (
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
    );
}

impl Driver {
    /// Such as `cuCtxSynchronize returned CUDA_ERROR_ILLEGAL_ADDRESS`.
    pub fn explain(&self, Failed { call, status }: Failed) -> String {
        let mut name = ptr::null();
        // SAFETY: the driver sets `name` to a static C string, or to null for a number that it does not know.
        let name = unsafe {
            (self.error_name)(status, &mut name);
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        };
        format!("{call} returned {}", name.unwrap_or_else(|| status.0.to_string()))
    }
}
