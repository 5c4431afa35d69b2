//! `repro.c`, which shows a driver's fault; and `run.c`, which runs what a front end made.

use warpsmith_gen::case::Origin;
use warpsmith_oracle::target::as_variable;
use warpsmith_oracle::{Form, Outcome, Step, TargetInfo, Verdict};

use super::subject::{Culprit, Subject};
use crate::host::{Api, Goal, Host, Module};
use crate::text::shell_word;

/// What Oclgrind prints when it gives up on a kernel, and when the kernel is at fault.
const FATAL: &[&str] = &["OCLGRIND FATAL ERROR"];
const UNDEFINED: &[&str] =
    &["data race", "Invalid ", "Unaligned", "divergence", "without waiting", "Index (", "ninitialized"];

/// What Mesa's compiler for AMD prints of invalid IR, after which every call may still succeed.
const INVALID_IR: &[&str] = &["ACO ERROR:"];

/// There is none for a shader of which no module was made.
pub fn c(subject: &Subject) -> Option<Vec<u8>> {
    let (finding, case) = (subject.finding, &*subject.case);
    let api = match (Form::source_in(case.language), subject.kind()) {
        (Form::OpenCl, _) => Api::OpenCl,
        (_, Culprit::FrontEnd) => Api::VulkanFromFile(Module::of(&finding.failure, &case.launch)?),
        _ => Api::Vulkan(Module::of(&finding.failure, &case.launch)?),
    };
    Some(with_api(subject, api))
}

pub fn with_api(subject: &Subject, api: Api) -> Vec<u8> {
    let (finding, case) = (subject.finding, &*subject.case);
    let driver = subject.info(finding.route().last());
    let reads_file = matches!(api, Api::VulkanFromFile(_) | Api::OpenClFromFile(_));
    let complaints = match (&finding.failure.outcome, finding.verdict()) {
        (_, Verdict::Undefined) => UNDEFINED,
        (Outcome::Crashed { .. }, _) if finding.failure.log.contains(FATAL[0]) => FATAL,
        (Outcome::Crashed { frames, .. }, _)
            if frames.is_empty() && finding.failure.log.contains(INVALID_IR[0]) =>
        {
            INVALID_IR
        }
        _ => &[],
    };
    let ran_on_gpu = subject.goal() == Goal::Run && driver.is_some_and(|driver| driver.hardware);
    let host = Host {
        heading: heading(subject, driver, reads_file),
        case,
        api,
        goal: subject.goal(),
        culprit: driver,
        may_refuse: subject.may_refuse(),
        safe_on_gpu: case.origin == Origin::Generated || ran_on_gpu,
        bundle: false,
        complaints,
        seconds: subject.seconds(),
    };
    host.render().into_bytes()
}

fn heading(subject: &Subject, driver: Option<&TargetInfo>, reads_file: bool) -> Vec<String> {
    let mut lines = vec![subject.finding.title(), String::new()];
    if reads_file {
        lines.push(
            "repro.sh builds this, to run the code in the current folder and check its results.".into(),
        );
        return lines;
    }
    lines.extend(commands(subject).into_iter().map(|command| format!("    {command}")));
    lines.push(String::new());
    lines.push(
        "`./repro NAME` picks a device by words of its name or its driver's. Exit status 0: the driver is"
            .into(),
    );
    lines.push(
        "right; 2: it could not be tried; else it is wrong. REPRO_SECONDS=0 lifts the time limit.".into(),
    );
    if let Some(selection) = driver.and_then(selection) {
        lines.push(format!("If the system does not list the driver, set {selection}"));
    }
    lines
}

/// How to build and run `repro.c`.
pub fn commands(subject: &Subject) -> [String; 2] {
    let library = if Form::source_in(subject.case.language) == Form::OpenCl { "OpenCL" } else { "vulkan" };
    let driver = subject.info(subject.finding.route().last());
    // A library that is given by its path is one that the loader may not find by itself.
    let unlisted =
        driver.filter(|driver| driver.setup.library.as_ref().is_some_and(|file| is_unlisted(file)));
    let step = subject.finding.route().steps().pop();
    let variables = driver.zip(step.as_ref()).into_iter().flat_map(|(driver, step)| settings(driver, step));
    // Debian's newer drivers need the C library that was unpacked with them.
    let root = driver.and_then(|driver| driver.setup.library.as_ref()?.split_once("/debian/usr/"));
    let launcher = root.map(|(root, _)| shell_word(&format!("{root}/debian/run")));
    let settings = unlisted.and_then(selection).into_iter().chain(variables).chain(launcher);
    [
        format!("cc repro.c -l{library} -o repro"),
        settings.map(|setting| setting + " ").collect::<String>() + "./repro",
    ]
}

fn is_unlisted(library: &str) -> bool {
    library.contains('/') && !library.starts_with("/usr/share/vulkan/")
}

/// The variables that a target needs, each as a shell assignment.
pub fn environment(target: &TargetInfo) -> impl Iterator<Item = String> {
    let is_name = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let variables = target.setup.environment.iter().filter(move |(name, _)| is_name(name));
    variables.map(|(name, value)| format!("{name}={}", shell_word(value)))
}

/// The same, and then those that a step of it sets.
pub fn settings(target: &TargetInfo, step: &Step) -> impl Iterator<Item = String> {
    let own = step.options.iter().filter_map(|option| as_variable(option));
    let mut target = target.clone();
    target.setup.environment.extend(own.map(|(name, value)| (name.into(), value.into())));
    environment(&target).collect::<Vec<_>>().into_iter()
}

/// The assignment that makes the loader see this driver alone.
pub fn selection(driver: &TargetInfo) -> Option<String> {
    let variable =
        if driver.api == warpsmith_oracle::Api::OpenCl { "OCL_ICD_VENDORS" } else { "VK_DRIVER_FILES" };
    Some(format!("{variable}={}", shell_word(driver.setup.library.as_ref()?)))
}
