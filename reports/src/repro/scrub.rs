//! Takes what is private to this machine out of a finding: its name and its folders. The kernel is
//! the user's and stays as it is, as do its options but for their folders.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use warpsmith_gen::case::options;
use warpsmith_oracle::target::{drivers_folder, spirv};
use warpsmith_oracle::{Attempt, Finding, Outcome, TargetInfo};

/// What stands for the folder of a file that the reader must supply.
pub const SOME_FOLDER: &str = "/path/to/";

/// What stands for the folder of `drivers install`, in the paths of compilers that need what lies beside them.
pub const DRIVERS: &str = "/path/to/drivers/";
const WHOLE_PREFIXES: [&str; 4] = ["mesa", "llvm", "intel-gpu", "translators"];

/// Top-level folders that are the same on every installation.
const SYSTEM: [&str; 6] = ["usr", "lib", "lib64", "bin", "etc", "dev"];

/// The folders of an absolute path, with what comes before it and the first of them.
static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|-[IL]|file://|\x1b\[[0-9;]*m|[^\w./])/([\w.+@~-]+)/(?:[\w.+@~-]*/)*")
        .expect("a valid pattern")
});

pub fn scrubbed(finding: &Finding) -> Finding {
    let hosts = finding.targets.iter().map(|target| &target.host).filter(|host| !host.is_empty());
    let hosts: Vec<Regex> =
        hosts.filter_map(|host| Regex::new(&format!(r"\b{}\b", regex::escape(host))).ok()).collect();
    let included = include_folders(&finding.case.launch.options);
    let bare = |text: &str| {
        let text =
            included.iter().fold(text.to_owned(), |text, folder| text.replace(&format!("{folder}/"), ""));
        without_folders(&text, "")
    };
    let scrub = |text: &mut String| {
        *text = bare(text);
        for host in &hosts {
            *text = host.replace_all(text, "HOST").into_owned();
        }
    };
    let mut finding = finding.clone();
    finding.targets.iter_mut().for_each(scrub_target);
    let mut notes = finding.notes();
    notes.code.iter_mut().map(|listing| &mut listing.text).chain(&mut notes.pass).for_each(scrub);
    finding.set_notes(notes);
    finding.summary = bare(&finding.summary);
    finding.caveats.iter_mut().for_each(|caveat| *caveat = bare(caveat));
    finding.case.launch.options = without_included(&finding.case.launch.options, &included);
    finding.failure.spirv = finding.failure.spirv.map(|module| spirv::with_strings(&module, bare));
    let attempts = finding.others.iter_mut().map(|(attempt, _)| attempt).chain([&mut finding.failure]);
    attempts.flat_map(texts).for_each(scrub);
    finding
}

/// The private folders that `-I` names, the longest first. These may have spaces in their names.
fn include_folders(given: &str) -> Vec<String> {
    let words = options::split(given).unwrap_or_default();
    let is_private = |folder: &&str| {
        let top = folder.strip_prefix('/').and_then(|rest| rest.split('/').next());
        top.is_some_and(|top| !SYSTEM.contains(&top)) && !folder.starts_with(SOME_FOLDER)
    };
    let folders = options::values(&words, "-I").map(|folder| folder.trim_end_matches('/')).filter(is_private);
    folders.sorted_by_key(|folder| folder.len()).rev().map(String::from).collect()
}

fn without_included(options: &str, folders: &[String]) -> String {
    folders
        .iter()
        .fold(options.into(), |options, folder| options.replace(folder, &format!("{SOME_FOLDER}include")))
}

fn texts(attempt: &mut Attempt) -> Vec<&mut String> {
    let mut texts = vec![&mut attempt.log];
    texts.extend(&mut attempt.undefined);
    texts.extend(attempt.diagnostics.iter_mut().map(|diagnostic| &mut diagnostic.message));
    match &mut attempt.outcome {
        Outcome::Crashed { cause, frames, .. } => texts.extend(frames.iter_mut().chain([cause])),
        Outcome::InvalidSpirv { complaint: text } | Outcome::Unsupported { reason: text } => texts.push(text),
        _ => {}
    }
    texts
}

fn scrub_target(target: &mut TargetInfo) {
    target.host.clear();
    target.device_uuid = None;
    let setup = &mut target.setup;
    let texts = setup.library.iter_mut().chain(setup.environment.values_mut()).chain(&mut setup.command);
    for text in texts.chain([&mut target.device]) {
        *text = without_folders(&among_drivers(text), SOME_FOLDER);
    }
}

fn among_drivers(text: &str) -> String {
    let Some(folder) = drivers_folder() else { return text.into() };
    WHOLE_PREFIXES.iter().fold(text.into(), |text: String, name| {
        text.replace(&*folder.join(name).to_string_lossy(), &format!("{DRIVERS}{name}"))
    })
}

/// Only what starts in a folder that exists is a path: `a /b/ c` in a quoted kernel is not.
fn without_folders(text: &str, instead: &str) -> String {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    // A home folder may have spaces in its name.
    let text = home.map_or(text.into(), |home| text.replace(&format!("{}/", home.display()), "/home/"));
    let replace = |found: &Captures| {
        let private = !SYSTEM.contains(&&found[2]) && Path::new("/").join(&found[2]).is_dir();
        if private { format!("{}{instead}", &found[1]) } else { found[0].to_owned() }
    };
    FOLDERS.replace_all(&text, replace).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_folders_go_and_all_else_stays() {
        let log = "error: /tmp/lab-x1/AB/k.cl:2:5: a /b/ c // see (/home/ann/lib/x.so+0x1) /usr/lib/y.so";
        assert_eq!(without_folders(log, ""), "error: k.cl:2:5: a /b/ c // see (x.so+0x1) /usr/lib/y.so");
        let library = without_folders("/home/ann/lib/libpocl.so.2", SOME_FOLDER);
        assert_eq!(library, "/path/to/libpocl.so.2");
        assert_eq!(without_folders(&library, SOME_FOLDER), library);
        assert_eq!(without_folders("-L/tmp/ann/x \x1b[1m/tmp/ann/k.h", ""), "-Lx \x1b[1mk.h");
    }

    #[test]
    fn options_lose_only_their_private_folders() {
        let scrub = |options: &str| without_included(options, &include_folders(options));
        let scrubbed = scrub("-I/srv/ann -I \"/srv/ann/My Work\" -I inc -I/usr/include -D A=1/2");
        assert_eq!(scrubbed, "-I/path/to/include -I \"/path/to/include\" -I inc -I/usr/include -D A=1/2");
        assert_eq!(scrub(&scrubbed), scrubbed);
    }
}
