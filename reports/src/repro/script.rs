//! `repro.sh`, which shows the fault of a compiler that is a command or a library.

use std::path::Path;

use askama::Template;
use bstr::ByteSlice;
use itertools::Itertools;
use warpsmith_gen::Launch;
use warpsmith_oracle::target::front_end::{self, Dialect};
use warpsmith_oracle::target::{fill_placeholders, spirv};
use warpsmith_oracle::{Route, TargetInfo, Verdict};

use super::program::environment;
use super::scrub::SOME_FOLDER;
use super::subject::{Culprit, Subject, source_name};
use crate::host::Goal;
use crate::text::{one_line, shell_word};

/// The release of the crate that bundles the shaderc which the lab links.
pub const SHADERC_CRATE: &str = "shaderc@0.10.1";

/// Every string is ready for the shell.
#[derive(Template)]
#[template(path = "repro.sh.txt")]
struct Script {
    title: String,
    culprit: String,
    default_compiler: String,
    /// The version of that program which is known to fail.
    failing_version: Option<String>,
    environment: Vec<String>,
    source: &'static str,
    /// An offline compiler's, or glslc's.
    arguments: String,
    front_end: Option<FrontEnd>,
    goal: Goal,
    may_refuse: bool,
    seconds: u64,
}

struct FrontEnd {
    glslang_flags: String,
    library: Option<&'static str>,
    crate_features: &'static str,
    validator_flags: Option<String>,
    runs: bool,
}

struct Library {
    name: &'static str,
    features: &'static str,
    caller: &'static str,
}

const LIBRARIES: [Library; 2] = [
    Library { name: "naga", features: r#""glsl-in", "spv-out""#, caller: include_str!("../../host/naga.rs") },
    Library {
        name: "shaderc",
        features: r#""build-from-source""#,
        caller: include_str!("../../host/shaderc.rs"),
    },
];

fn library(subject: &Subject) -> Option<&'static Library> {
    LIBRARIES.iter().find(|library| library.name == subject.culprit.family())
}

/// `compile.rs`, for a front end that is a library.
pub fn library_caller(subject: &Subject) -> Option<Vec<u8>> {
    library(subject).map(|library| library.caller.into())
}

pub fn offline(subject: &Subject) -> Option<Vec<u8>> {
    render(subject, None)
}

pub fn front_end(subject: &Subject) -> Option<Vec<u8>> {
    let module = subject.finding.failure.spirv.as_deref();
    let scalar =
        if subject.case.source.contains_str("scalar_block_layout") { " --scalar-block-layout" } else { "" };
    let minor = spirv::minors(module.map_or(front_end::spirv_version(&subject.case), spirv::version)).1;
    let front_end = FrontEnd {
        glslang_flags: flags(subject, Dialect::Glslang)?,
        library: library(subject).map(|library| library.name),
        crate_features: library(subject).map_or("", |library| library.features),
        validator_flags: (subject.finding.verdict() == Verdict::InvalidSpirv)
            .then(|| format!("--target-env vulkan1.{minor}{scalar}")),
        runs: subject.goal() == Goal::Run,
    };
    render(subject, Some(front_end))
}

fn render(subject: &Subject, front_end: Option<FrontEnd>) -> Option<Vec<u8>> {
    let (finding, info) = (subject.finding, subject.info(subject.culprit)?);
    let script = Script {
        title: one_line(&finding.title()),
        culprit: one_line(&format!("{} {}", info.device, info.version)),
        default_compiler: shell_word(&default_compiler(subject)?),
        failing_version: failing_command(subject)
            .filter(|_| front_end.is_some())
            .map(|info| shell_word(&info.version)),
        environment: environment(info).collect(),
        source: source_name(subject.case.language),
        arguments: if front_end.is_some() {
            flags(subject, Dialect::Glslc)?
        } else {
            offline_arguments(subject)?
        },
        front_end,
        goal: subject.goal(),
        may_refuse: subject.may_refuse(),
        seconds: subject.seconds(),
    };
    script.render().ok().map(String::into_bytes)
}

/// The culprit if it is a command. For the shaderc library, a command that shares its fault, which
/// spares the reader a long build.
fn failing_command<'a>(subject: &Subject<'a>) -> Option<&'a TargetInfo> {
    let finding = subject.finding;
    let level = |route: &Route| route.front_end().map(|_| route.optimisation());
    let alike = finding.others.iter().filter(|(attempt, verdict)| {
        *verdict == finding.verdict() && level(&attempt.route) == level(finding.route())
    });
    let sharing =
        alike.filter_map(|(attempt, _)| attempt.route.front_end()).filter(|id| finding.culprits.contains(id));
    let sharing = sharing.sorted_by_key(|id| id.family() != "glslc");
    [subject.culprit]
        .into_iter()
        .chain(sharing)
        .filter_map(|id| subject.info(id))
        .find(|info| !info.setup.command.is_empty())
}

fn default_compiler(subject: &Subject) -> Option<String> {
    Some(match (failing_command(subject), subject.culprit.family()) {
        (Some(info), _) => Path::new(info.setup.command.first()?).file_name()?.to_string_lossy().into_owned(),
        (None, "naga") => format!("naga@{}", subject.info(subject.culprit)?.version),
        (None, _) => "glslc".into(),
    })
}

/// How to run the script so that it fails, and then the compiler's own command where it has one.
pub fn commands(subject: &Subject) -> Vec<String> {
    let command = failing_command(subject);
    let script = match command.and_then(|info| Some((info.setup.command.first()?, &info.id))) {
        Some((program, id)) if program.starts_with(SOME_FOLDER) => {
            format!("sh repro.sh {}  # {}", shell_word(program), one_line(id.as_str()))
        }
        None if subject.culprit.family() == "shaderc" => format!("sh repro.sh {SHADERC_CRATE}"),
        _ => "sh repro.sh".into(),
    };
    let dialect = match command.map_or(subject.culprit, |info| &info.id).family() {
        "glslang" => Some(Dialect::Glslang),
        "naga" => None,
        _ => Some(Dialect::Glslc),
    };
    let arguments = match subject.kind() {
        Culprit::OfflineCompiler => offline_arguments(subject),
        _ => dialect
            .and_then(|dialect| flags(subject, dialect))
            .map(|flags| flags + " -o shader.spv shader.comp"),
    };
    let own =
        default_compiler(subject).zip(arguments).map(|(name, rest)| format!("{} {rest}", shell_word(&name)));
    [script].into_iter().chain(own).collect()
}

fn offline_arguments(subject: &Subject) -> Option<String> {
    let template = subject.info(subject.culprit)?.setup.command.get(1..)?;
    let source = source_name(subject.case.language);
    let words = fill_placeholders(template, &subject.case.launch.options, source, "output")?;
    Some(words.iter().map(|word| shell_word(word)).join(" "))
}

fn flags(subject: &Subject, dialect: Dialect) -> Option<String> {
    let Route::Glsl { optimisation, .. } = subject.finding.route() else { return None };
    let flags = front_end::arguments(dialect, &launch_as_compiled(subject), *optimisation).ok()?;
    Some(flags.iter().map(|flag| shell_word(flag)).join(" "))
}

/// What of the launch bears on compiling, with the SPIR-V version that the lab chose.
fn launch_as_compiled(subject: &Subject) -> Launch {
    let spirv = Some(front_end::spirv_version(&subject.case));
    Launch { options: subject.case.launch.options.clone(), spirv, ..Launch::default() }
}
