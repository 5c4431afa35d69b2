//! What clang is told for each back end.

use std::path::Path;

use warpsmith_gen::Feature::{self, GenericAddressSpace, Half, HalfIeee, OpenclC2, OpenclC3};
use warpsmith_install::{DEBIAN, WHEELS};

use super::ROCM_LLVM;
use crate::Form;
use crate::places::entries;

pub struct BackEnd {
    pub family: &'static str,
    pub title: &'static str,
    pub gives: Option<Form>,
    pub args: &'static [&'static str],
    /// The arguments that link the built-ins, given the prefix and clang's major version; none if the
    /// libraries are not there.
    pub libraries: fn(&Path, u32) -> Option<Vec<String>>,
    /// Besides a typical device's.
    pub features: &'static [Feature],
    pub levels: &'static [&'static str],
    /// One of each list may be added. Of two that conflict, clang takes the later.
    pub switches: &'static [&'static [&'static str]],
}

/// Of the three, only AMDGPU claims to satisfy it.
const VERIFY: &str = "-mllvm=-verify-machineinstrs";

pub static BACK_ENDS: [BackEnd; 3] = [
    BackEnd {
        family: "llvm-amdgpu",
        title: "clang for AMDGPU",
        gives: None,
        args: &["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", VERIFY, "-c"],
        libraries: rocm,
        features: &[Half, HalfIeee, OpenclC2, GenericAddressSpace],
        levels: &["-O2"],
        switches: &[
            &[
                "-mcpu=gfx803",
                "-mcpu=gfx900",
                "-mcpu=gfx90a",
                "-mcpu=gfx942",
                "-mcpu=gfx950",
                "-mcpu=gfx1030",
                "-mcpu=gfx1151",
                "-mcpu=gfx1201",
            ],
            &["-mwavefrontsize64"],
            &["-O0", "-O1", "-O3", "-Os"],
        ],
    },
    BackEnd {
        family: "llvm-nvptx",
        title: "clang for NVPTX",
        gives: Some(Form::Ptx),
        args: &["--target=nvptx64-nvidia-cuda", "-march=sm_80", "-nogpulib", "-S"],
        libraries: libclc,
        features: &[],
        levels: &["-O0", "-O2"],
        switches: &[&["-march=sm_75", "-march=sm_90"], &["-O1", "-O3", "-Os"]],
    },
    BackEnd {
        family: "llvm-spirv",
        title: "clang for SPIR-V",
        gives: Some(Form::OpenClSpirv),
        // The last version that an OpenCL specification requires of a device.
        args: &["--target=spirv64v1.2", "-fintegrated-objemitter", "-c"],
        libraries: |_, major| (major >= 20).then(Vec::new),
        features: &[Half, HalfIeee, OpenclC2, OpenclC3, GenericAddressSpace],
        levels: &["-O0", "-O2"],
        switches: &[&["-O1", "-O3"]],
    },
];

fn rocm(prefix: &Path, _: u32) -> Option<Vec<String>> {
    let folder = format!("usr/lib/llvm-{ROCM_LLVM}/lib/clang/{ROCM_LLVM}/amdgcn/bitcode");
    let folder = prefix.join(DEBIAN).join(folder);
    let linked = format!("--rocm-device-lib-path={}", folder.display());
    Some(vec![if folder.is_dir() { linked } else { "-nogpulib".into() }])
}

fn libclc(prefix: &Path, major: u32) -> Option<Vec<String>> {
    let newer = format!("usr/lib/llvm-{major}/lib/clang/{major}/lib/nvptx64-nvidia-cuda/libclc.bc");
    let places = [newer.as_str(), "usr/lib/clc/nvptx64--nvidiacl.bc"];
    let libclc = places.iter().map(|place| prefix.join(DEBIAN).join(place)).find(|file| file.exists())?;
    let toolkit = entries(&prefix.join(WHEELS).join("nvidia")).pop()?;
    let link = |file: &Path| {
        ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", &file.to_string_lossy()].map(String::from)
    };
    Some([link(&libclc), link(&toolkit.join("nvvm/libdevice/libdevice.10.bc"))].concat())
}
