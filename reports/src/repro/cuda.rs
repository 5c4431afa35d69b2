//! `repro.cu`, which nvcc builds, and what a report says of NVIDIA's two stages.

use itertools::Itertools;
use warpsmith_gen::case::{Origin, options};
use warpsmith_oracle::target::nvidia::{self, Executed};
use warpsmith_oracle::{Form, Outcome, Step};

use super::subject::Subject;
use crate::host::{Api, Goal, Host};
use crate::text::{code_block, code_span, printable, shell_word};

pub const NAME: &str = "repro.cu";
const PTX: &str = Form::Ptx.file_name();

/// The last instructions of a longer computation are the likeliest to be the wrong ones.
const SHOWN: usize = 24;

/// Whether the route is NVIDIA's own from the source on.
pub fn applies(subject: &Subject) -> bool {
    subject.finding.route().first().family() == nvidia::NVRTC
}

fn ptxas(subject: &Subject) -> Option<Step> {
    subject
        .finding
        .failure
        .route_taken()
        .steps()
        .into_iter()
        .find(|step| step.target.family() == nvidia::PTXAS)
}

fn is_nvvms(subject: &Subject) -> bool {
    subject.culprit.family() == nvidia::NVRTC
}

/// The options that NVRTC was given.
fn nvrtc_options(subject: &Subject) -> Vec<String> {
    let kernels = options::split(&subject.case.launch.options).unwrap_or_default();
    nvidia::options(&subject.finding.route().steps()[0].options, kernels).unwrap_or_default()
}

/// The architecture that ends a ptxas's id.
fn chip(ptxas: &Step) -> &str {
    ptxas.target.as_str().split('/').nth(1).unwrap_or_default()
}

/// The architecture and the options for ptxas. The driver's own is run as it is, unless it never gets as
/// far as a launch: then only a build that makes machine code shows the fault.
fn assembling(subject: &Subject) -> Option<(String, Vec<String>)> {
    if let Some(ptxas) = ptxas(subject) {
        return Some((chip(&ptxas).into(), ptxas.options));
    }
    let gpu = subject.info(subject.culprit).filter(|info| info.hardware && subject.goal() != Goal::Run)?;
    Some((gpu.version[gpu.version.rfind("sm_")?..].trim_end_matches(')').into(), Vec::new()))
}

fn command(words: impl IntoIterator<Item = String>) -> String {
    printable(words.into_iter().map(|word| shell_word(&word)).join(" ").as_bytes()).replace('\n', " ")
}

/// How to build `repro.cu`, and then how to run it if that is what shows the fault.
fn commands(subject: &Subject) -> Vec<String> {
    let mut words = nvrtc_options(subject);
    if let Some((chip, options)) = assembling(subject) {
        // Beside `-code`, nvcc takes only a virtual architecture.
        words
            .iter_mut()
            .filter(|word| word.contains("arch"))
            .for_each(|word| *word = word.replace("=sm_", "=compute_"));
        words.push(format!("-code={chip}"));
        words.extend(options.iter().map(|option| format!("-Xptxas={option}")));
    }
    let runs = subject.goal() == Goal::Run;
    let build = format!("nvcc {} {NAME} {}", command(words), if runs { "-o repro" } else { "-c" });
    [build].into_iter().chain(runs.then(|| "./repro".into())).collect()
}

fn ptx(subject: &Subject) -> Option<String> {
    let mut listings = subject.finding.notes().code.into_iter();
    listings.find(|listing| listing.form == Form::Ptx).map(|listing| listing.text)
}

pub fn files(subject: &Subject) -> Vec<(&'static str, Option<Vec<u8>>)> {
    let ptx = ptx(subject);
    vec![(NAME, Some(source(subject, ptx.as_deref()))), (PTX, ptx.map(String::into_bytes))]
}

fn source(subject: &Subject, ptx: Option<&str>) -> Vec<u8> {
    let finding = subject.finding;
    let mut heading = vec![finding.title(), String::new()];
    heading.extend(commands(subject).into_iter().map(|command| format!("    {command}")));
    if subject.goal() == Goal::Run {
        heading.extend([
            String::new(),
            "Exit status 0: the results are right; 2: it could not be tried; else they are wrong.".into(),
        ]);
    }
    let gpu = subject.info(finding.route().last()).filter(|info| info.hardware);
    let symbol = ptx.and_then(|ptx| nvidia::kernel_in(&subject.case, ptx));
    let host = Host {
        heading,
        case: &subject.case,
        api: Api::Cuda { symbol: symbol.as_deref() },
        goal: subject.goal(),
        culprit: gpu.or(subject.info(subject.culprit)),
        may_refuse: subject.may_refuse(),
        // PTX that strayed on the interpreter would stray on a GPU too.
        safe_on_gpu: matches!(finding.failure.outcome, Outcome::Ran(_))
            && (subject.case.origin == Origin::Generated || gpu.is_some()),
        bundle: false,
        complaints: &[],
        seconds: subject.seconds(),
    };
    host.render_bytes()
}

/// The stage at fault, and for NVVM the instructions that give the wrong value.
pub fn blame(subject: &Subject) -> Vec<String> {
    let (finding, ptx) = (subject.finding, ptx(subject));
    let trace = ptx.as_ref().zip(subject.mismatches.first());
    let trace = trace.and_then(|(ptx, wrong)| Some(listing(ptx, &nvidia::trace(&subject.case, ptx, wrong)?)));
    let was_on_gpu =
        subject.goal() == Goal::Run && subject.info(finding.route().last()).is_some_and(|it| it.hardware);
    let stage = match is_nvvms(subject) {
        false if ptxas(subject).is_some() => "ptxas",
        false => "ptxas, as the driver runs it on PTX",
        true if finding.failure.target == *subject.culprit => "NVRTC's front end or NVVM",
        true if was_on_gpu && trace.is_none() => {
            "NVVM or its libraries, since nothing gives the right result with this PTX"
        }
        true => "NVVM: the PTX itself is wrong",
    };
    let options = code_span(&command(nvrtc_options(subject)));
    let made = if ptx.is_some() { format!(", and made `{PTX}`") } else { String::new() };
    let mut blocks = vec![format!("The stage at fault is {stage}. NVRTC was given {options}{made}.")];
    if let Some(trace) = trace.filter(|_| is_nvvms(subject)) {
        blocks.push("These instructions compute the first wrong value. Each has its line, and what it writes by the PTX ISA:".into());
        blocks.push(code_block("text", &trace));
    }
    blocks
}

fn listing(ptx: &str, trace: &[Executed]) -> String {
    let lines = ptx.lines().collect_vec();
    let row = |executed: &Executed| {
        let text = lines.get(executed.line.wrapping_sub(1)).unwrap_or(&"").split_whitespace().join(" ");
        let value = executed.value.map(|value| format!("// {value:#x}")).unwrap_or_default();
        printable(format!("{:>5}  {text:<44} {value}", executed.line).trim_end().as_bytes())
    };
    let skipped = trace.len().saturating_sub(SHOWN);
    let earlier = (skipped > 0).then(|| format!("       ({skipped} earlier instructions)"));
    earlier.into_iter().chain(trace[skipped..].iter().map(row)).join("\n")
}

pub fn reproducing(subject: &Subject) -> Vec<String> {
    let remark = match subject.goal() {
        Goal::Run => "needs nothing else, and exits 0 where the results are right",
        Goal::Build if subject.may_refuse() => "should be compiled or refused",
        Goal::Build => "should compile",
        Goal::Diagnose => "should draw a warning or an error",
        Goal::Refuse => "should be refused",
    };
    let mut blocks =
        vec![code_block("sh", &commands(subject).join("\n")), format!("The attached `{NAME}` {remark}.")];
    if let Some((chip, options)) =
        assembling(subject).filter(|_| ptx(subject).is_some() && !is_nvvms(subject))
    {
        let words = [format!("-arch={chip}")].into_iter().chain(options);
        let run = if subject.goal() == Goal::Run { "\nREPRO_MODULE=kernel.cubin ./repro" } else { "" };
        blocks.push("Another nvcc may make other PTX. To give ptxas the very same:".into());
        blocks.push(code_block("sh", &format!("ptxas {} {PTX} -o kernel.cubin{run}", command(words))));
    }
    blocks
}
