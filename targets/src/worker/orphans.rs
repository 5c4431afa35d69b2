//! A wrapper's children may leave the worker's process group, or outlive their parent. The worker adopts
//! them, so that they can still be found, counted and ended.

use std::collections::BTreeSet;

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use super::usage;

/// Against a descendant that forks without end.
const MOST_ROUNDS: usize = 100;

pub fn adopt() -> nix::Result<()> {
    nix::sys::prctl::set_child_subreaper(true)
}

/// Collects those that have ended. Only between jobs, when no driver is waiting for a child of its own.
pub fn reap() {
    while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok_and(|status| status != WaitStatus::StillAlive) {}
}

/// Kills every descendant of a worker, looking again for those that were forked meanwhile.
pub fn kill_descendants(worker: u32) {
    let mut killed = BTreeSet::new();
    for _ in 0..MOST_ROUNDS {
        let new: Vec<u32> =
            usage::descendants(worker).into_iter().filter(|&pid| killed.insert(pid)).collect();
        if new.is_empty() {
            break;
        }
        new.into_iter().for_each(|pid| _ = kill(Pid::from_raw(pid as i32), Signal::SIGKILL));
    }
}
