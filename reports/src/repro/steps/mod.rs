//! `repro.sh` for a fault that one compiler's command does not show: it takes the kernel through each step
//! of its route, and then to the validator or a driver. It also starts a driver that needs a launcher.

mod calls;
mod driver;

use askama::Template;
use itertools::Itertools;
use warpsmith_oracle::target::{front_end, spirv};
use warpsmith_oracle::{Api, Form, Route, Step, Verdict};

use self::calls::Call;
use self::driver::Driver;
use super::scrub::DRIVERS;
use super::subject::{Subject, source_name};
use super::{amber, piglit, program};
use crate::host::Goal;
use crate::text::{code_block, code_span, one_line, printable, shell_word};

/// Every string is ready for the shell.
#[derive(Template)]
#[template(path = "steps.sh.txt")]
struct Script {
    title: String,
    route: String,
    source: &'static str,
    steps: Vec<Call>,
    /// The validator's arguments, if the fault is an invalid module.
    validation: Option<String>,
    driver: Option<Driver>,
    goal: Goal,
    may_refuse: bool,
    seconds: u64,
}

/// Whether the finding is one for this script.
pub fn is_needed(subject: &Subject) -> bool {
    let steps = subject.finding.failure.route_taken().steps();
    let Some(info) = subject.info(subject.culprit) else { return false };
    let setup = &info.setup;
    let is_installed = setup.library.iter().chain(&setup.command).any(|path| path.starts_with(DRIVERS));
    let has_placeholders = setup.command.iter().any(|word| word.contains("{source}"));
    let is_short = matches!(Route::new(steps.clone()), Route::OpenCl(_) | Route::Glsl { .. });
    let is_declared_front_end = info.api == Api::Glsl && has_placeholders;
    let is_plain_driver = host_shows_it(subject) && !is_installed;
    !is_plain_driver && (is_installed || is_declared_front_end || !is_short)
}

/// Whether the culprit is a driver, and `repro.c` holds all that it is given.
fn host_shows_it(subject: &Subject) -> bool {
    let route = subject.finding.route();
    let holds_input = |step: &Step| step.api == Api::Vulkan || route.steps().len() == 1;
    let is_driver = subject.info(subject.culprit).is_some_and(|info| info.setup.command.is_empty());
    is_driver && route.ending().is_some_and(|step| step.target == *subject.culprit && holds_input(&step))
}

pub fn files(subject: &Subject) -> Vec<(&'static str, Option<Vec<u8>>)> {
    let Some(script) = script(subject) else { return Vec::new() };
    let libraries = script.steps.iter().filter_map(|call| call.library.as_ref());
    let mut files = libraries.map(|library| (library.file, Some(library.code.into()))).collect_vec();
    files.push(("repro.sh", script.render().ok().map(String::into_bytes)));
    files.extend(script.driver.as_ref().map(|driver| (driver.host, Some(driver.code.clone()))));
    if host_shows_it(subject) {
        files.push(match subject.finding.route().ending().map(|step| step.api) {
            Some(Api::Vulkan) => ("repro.amber", amber::script(subject)),
            _ => ("piglit.cl", piglit::test(subject)),
        });
    }
    files
}

fn script(subject: &Subject) -> Option<Script> {
    let (finding, route) = (subject.finding, subject.finding.failure.route_taken());
    let (mut steps, mut made) = (Vec::new(), source_name(subject.case.language).to_owned());
    let is_command = |step: &Step| subject.info(&step.target).is_some_and(|it| !it.setup.command.is_empty());
    let ending = route.ending().filter(|step| !is_command(step));
    if !host_shows_it(subject) {
        for (at, step) in route.steps().iter().enumerate().filter(|(_, step)| Some(*step) != ending.as_ref())
        {
            steps.extend(calls::of(subject, at + 1, step, &mut made)?);
        }
    }
    let driver = match ending {
        Some(step) => Some(Driver::of(subject, &step, (!steps.is_empty()).then(|| made.clone()))?),
        None => None,
    };
    Some(Script {
        title: one_line(&finding.title()),
        route: one_line(&route.to_string()),
        source: source_name(subject.case.language),
        steps,
        validation: (finding.verdict() == Verdict::InvalidSpirv).then(|| validation(subject, &route) + &made),
        driver,
        goal: subject.goal(),
        may_refuse: subject.may_refuse(),
        seconds: subject.seconds(),
    })
}

fn validation(subject: &Subject, route: &Route) -> String {
    if route.steps().iter().all(|step| step.api.gives() != Some(Form::Spirv)) {
        return String::new();
    }
    let module = subject.finding.failure.spirv.as_deref();
    let minor = spirv::minors(module.map_or(front_end::spirv_version(&subject.case), spirv::version)).1;
    format!("--target-env vulkan1.{minor} --scalar-block-layout ")
}

/// The part of the report that says how to see the fault.
pub fn instructions(subject: &Subject) -> Vec<String> {
    let shell = |lines: &str| code_block("sh", &printable(lines.as_bytes()));
    let Some(script) = script(subject) else { return Vec::new() };
    let mut blocks = vec![shell("sh repro.sh")];
    if script.steps.is_empty() {
        blocks.push(format!(
            "The script builds the attached `repro.c`, which needs nothing else, and starts it on the driver that \
             `warpsmith drivers install` unpacked. It exits 0 where the driver is right. With your own build:\n\n{}",
            shell(&program::commands(subject).join("\n"))
        ));
    } else {
        let libraries = script.steps.iter().filter_map(|call| Some(call.library.as_ref()?.file));
        let files = libraries.chain(script.driver.iter().map(|driver| driver.host));
        blocks.push(format!(
            "The attached script needs {} beside it, and exits 0 where the compiler is right. \
             `sh repro.sh PATH` tries another build of it. The steps are:\n\n{}",
            files.chain([script.source]).map(code_span).join(" and "),
            shell(&script.steps.iter().map(|call| &call.shown).join("\n"))
        ));
    }
    blocks
}

/// One word for the shell, in which the folder of the installed drivers is the reader's own.
fn word(text: &str) -> String {
    let quoted = |part: &str| if part.is_empty() { String::new() } else { shell_word(part) };
    if text.contains(DRIVERS) {
        text.split(DRIVERS).map(quoted).join("\"$DRIVERS\"/")
    } else {
        shell_word(text)
    }
}
