//! NVRTC's C interface. Each signature is as `nvrtc.h` has it.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

use libloading::Library;

pub const SUCCESS: c_int = 0;
pub const OUT_OF_MEMORY: c_int = 1;
pub const INVALID_OPTION: c_int = 5;
pub const COMPILATION: c_int = 6;

type Program = *mut c_void;
type Strings = *const *const c_char;

/// One of a program's texts: a call for its size, NUL included, and one that copies it out.
type Text =
    (unsafe extern "C" fn(Program, *mut usize) -> c_int, unsafe extern "C" fn(Program, *mut u8) -> c_int);

pub struct Nvrtc {
    create:
        unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Strings, Strings) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, Strings) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    log: Text,
    ptx: Text,
    _libraries: (Library, Option<Library>),
}

pub struct Compiled {
    pub status: c_int,
    pub log: String,
    pub ptx: Vec<u8>,
}

impl Nvrtc {
    /// NVRTC asks the dynamic linker for its `builtins` by name, and finds them only if they are loaded.
    pub fn load(library: &Path, builtins: Option<&Path>) -> Result<Nvrtc, libloading::Error> {
        // SAFETY: this is a worker, which is there to run the library's code. Each type is its function's,
        // and the library stays loaded for as long as the pointers are kept.
        unsafe {
            let builtins = builtins.map(|file| Library::new(file)).transpose()?;
            let library = Library::new(library)?;
            Ok(Nvrtc {
                create: *library.get(b"nvrtcCreateProgram")?,
                compile: *library.get(b"nvrtcCompileProgram")?,
                destroy: *library.get(b"nvrtcDestroyProgram")?,
                log: (*library.get(b"nvrtcGetProgramLogSize")?, *library.get(b"nvrtcGetProgramLog")?),
                ptx: (*library.get(b"nvrtcGetPTXSize")?, *library.get(b"nvrtcGetPTX")?),
                _libraries: (library, builtins),
            })
        }
    }

    pub fn compile(&self, source: &CStr, options: &[CString]) -> Compiled {
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (mut program, name) = (ptr::null_mut(), c"kernel.cu".as_ptr());
        // SAFETY: every string ends in NUL and outlives the program, which is used only once it is made.
        // Each text is copied into as many bytes as NVRTC asked for.
        unsafe {
            let status = (self.create)(&mut program, source.as_ptr(), name, 0, ptr::null(), ptr::null());
            if status != SUCCESS {
                return Compiled { status, log: String::new(), ptx: Vec::new() };
            }
            let status = (self.compile)(program, options.len() as c_int, options.as_ptr());
            let [log, ptx] = [self.log, self.ptx].map(|(measure, copy)| {
                let mut size = 0;
                measure(program, &mut size);
                let mut text = vec![0; size + 1];
                if size > 0 {
                    copy(program, text.as_mut_ptr());
                }
                text.truncate(text.iter().position(|&byte| byte == 0).unwrap_or(size));
                text
            });
            (self.destroy)(&mut program);
            Compiled { status, log: String::from_utf8_lossy(&log).into_owned(), ptx }
        }
    }
}
