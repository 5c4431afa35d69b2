//! The worker's side: load what the lab names, then answer one request after another.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::mpsc;
use std::{env, thread};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::{dup2_stdin, getpid};

use super::process::SCRATCH;
use super::protocol::{self, Event, Go, Inbox, Packed, Report, Request};
use super::{orphans, trap};
use crate::kind::Spec;
use crate::{Refusal, Stage, clock, kinds};

/// Serves the lab that started this process, and returns only if that fails.
pub fn serve() -> io::Result<()> {
    let scratch = env::var_os(SCRATCH).map(PathBuf::from);
    let scratch = scratch.ok_or_else(|| io::Error::other("only the lab itself starts workers"))?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    dup2_stdin(File::open("/dev/null")?)?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    nix::sys::prctl::set_name(c"warpsmith-serve")?;
    // If the machine runs out of memory first, the kernel should kill a worker and not the lab.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    trap::install(&scratch)?;
    orphans::adopt()?;
    let watched = socket.try_clone()?;
    let (started, wait) = mpsc::channel::<()>();
    let watcher = thread::spawn(move || {
        drop(started);
        die_with_the_lab(&watched, scratch);
    });
    // A thread needs the dynamic linker's lock to start, and a driver may hang while loading.
    let _ = wait.recv();
    let served = answer_requests(&socket);
    socket.shutdown(std::net::Shutdown::Both)?;
    let _ = watcher.join();
    served
}

/// The socket closes however the lab ends. `PR_SET_PDEATHSIG` would fire as soon as the thread that
/// started the worker ended, and would leave the worker's children and folder behind.
fn die_with_the_lab(socket: &UnixStream, scratch: PathBuf) {
    // A hang-up is reported whatever is asked for.
    while poll(&mut [PollFd::new(socket.as_fd(), PollFlags::empty())], PollTimeout::NONE).is_err() {}
    orphans::kill_descendants(std::process::id());
    // A compiler that is still at work may add a file while the folder is being emptied.
    let _ = (0..10).find(|_| fs::remove_dir_all(&scratch).is_ok());
    let _ = killpg(getpid(), Signal::SIGKILL);
}

fn answer_requests(socket: &UnixStream) -> io::Result<()> {
    let report =
        |event| protocol::send(socket, &Report { cpu: clock::process_cpu() + clock::children_cpu(), event });
    let mut inbox = Inbox::default();
    let spec: Spec = inbox.receive(socket)?;
    let opened = (kinds::of(&spec).open)(&spec);
    let described = opened.as_ref().map(|targets| targets.iter().map(|target| target.describe()).collect());
    report(Event::Opened(described.map_err(String::clone)))?;
    let mut targets = opened.unwrap_or_default();
    loop {
        let request: Request = inbox.receive(socket)?;
        let (device, job) = (request.device, request.into_job());
        let mut has_turn = false;
        let mut enter = |stage| {
            trap::cover_new_threads();
            let wants_turn = job.in_turn && stage == Stage::Run;
            let event = if wants_turn { Event::AwaitsTurn } else { Event::EndsTurn };
            if std::mem::replace(&mut has_turn, wants_turn) != wants_turn
                && report(event).and_then(|()| inbox.receive::<Go>(socket)).is_err()
            {
                // The lab has gone, and nothing may run out of turn.
                loop {
                    thread::park();
                }
            }
            // If the lab has gone, the watcher ends this process.
            let _ = report(Event::Entered(stage));
        };
        let answer = match targets.get_mut(device) {
            Some(target) => target.attempt(&job, &mut enter),
            None => Err(Refusal::Broken("the device has gone".into())),
        };
        // SAFETY: a null stream asks for all open streams to be flushed. What the driver printed
        // must reach the lab before the answer does.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        orphans::reap();
        report(Event::Finished(answer.map(Packed::from)))?;
    }
}
