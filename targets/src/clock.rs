//! The CPU time and memory that this process has used, as the kernel counts them.

use std::time::Duration;

use nix::sys::resource::{Usage, UsageWho, getrusage};
use nix::sys::time::TimeValLike;

pub fn process_cpu() -> Duration {
    cpu(UsageWho::RUSAGE_SELF)
}

pub fn thread_cpu() -> Duration {
    cpu(UsageWho::RUSAGE_THREAD)
}

/// Of the children that this process has waited for.
pub fn children_cpu() -> Duration {
    cpu(UsageWho::RUSAGE_CHILDREN)
}

/// In bytes.
pub fn peak_memory() -> u64 {
    of(UsageWho::RUSAGE_SELF).max_rss().unsigned_abs() << 10
}

/// Gives the system back the memory that is free. glibc keeps what a thread once needed, so a process
/// that runs for hours would grow with each larger case.
pub fn release_free_memory() {
    // SAFETY: it has no precondition, and takes the allocator's own locks.
    #[cfg(target_env = "gnu")]
    unsafe {
        nix::libc::malloc_trim(0);
    }
}

fn cpu(who: UsageWho) -> Duration {
    let usage = of(who);
    Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().unsigned_abs())
}

fn of(who: UsageWho) -> Usage {
    getrusage(who).expect("getrusage fails only on a bad argument")
}
