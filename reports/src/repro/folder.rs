//! Puts a repro's files on disk so that neither a crash nor a user's own files come to harm.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::{Files, record};
use crate::Error;

/// Every name that a repro folder may hold. Any other file there is the user's.
const OURS: [&str; 20] = [
    "kernel.cu",
    "kernel.cu.json",
    "kernel.ptx",
    "repro.cu",
    "kernel.cl",
    "kernel.cl.json",
    "shader.comp",
    "shader.comp.json",
    "report.md",
    "repro.c",
    "repro.sh",
    "run.c",
    "compile.rs",
    "piglit.cl",
    "repro.amber",
    record::MODULE,
    record::PROGRAM,
    record::ACTUAL,
    record::WITNESSED,
    record::NAME,
];

/// A new folder appears whole. In one that exists, each file is replaced whole.
pub fn write(files: &Files, dir: &Path) -> Result<(), Error> {
    let is_repro = dir.join(record::NAME).exists();
    match files.iter().map(|(name, _)| dir.join(name)).find(|path| !is_repro && path.exists()) {
        Some(path) => Err(Error::InTheWay(path)),
        None => put(files, dir, is_repro).map_err(|error| Error::Write(dir.into(), error)),
    }
}

fn put(files: &Files, dir: &Path, is_repro: bool) -> io::Result<()> {
    let (dir, exists) = (std::path::absolute(dir)?, dir.exists());
    let home = if exists { &dir } else { dir.parent().unwrap_or(&dir) };
    fs::create_dir_all(home)?;
    let staging = tempfile::Builder::new().prefix(".partial-").tempdir_in(home)?;
    for (name, bytes) in files {
        let mut file = File::create(staging.path().join(name))?;
        file.write_all(bytes)?;
        if name.ends_with(".sh") {
            file.set_permissions(Permissions::from_mode(0o755))?;
        }
        file.sync_all()?;
    }
    if !exists {
        return fs::rename(staging.path(), &dir).map(|()| drop(staging.keep()));
    }
    for name in OURS {
        if files.iter().any(|(written, _)| written == name) {
            fs::rename(staging.path().join(name), dir.join(name))?;
        } else if is_repro && dir.join(name).exists() {
            fs::remove_file(dir.join(name))?;
        }
    }
    Ok(())
}
