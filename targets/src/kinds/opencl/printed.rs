//! Catches what a kernel prints, which a driver writes to the process's standard output.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;

use nix::unistd::{dup, dup2_stdout};

/// Standard output goes to a file for as long as this lasts.
pub struct Capture {
    file: File,
    before: OwnedFd,
}

impl Capture {
    pub fn start() -> io::Result<Capture> {
        let capture = Capture { file: tempfile::tempfile()?, before: dup(io::stdout())? };
        flush();
        dup2_stdout(&capture.file)?;
        Ok(capture)
    }

    /// The text, cut or filled with zeros to a length.
    pub fn text(&self, length: usize) -> io::Result<Vec<u8>> {
        flush();
        let (mut file, mut text) = (&self.file, Vec::new());
        file.rewind()?;
        file.take(length as u64).read_to_end(&mut text)?;
        text.resize(length, 0);
        Ok(text)
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        flush();
        let _ = dup2_stdout(&self.before);
    }
}

fn flush() {
    // SAFETY: a null stream stands for all of the C library's.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
