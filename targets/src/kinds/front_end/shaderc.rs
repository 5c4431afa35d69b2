//! The shaderc library that is linked into the lab: glslang, and SPIRV-Tools' optimiser.
//!
//! The calls go to the crate's C bindings. Its safe wrapper takes only UTF-8 without NUL, where a
//! source must arrive byte for byte, and keeps the result of every failed compilation for ever.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use ::shaderc::{OptimizationLevel, ShaderKind, TargetEnv};
use shaderc_sys as sys;
use warpsmith_gen::case::Optimisation;

use super::options::{Options, Warnings};
use super::{Compiler, Identity, SOURCE_NAME, accepted, rejected};
use crate::target::Answer;
use crate::{Refusal, spirv};

/// The release that the crate bundles. The library has no call that tells.
const VERSION: &str = "2025.2";

/// Deeper than this, a file includes itself.
const MAX_INCLUDE_DEPTH: usize = 200;

pub(super) struct Shaderc(*mut sys::ShadercCompiler);

impl Shaderc {
    pub fn new() -> Result<Shaderc, String> {
        // SAFETY: the call has no preconditions.
        let compiler = unsafe { sys::shaderc_compiler_initialize() };
        if compiler.is_null() { Err("shaderc could not start".into()) } else { Ok(Shaderc(compiler)) }
    }
}

impl Drop for Shaderc {
    fn drop(&mut self) {
        // SAFETY: `new` made the compiler, and nothing else releases it.
        unsafe { sys::shaderc_compiler_release(self.0) }
    }
}

impl Compiler for Shaderc {
    fn identity(&self) -> Identity {
        Identity { family: "shaderc", version: VERSION.into(), file: None }
    }

    fn compile(&self, source: &[u8], options: &Options) -> Result<Answer, Refusal> {
        let name = CString::new(SOURCE_NAME).unwrap_or_default();
        // SAFETY: `source` goes with its length, and `options` outlives the compilation, whose include
        // callback reads it. The result's log is a C string and its bytes have the length that it
        // gives; both are copied before it is released.
        unsafe {
            let settings = settings(options);
            let result = sys::shaderc_compile_into_spv(
                self.0,
                source.as_ptr().cast(),
                source.len(),
                ShaderKind::Compute as i32,
                name.as_ptr(),
                c"main".as_ptr(),
                settings,
            );
            sys::shaderc_compile_options_release(settings);
            if result.is_null() {
                return Err(Refusal::Broken("shaderc is out of memory".into()));
            }
            let log =
                CStr::from_ptr(sys::shaderc_result_get_error_message(result)).to_string_lossy().into_owned();
            let answer = if sys::shaderc_result_get_compilation_status(result) == 0 {
                let (start, length) =
                    (sys::shaderc_result_get_bytes(result), sys::shaderc_result_get_length(result));
                accepted(spirv::words(slice::from_raw_parts(start.cast(), length)), log)
            } else {
                rejected(log)
            };
            sys::shaderc_result_release(result);
            Ok(answer)
        }
    }
}

/// The library's form of `options`, which it points to. The caller releases it.
fn settings(options: &Options) -> *mut sys::ShadercCompileOptions {
    let vulkan = ash::vk::make_api_version(0, 1, spirv::minors(options.spirv).1.into(), 0);
    let level = match options.optimisation {
        Optimisation::None => OptimizationLevel::Zero,
        Optimisation::Size => OptimizationLevel::Size,
        Optimisation::Performance => OptimizationLevel::Performance,
    };
    let dirs = (&raw const options.include_dirs).cast_mut().cast();
    // SAFETY: every call is on the object just made, and strings go with their lengths and are copied.
    unsafe {
        let settings = sys::shaderc_compile_options_initialize();
        sys::shaderc_compile_options_set_target_env(settings, TargetEnv::Vulkan as i32, vulkan);
        sys::shaderc_compile_options_set_include_callbacks(settings, include, release_include, dirs);
        if options.debug_info {
            sys::shaderc_compile_options_set_generate_debug_info(settings);
        }
        sys::shaderc_compile_options_set_optimization_level(settings, level as i32);
        match options.warnings {
            Warnings::Shown => {}
            Warnings::Hidden => sys::shaderc_compile_options_set_suppress_warnings(settings),
            Warnings::Errors => sys::shaderc_compile_options_set_warnings_as_errors(settings),
        }
        for (name, value) in &options.defines {
            let (name_start, value_start) = (name.as_ptr().cast(), value.as_ptr().cast());
            sys::shaderc_compile_options_add_macro_definition(
                settings,
                name_start,
                name.len(),
                value_start,
                value.len(),
            );
        }
        settings
    }
}

/// An included file's name and content; or no name, and what went wrong.
type Included = (Vec<u8>, Vec<u8>);

/// Searches as glslc does: beside the including file for `"name"`, and then in each `-I` folder.
fn find_include(name: &Path, beside: Option<&Path>, dirs: &[PathBuf], depth: usize) -> Included {
    if depth > MAX_INCLUDE_DEPTH {
        return (Vec::new(), b"Includes are nested too deeply.".into());
    }
    let paths = beside.into_iter().chain(dirs.iter().map(PathBuf::as_path)).map(|dir| dir.join(name));
    let found = paths.filter(|path| path.is_file()).find_map(|path| Some((fs::read(&path).ok()?, path)));
    found.map_or((Vec::new(), b"Cannot find or open include file.".into()), |(content, path)| {
        (path.into_os_string().into_vec(), content)
    })
}

extern "C" fn include(
    dirs: *mut c_void,
    name: *const c_char,
    style: c_int,
    includer: *const c_char,
    depth: usize,
) -> *mut sys::shaderc_include_result {
    const QUOTED: c_int = 0;
    // SAFETY: shaderc passes C strings, and the pointer that `settings` gave it.
    let (dirs, name, includer) =
        unsafe { (&*dirs.cast::<Vec<PathBuf>>(), CStr::from_ptr(name), CStr::from_ptr(includer)) };
    let [name, includer] = [name, includer].map(|text| Path::new(OsStr::from_bytes(text.to_bytes())));
    let beside = includer.parent().filter(|_| style == QUOTED && includer != Path::new(SOURCE_NAME));
    let included = Box::new(find_include(name, beside, dirs, depth));
    Box::into_raw(Box::new(sys::shaderc_include_result {
        source_name: included.0.as_ptr().cast(),
        source_name_length: included.0.len(),
        content: included.1.as_ptr().cast(),
        content_length: included.1.len(),
        user_data: Box::into_raw(included).cast(),
    }))
}

extern "C" fn release_include(_: *mut c_void, result: *mut sys::shaderc_include_result) {
    // SAFETY: shaderc hands back, once, the two boxes that `include` made.
    drop(unsafe { Box::from_raw(Box::from_raw(result).user_data.cast::<Included>()) });
}
