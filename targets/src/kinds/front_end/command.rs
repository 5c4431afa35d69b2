//! glslang and glslc as commands.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use warpsmith_gen::case::{Launch, Optimisation};

use super::options::{Options, Warnings};
use super::{Compiler, Identity, SOURCE_NAME, accepted, rejected};
use crate::target::Answer;
use crate::{Refusal, Stage, command, spirv};

/// Whose arguments a command takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Glslang,
    Glslc,
}

pub(super) struct Command {
    program: PathBuf,
    own_arguments: Vec<OsString>,
    dialect: Dialect,
    version: String,
}

impl Command {
    /// Asks the program which of the two it is.
    pub fn new(program: &Path, arguments: &[String]) -> Result<Command, String> {
        let program = command::find(program).ok_or(format!("{} is not installed", program.display()))?;
        let own_arguments: Vec<OsString> = arguments.iter().map(Into::into).collect();
        let asked = command::run(&program, own_arguments.iter().cloned().chain(["--version".into()]));
        let said = asked.map_err(|error| format!("{}: {error}", program.display()))?.output;
        let (dialect, version) =
            identify(&said).ok_or(format!("{} is neither glslang nor glslc", program.display()))?;
        Ok(Command { program, own_arguments, dialect, version: version.into() })
    }
}

/// What glslang or glslc is told, apart from the files, to compile a launch's shader as the lab does.
/// The error says what is wrong with the launch's options.
pub fn arguments(
    dialect: Dialect,
    launch: &Launch,
    optimisation: Optimisation,
) -> Result<Vec<String>, String> {
    Ok(dialect.arguments(&Options::of(launch, optimisation)?))
}

impl Dialect {
    fn arguments(self, options: &Options) -> Vec<String> {
        let environment = format!("vulkan1.{}", spirv::minors(options.spirv).1);
        let mut words: Vec<String> = match self {
            // Without -C it stops at the first error.
            Dialect::Glslang => ["-V", "-C", "--quiet", "--target-env", &environment].map(Into::into).into(),
            Dialect::Glslc => vec![format!("--target-env={environment}")],
        };
        let level = match (options.optimisation, self) {
            (Optimisation::None, _) => None,
            (Optimisation::Performance, Dialect::Glslc) => Some("-O"),
            _ => Some("-Os"),
        };
        let warnings = match (options.warnings, self) {
            (Warnings::Hidden, _) => Some("-w"),
            (Warnings::Errors, Dialect::Glslc) => Some("-Werror"),
            _ => None,
        };
        words.extend(
            [level, warnings, options.debug_info.then_some("-g")].into_iter().flatten().map(Into::into),
        );
        words.extend(options.defines.iter().map(|(name, value)| format!("-D{name}={value}")));
        words.extend(options.include_dirs.iter().map(|dir| format!("-I{}", dir.display())));
        words
    }
}

/// The dialect and version in the first line of `--version`.
fn identify(said: &str) -> Option<(Dialect, &str)> {
    let first = said.lines().next()?;
    // The number before the colon is the generator's in a module's header.
    let glslang = first.strip_prefix("Glslang Version: ").and_then(|rest| rest.rsplit(':').next());
    let glslc = first.strip_prefix("shaderc ").map(|rest| rest.trim_start_matches('v'));
    glslang.map(|version| (Dialect::Glslang, version)).or(glslc.map(|version| (Dialect::Glslc, version)))
}

impl Compiler for Command {
    fn identity(&self) -> Identity {
        let family = if self.dialect == Dialect::Glslang { "glslang" } else { "glslc" };
        Identity { family, version: self.version.clone(), file: Some(self.program.clone()) }
    }

    fn compile(&self, source: &[u8], options: &Options) -> Result<Answer, Refusal> {
        let folder = tempfile::tempdir()?;
        let (source_file, module_file) = (folder.path().join(SOURCE_NAME), folder.path().join("shader.spv"));
        fs::write(&source_file, source)?;
        let mut words = self.own_arguments.clone();
        words.extend(self.dialect.arguments(options).into_iter().map(Into::into));
        words.extend(["-o".into(), module_file.clone().into(), source_file.into()]);
        let finished = command::run(&self.program, words)?;
        let log = finished.output.replace(&format!("{}/", folder.path().display()), "");
        if let Some(crash) = finished.crash(Stage::Build) {
            return Ok(Answer::new(crash, log));
        }
        // glslang has no -Werror.
        let warned =
            options.warnings == Warnings::Errors && log.lines().any(|line| line.starts_with("WARNING: "));
        if !finished.status.success() || warned {
            return Ok(rejected(log));
        }
        // Success without a module is for the validator to object to.
        Ok(accepted(spirv::words(&fs::read(module_file).unwrap_or_default()), log))
    }
}
