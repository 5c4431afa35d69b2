//! The validator and disassembler of SPIRV-Tools, which is part of shaderc's static library. They
//! cost no process per module, and need nothing installed.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

// The library that holds the functions below.
use shaderc_sys as _;
use warpsmith_gen::capabilities::SpirvVersion;

/// The rules that a buffer's members are held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockLayout {
    /// Those of every Vulkan device.
    Standard,
    /// Those of a device with `scalarBlockLayout`.
    Scalar,
}

#[repr(C)]
struct Binary {
    code: *const u32,
    words: usize,
}

#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    error: *const c_char,
}

#[repr(C)]
struct Text {
    start: *const c_char,
}

unsafe extern "C" {
    safe fn spvContextCreate(environment: c_int) -> *mut c_void;
    fn spvContextDestroy(context: *mut c_void);
    safe fn spvValidatorOptionsCreate() -> *mut c_void;
    fn spvValidatorOptionsDestroy(options: *mut c_void);
    fn spvValidatorOptionsSetScalarBlockLayout(options: *mut c_void, on: bool);
    fn spvValidatorOptionsSetFriendlyNames(options: *mut c_void, on: bool);
    fn spvValidateWithOptions(
        context: *const c_void,
        options: *const c_void,
        binary: *const Binary,
        diagnostic: *mut *mut Diagnostic,
    ) -> c_int;
    fn spvDiagnosticDestroy(diagnostic: *mut Diagnostic);
    fn spvBinaryToText(
        context: *const c_void,
        code: *const u32,
        words: usize,
        options: u32,
        text: *mut *mut Text,
        diagnostic: *mut *mut Diagnostic,
    ) -> c_int;
    fn spvTextDestroy(text: *mut Text);
}

/// The `spv_target_env` of the first Vulkan version that takes the module.
fn environment(module: &[u32]) -> c_int {
    match super::version(module) {
        SpirvVersion::V1_0 => 1,
        SpirvVersion::V1_3 => 18,
        SpirvVersion::V1_5 => 23,
        SpirvVersion::V1_6 => 25,
    }
}

/// Does what `spirv-val` does, for the first Vulkan version that takes the module. The error is the
/// validator's complaint.
pub fn validate(module: &[u32], layout: BlockLayout) -> Result<(), String> {
    validate_in(environment(module), module, layout)
}

/// The same for OpenCL's kind of module, by the rules of SPIR-V alone: those of an OpenCL version would
/// forbid what its extensions allow.
pub fn validate_kernel(module: &[u32]) -> Result<(), String> {
    const UNIVERSAL_1_6: c_int = 24;
    validate_in(UNIVERSAL_1_6, module, BlockLayout::Standard)
}

fn validate_in(environment: c_int, module: &[u32], layout: BlockLayout) -> Result<(), String> {
    let binary = Binary { code: module.as_ptr(), words: module.len() };
    let (context, options) = (spvContextCreate(environment), spvValidatorOptionsCreate());
    let mut diagnostic = ptr::null_mut();
    // SAFETY: `binary` borrows `module`; the library made the other pointers, and each is read before
    // it is destroyed, once. A diagnostic is null or holds a C string.
    unsafe {
        spvValidatorOptionsSetScalarBlockLayout(options, layout == BlockLayout::Scalar);
        spvValidatorOptionsSetFriendlyNames(options, false);
        let status = spvValidateWithOptions(context, options, &binary, &mut diagnostic);
        let complaint = diagnostic.as_ref().map(|said| CStr::from_ptr(said.error).to_string_lossy());
        let complaint = complaint.map_or(format!("error {status}"), |said| said.trim_end().to_owned());
        spvDiagnosticDestroy(diagnostic);
        spvValidatorOptionsDestroy(options);
        spvContextDestroy(context);
        if status == 0 { Ok(()) } else { Err(complaint) }
    }
}

/// The text that `spirv-dis` prints, unless the words are no module at all.
pub fn disassemble(module: &[u32]) -> Option<String> {
    const INDENT: u32 = 1 << 3;
    const FRIENDLY_NAMES: u32 = 1 << 6;
    let context = spvContextCreate(environment(module));
    let (mut text, options) = (ptr::null_mut(), INDENT | FRIENDLY_NAMES);
    // SAFETY: the pointer and length are those of `module`. `text` stays null or holds a C string,
    // which is copied before it is destroyed.
    unsafe {
        spvBinaryToText(context, module.as_ptr(), module.len(), options, &mut text, ptr::null_mut());
        let copy = text.as_ref().map(|text| CStr::from_ptr(text.start).to_string_lossy().into_owned());
        spvTextDestroy(text);
        spvContextDestroy(context);
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::front_end::tests::module_of;

    #[test]
    fn scalar_layout_is_valid_only_where_it_is_allowed() {
        let module = module_of(
            "#extension GL_EXT_scalar_block_layout : require
            layout(scalar, binding = 0) buffer B { vec3 v[]; };
            void main() { v[1] = v[0]; }",
        );
        assert_eq!(validate(&module, BlockLayout::Scalar), Ok(()));
        assert!(validate(&module, BlockLayout::Standard).unwrap_err().contains("stride 12"));
        assert!(disassemble(&module).unwrap().contains("ArrayStride 12"));
    }

    #[test]
    fn other_words_are_no_module() {
        assert!(validate(&[], BlockLayout::Standard).is_err());
        assert!(validate(&[1; 9], BlockLayout::Standard).unwrap_err().contains("magic"));
        assert_eq!(disassemble(&[1; 9]), None);
    }
}
