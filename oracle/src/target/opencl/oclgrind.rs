//! Oclgrind simulates a device. It prints what the kernel does wrong, and its own failures too,
//! while every API call reports success.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;

use crate::target::Answer;
use crate::{Outcome, Stage};

pub const FAMILY: &str = "oclgrind";

pub const SETTINGS: [(&str, &str); 1] = [("OCLGRIND_DATA_RACES", "1")];

/// How its reports on a kernel begin.
const REPORTS: [&str; 9] = [
    "Invalid ",
    "Unaligned address",
    "Read-write data race",
    "Write-write data race",
    "Work-group divergence",
    "Work-item finished without waiting",
    "Index (",
    "Uninitialized ",
    "Controlflow depends on uninitialized",
];
const KEPT: usize = 8;

/// Whether the process has made so many reports that it will make no more.
pub fn is_exhausted(printed: &str) -> bool {
    printed.contains("suppressing further errors")
}

/// Whether a source has what makes Oclgrind call defined values uninitialised: it does not see that
/// `vstore_half` writes, and loses the components of swizzles and shuffles.
pub fn loses_track_of(source: &[u8]) -> bool {
    static CONFUSING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"vstorea?_half|shuffle|\.\s*([sS][[:xdigit:]]{2,}|[xyzw]{2,}|[rgba]{2,4}|lo|hi|even|odd)\b",
        )
        .expect("the pattern is valid")
    });
    CONFUSING.is_match(source)
}

/// Amends `answer` by what Oclgrind `printed`.
pub fn interpret(answer: &mut Answer, printed: &str) {
    // Lines that are indented, or empty, belong to the message before.
    let lines = printed.lines().collect_vec();
    let messages = lines.chunk_by(|_, next| next.is_empty() || next.starts_with(['\t', ' ']));
    let reports = messages.filter(|message| is_report(message)).map(summary);
    answer.undefined = reports.unique().take(KEPT).collect();

    if let Some(at) = lines.iter().position(|line| line.starts_with("OCLGRIND FATAL ERROR")) {
        let stage = match answer.outcome {
            Outcome::Rejected { stage } | Outcome::Crashed { stage, .. } => stage,
            _ => Stage::Run,
        };
        let cause = lines.get(at + 1).unwrap_or(&lines[at]).trim().to_owned();
        if lacks_users_function(&cause) {
            answer.log = format!("error: {cause}\n");
            answer.outcome = Outcome::Rejected { stage };
        } else {
            answer.outcome = Outcome::Crashed { stage, cause, frames: Vec::new() };
        }
    }
}

/// A function that the source declares and never defines is the source's fault. Built-ins are
/// mangled, or else are LLVM's or clang's own.
fn lacks_users_function(cause: &str) -> bool {
    let is_users = |name: &str| !name.starts_with('_') && !name.contains('.');
    cause.strip_prefix("Undefined external function: ").is_some_and(is_users)
}

fn is_report(message: &[&str]) -> bool {
    REPORTS.iter().any(|start| message[0].starts_with(start))
        && message.iter().any(|line| line.trim_start().starts_with("Kernel:"))
}

/// What went wrong and on which lines, without the address or index, which differs between work-items.
fn summary(message: &[&str]) -> String {
    let what = match message[0] {
        first if first.starts_with("Index (") => "Index exceeds static array size",
        first => first.split(" address 0x").next().unwrap_or_default(),
    };
    let lines = message.iter().filter_map(|line| line.trim().strip_prefix("At line ")?.split(' ').next());
    match lines.sorted().dedup().join(" and ").as_str() {
        "" => what.into(),
        lines => format!("{what}, line {lines}"),
    }
}
