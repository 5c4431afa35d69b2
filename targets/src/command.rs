//! Runs a compiler that is a command, from within a worker and never through a shell.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs, thread};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::Signal;
use nix::unistd::{AccessFlags, access};

use crate::{Outcome, Stage};

const OUTPUT_KEPT: u64 = 1 << 20;

pub struct Finished {
    pub status: ExitStatus,
    /// Its stdout and stderr, in the order written.
    pub output: String,
}

impl Finished {
    /// The outcome, if a signal ended it.
    pub fn crash(&self, stage: Stage) -> Option<Outcome> {
        self.status.signal()?;
        Some(Outcome::Crashed { stage, cause: cause_of_death(self.status), frames: Vec::new() })
    }
}

/// Where the executable `name` is: on `PATH`, unless it holds a slash.
pub fn find(name: impl AsRef<Path>) -> Option<PathBuf> {
    let name = name.as_ref();
    let folders = match name.components().count() {
        1 => env::split_paths(&env::var_os("PATH")?).collect(),
        _ => vec![env::current_dir().ok()?],
    };
    let is_executable = |path: &PathBuf| path.is_file() && access(path, AccessFlags::X_OK).is_ok();
    folders.into_iter().map(|folder| folder.join(name)).find(is_executable)
}

/// A command for `program`. One that was installed from Debian starts with the libraries that came with it.
pub fn new(program: &Path) -> Command {
    let Some(launcher) = warpsmith_install::launcher(program) else { return Command::new(program) };
    let mut command = Command::new(launcher);
    command.arg(program);
    command
}

pub fn run(program: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> io::Result<Finished> {
    let mut command = new(program);
    command.args(args);
    finish(command)
}

/// Returns when the command itself ends, though a child that it left behind may hold its output open.
pub fn finish(mut command: Command) -> io::Result<Finished> {
    let ((reader, writer), (ended, running)) = (io::pipe()?, io::pipe()?);
    fcntl(&reader, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    let mut child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    let waiter = thread::spawn(move || {
        let _running = running;
        child.wait()
    });
    let (mut output, mut is_last) = (Vec::new(), false);
    while !is_last {
        let mut sources =
            [reader.as_fd(), ended.as_fd()].map(|source| PollFd::new(source, PollFlags::POLLIN));
        is_last = poll(&mut sources, PollTimeout::NONE).is_ok() && sources[1].any() == Some(true);
        // It ends by finding the pipe empty.
        let _ = (&reader).take(OUTPUT_KEPT).read_to_end(&mut output);
        output.truncate(OUTPUT_KEPT as usize);
    }
    let status = waiter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    Ok(Finished { status, output: String::from_utf8_lossy(&output).into_owned() })
}

/// Such as `SIGSEGV` or `exit status 3`.
pub fn cause_of_death(status: ExitStatus) -> String {
    match status.signal().map(Signal::try_from) {
        Some(Ok(signal)) => signal.as_str().into(),
        _ => status.code().map_or(status.to_string(), |code| format!("exit status {code}")),
    }
}

/// Whether one of Mesa's shims is loaded, behind which a GPU driver sees a chip that executes nothing.
pub fn is_shimmed() -> bool {
    fs::read_to_string("/proc/self/maps").is_ok_and(|maps| maps.contains("_drm_shim.so"))
}

/// The file of the first loaded library whose name starts with `stem`.
pub fn loaded_library(stem: &str) -> Option<PathBuf> {
    let maps = fs::read_to_string("/proc/self/maps").ok()?;
    let mut files = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    files
        .find(|file| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(stem)))
        .map(Into::into)
}
