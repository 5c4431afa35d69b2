//! The CPU time and memory of a process together with its descendants, since drivers start linkers
//! and some targets are commands.

use std::fs;
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// Linux fixes both for x86-64.
const TICK: Duration = Duration::from_millis(10);
const PAGE: u64 = 4096;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu: Duration,
    /// Resident bytes. Address space is no measure: GPU drivers reserve terabytes of it.
    pub memory: u64,
}

/// Of this process, and the children that it has waited for.
pub fn own_cpu() -> Duration {
    let usages = [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN].into_iter().flat_map(getrusage);
    let micros = usages.map(|usage| (usage.user_time() + usage.system_time()).num_microseconds());
    Duration::from_micros(micros.sum::<i64>() as u64)
}

pub fn of_tree(pid: u32) -> Usage {
    children(pid).into_iter().map(of_tree).fold(of_process(pid).unwrap_or_default(), |sum, child| Usage {
        cpu: sum.cpu + child.cpu,
        memory: sum.memory + child.memory,
    })
}

pub fn of_process(pid: u32) -> Option<Usage> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    // proc_pid_stat(5) numbers the fields from 1, and the third follows the name.
    let field = |number: usize| fields.get(number - 3)?.parse::<u32>().ok();
    let ticks = (14..=17).map(field).sum::<Option<u32>>()?;
    Some(Usage { cpu: TICK * ticks, memory: PAGE * u64::from(field(24)?) })
}

fn children(pid: u32) -> Vec<u32> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = tasks.flat_map(|task| fs::read_to_string(task.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}
