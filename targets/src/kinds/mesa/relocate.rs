//! Debian's rusticl looks for clang's headers and for libclc where the system would have them. There
//! it finds none, or those of another release, whose faults it would then be blamed for.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{fs, io};

use bstr::ByteSlice;
use warpsmith_install::{DEBIAN, ROOT};

use super::RUSTICL;
use crate::file;
use crate::places::entries;

const LIBCLC: &str = "/usr/lib/clc/";

pub fn rusticl(prefix: &Path) -> io::Result<()> {
    let root = prefix.join(DEBIAN);
    // clang looks in `../lib/clang` from its own library's folder.
    let llvm = entries(&root.join("usr/lib")).into_iter().rfind(|folder| folder.join("lib/clang").is_dir());
    if let Some(name) = llvm.as_deref().and_then(Path::file_name) {
        symlink(Path::new(name).join("lib"), root.join("usr/lib/lib"))?;
    }
    // No variable names libclc, so its path is rewritten in the library, to one of the same length.
    let here = format!("{ROOT}/cl/");
    debug_assert_eq!(here.len(), LIBCLC.len());
    symlink(LIBCLC.trim_matches('/'), root.join("cl"))?;
    let library = root.join(RUSTICL);
    file::replace(&library, fs::read(&library)?.replace(LIBCLC, here))
}
