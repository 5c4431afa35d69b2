//! Oclgrind simulates a device. It prints what the kernel does wrong, and its own failures too,
//! while every API call reports success.

use std::path::Path;

use itertools::Itertools;

use super::opencl;
use crate::gap::Gap;
use crate::kind::{Candidate, Kind, Spec};
use crate::places::Places;
use crate::target::Answer;
use crate::{Outcome, Stage};

pub const FAMILY: &str = "oclgrind";

pub static KIND: Kind = Kind {
    find,
    review,
    expected: &[(FAMILY, "Debian has it as oclgrind")],
    gaps: &[(FAMILY, GAPS)],
    ..Kind::new(FAMILY, opencl::open)
};

pub const GAPS: &[Gap] = &[
    Gap::Simulates,
    // Its words for an intrinsic, a built-in, an instruction or a type that it does not implement.
    Gap::LeavesOut(r"^(Undefined external function: |Unsupported |Unhandled )"),
    Gap::LosesTrackOf("async_work_group_strided_copy"),
    // It does not see that these write.
    Gap::LosesTrackOf("vstorea?_half"),
    // It loses the components of shuffles and swizzles.
    Gap::LosesTrackOf("shuffle"),
    Gap::LosesTrackOf(r"\.\s*([sS][[:xdigit:]]{2,}|[xyzw]{2,}|[rgba]{2,4}|lo|hi|even|odd)\b"),
];

/// It comes without an `.icd` file.
const LIBRARIES: [&str; 3] = [
    "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "/usr/lib/liboclgrind-rt-icd.so",
    "/usr/local/lib/liboclgrind-rt-icd.so",
];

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

/// What `OCLGRIND_BUILD_OPTIONS` holds for an audit: for OpenCL C 1.2, and for later versions. It builds 2.0,
/// which it does not list, and not 3.0, which it does. The optimiser brings in intrinsics that it lacks.
pub const AUDIT_OPTIONS: [&str; 2] = ["-cl-opt-disable", "-cl-opt-disable -cl-std=CL2.0"];

/// A kernel's own options for an audit, and which of [`AUDIT_OPTIONS`] goes with them.
pub fn as_audited(options: &str) -> (String, usize) {
    // It lacks assumptions too, so a false one is made a bad read.
    const ASSUME: &str = "-D__builtin_assume(x)=(void)((x)||*(volatile/**/__global/**/int*)0)";
    let is_later = |word: &&str| word.starts_with("-cl-std=CL2") || word.starts_with("-cl-std=CL3");
    let (later, kept): (Vec<_>, Vec<_>) = options.split(' ').partition(is_later);
    (format!("{ASSUME} {}", kept.join(" ")), usize::from(!later.is_empty()))
}

fn find(places: &Places) -> Vec<Candidate> {
    let usual = LIBRARIES.into_iter().find(|library| Path::new(library).exists()).map(String::from);
    let libraries = opencl::libraries(places).into_iter().chain(usual).unique();
    libraries.filter_map(|library| spec(&library)).map(opencl::candidate).collect()
}

/// If the library is Oclgrind's.
pub fn spec(library: &str) -> Option<Spec> {
    let spec = Spec::new(&KIND, &()).with_library(library).with_env("OCLGRIND_DATA_RACES", "1");
    opencl::is_simulator(library).then_some(spec)
}

/// A process that has made very many reports makes no more.
fn review(answer: &mut Answer, printed: &str) -> bool {
    interpret(answer, printed);
    !printed.contains("suppressing further errors")
}

/// Amends `answer` by what Oclgrind `printed`.
fn interpret(answer: &mut Answer, printed: &str) {
    // Lines that are indented, or empty, belong to the message before.
    let lines = printed.lines().collect_vec();
    let messages = lines.chunk_by(|_, next| next.is_empty() || next.starts_with(['\t', ' ']));
    let reports = messages.filter(|message| is_report(message)).map(summary);
    answer.undefined = reports.unique().take(KEPT).collect();

    // It lists OpenCL C 3.0 and sets its compiler up wrongly for it, whatever the source.
    if matches!(answer.outcome, Outcome::Rejected { .. })
        && answer.log.contains("are set to different values")
    {
        answer.outcome = Outcome::Unsupported { reason: "it lacks -cl-std=CL3.0".into() };
    }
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
