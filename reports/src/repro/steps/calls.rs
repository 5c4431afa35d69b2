//! The commands that do what a step did.

use itertools::Itertools;
use warpsmith_gen::Launch;
use warpsmith_gen::case::Optimisation;
use warpsmith_oracle::target::front_end::{self, Dialect};
use warpsmith_oracle::target::{Template, as_variable};
use warpsmith_oracle::{Api, Form, Route, Step, TargetInfo};

use super::super::program::settings;
use super::super::subject::Subject;
use super::word;
use crate::text::{one_line, shell_word};

/// Every string is ready for the shell.
pub struct Call {
    pub title: String,
    /// The program that the reader names, if any.
    pub given: String,
    /// The usual one, and then the version to prefer.
    pub program: String,
    pub arguments: String,
    pub environment: Vec<String>,
    /// The names that `environment` sets.
    pub variables: Vec<String>,
    pub library: Option<Library>,
    /// Whether its failure shows the fault, as that of the culprit or of a step behind it does.
    pub is_suspect: bool,
    /// For the report.
    pub shown: String,
}

/// A use of naga, which has no command that does the same.
pub struct Library {
    pub file: &'static str,
    pub code: &'static str,
    pub features: &'static str,
    pub version: String,
}

/// For step `number`, counted from 1. `made` is the file that it reads, and becomes the one that it writes.
pub fn of(subject: &Subject, number: usize, step: &Step, made: &mut String) -> Option<Vec<Call>> {
    let info = subject.info(&step.target)?;
    let named = |form: Option<Form>| format!("{number}-{}", form.map_or("output", Form::file_name));
    let (input, output) = (std::mem::replace(made, named(step.api.gives())), made.clone());
    let launch =
        Launch { spirv: Some(front_end::spirv_version(&subject.case)), ..subject.case.launch.clone() };
    let call = |program: &str, arguments| Call::new(subject, number, step, info, program, arguments);
    let glsl = |dialect, level, launch: &Launch, source: &str| {
        let files = ["-o", &output, source].map(String::from);
        Some([front_end::arguments(dialect, launch, level).ok()?, files.into()].concat())
    };
    let level = Route::new(vec![step.clone()]).optimisation();
    let filled = |output: &str| {
        let (program, args) = info.setup.command.split_first()?;
        let own = step.options.iter().filter(|option| as_variable(option).is_none()).cloned().collect_vec();
        let template = Template { api: step.api, program: program.into(), args: args.into() };
        Some(call(program, template.fill(&launch, &own, &input, output)?))
    };
    let naga = |file, code, features, arguments| {
        let library = Library { file, code, features, version: info.version.clone() };
        vec![Call { library: Some(library), ..call(file, arguments) }]
    };
    Some(match (info.id.family(), info.setup.command.as_slice()) {
        ("naga", []) => {
            let arguments = glsl(Dialect::Glslc, level, &launch, &input)?;
            naga("compile.rs", include_str!("../../../host/naga.rs"), r#""glsl-in", "spv-out""#, arguments)
        }
        ("naga-wgsl", []) => {
            let features = r#""spv-in", "spv-out", "wgsl-in", "wgsl-out""#;
            naga("translate.rs", include_str!("../../../host/naga_wgsl.rs"), features, vec![input, output])
        }
        ("spirv-cross", _) if info.device == "SPIRV-Cross" => {
            let (source, plain) =
                (named(Some(Form::Glsl)), Launch { spirv: launch.spirv, ..Launch::default() });
            let back = call("glslc", glsl(Dialect::Glslc, Optimisation::None, &plain, &source)?);
            let (title, given) = ("Back to SPIR-V".into(), "${GLSLC:-}".into());
            vec![filled(&source)?, Call { title, given, program: newest_glslc(), ..back }]
        }
        (_, []) if step.api == Api::Glsl => {
            vec![Call {
                program: newest_glslc(),
                ..call("glslc", glsl(Dialect::Glslc, level, &launch, &input)?)
            }]
        }
        (_, [program, own @ ..])
            if step.api == Api::Glsl && !own.iter().any(|it| it.contains("{source}")) =>
        {
            let dialect = if info.device == "glslang" { Dialect::Glslang } else { Dialect::Glslc };
            let mut call = call(program, [own.to_vec(), glsl(dialect, level, &launch, &input)?].concat());
            call.program += &format!(" {}", shell_word(&info.version));
            vec![call]
        }
        _ => vec![filled(&output)?],
    })
}

/// It stands in for the linked shaderc, whose extensions a system's older one may lack.
fn newest_glslc() -> String {
    "\"$DRIVERS\"/vulkan/bin/glslc".into()
}

impl Call {
    fn new(
        subject: &Subject,
        number: usize,
        step: &Step,
        info: &TargetInfo,
        program: &str,
        arguments: Vec<String>,
    ) -> Call {
        let route = subject.finding.route().steps();
        let culprit = route.iter().rposition(|step| step.target == *subject.culprit).map_or(0, |at| at + 1);
        let environment = settings(info, step).collect_vec();
        let name = shell_word(program.rsplit('/').next().unwrap_or(program));
        let arguments = arguments.iter().map(|argument| word(argument)).join(" ");
        let variables = environment.iter().filter_map(|it| Some(it.split_once('=')?.0.to_owned())).collect();
        let shown = environment.iter().chain([&name, &arguments]).join(" ");
        let own = format!("${{STEP{number}:-}}");
        Call {
            title: one_line(&format!("Step {number}: {} {}", info.device, info.version)),
            given: if number == culprit { format!("${{1:-{own}}}") } else { own },
            program: word(program),
            variables,
            shown,
            arguments,
            environment,
            library: None,
            is_suspect: number >= culprit,
        }
    }
}
