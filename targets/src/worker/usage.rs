//! The CPU time and memory of a process together with its descendants, since drivers start linkers
//! and some targets are commands.

use std::fs;
use std::time::Duration;

/// Linux fixes both for x86-64.
const TICK: Duration = Duration::from_millis(10);
const PAGE: u64 = 4096;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu: Duration,
    /// Resident bytes. Address space is no measure: GPU drivers reserve terabytes of it.
    pub memory: u64,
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

/// Parents come before their children.
pub fn descendants(pid: u32) -> Vec<u32> {
    children(pid).into_iter().flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}

fn children(pid: u32) -> Vec<u32> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = tasks.flat_map(|task| fs::read_to_string(task.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}
