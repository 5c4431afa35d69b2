//! A repro folder: one finding as files that can be read, run and filed without the lab.

mod amber;
mod cuda;
mod folder;
mod piglit;
mod program;
pub(crate) mod record;
mod report;
mod script;
mod scrub;
mod steps;
pub(crate) mod subject;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;

use warpsmith_oracle::Finding;

pub(crate) use self::report::REPRODUCING;
pub use self::subject::source_name;
use self::subject::{Culprit, Subject};
use crate::Error;
use crate::host::Goal;

/// Names and contents.
type Files = Vec<(String, Vec<u8>)>;

/// Writes the folder, or brings it up to date. Files that a user added to it are kept.
pub fn write(finding: &Finding, dir: &Path) -> Result<(), Error> {
    folder::write(&files(&scrub::scrubbed(finding)), dir)
}

/// Reads back enough of a finding to retest it or to write it again: all but its host, and the logs,
/// modules and buffers of other routes. A kernel that was edited no longer counts as generated.
pub fn read(dir: &Path) -> Result<Finding, Error> {
    record::read(dir).map(|stored| stored.finding)
}

fn files(finding: &Finding) -> Files {
    let subject = Subject::of(finding);
    let runs = subject.goal() == Goal::Run;
    let runnable = match subject.kind() {
        _ if cuda::applies(&subject) => cuda::files(&subject),
        _ if steps::is_needed(&subject) => steps::files(&subject),
        Culprit::OpenClDriver => {
            vec![("repro.c", program::c(&subject)), ("piglit.cl", piglit::test(&subject))]
        }
        Culprit::VulkanDriver => {
            vec![("repro.c", program::c(&subject)), ("repro.amber", amber::script(&subject))]
        }
        Culprit::OfflineCompiler => {
            vec![("repro.sh", script::offline(&subject)), ("piglit.cl", piglit::test(&subject))]
        }
        Culprit::FrontEnd => vec![
            ("repro.sh", script::front_end(&subject)),
            ("compile.rs", script::library_caller(&subject)),
            ("run.c", program::c(&subject).filter(|_| runs)),
            ("repro.amber", amber::script(&subject).filter(|_| runs)),
        ],
    };
    let mut files: Files =
        runnable.into_iter().filter_map(|(name, bytes)| Some((name.into(), bytes?))).collect();
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    files.push(("report.md".into(), report::markdown(&subject, &names).into_bytes()));
    files.extend(record::files(finding));
    files
}
