//! GLSL front ends: compilers from GLSL to SPIR-V. Each kind is one file that implements
//! [`Compiler`]; what they share is here.

mod command;
mod naga;
mod options;
mod probe;
pub(crate) mod shaderc;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use warpsmith_gen::capabilities::SpirvVersion;
use warpsmith_gen::case::Optimisation;
use warpsmith_gen::{Capabilities, Case};

pub use self::command::{Dialect, arguments};
use self::options::Options;
use super::spirv::{self, Interface, Slot};
use super::{Answer, Description, Job, Refusal, Target};
use crate::{Api, Outcome, Stage};

/// What every front end's log calls the source.
const SOURCE_NAME: &str = "shader.comp";

/// What a worker loads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Kind {
    Shaderc,
    Naga,
    /// glslang or glslc: the program, and any arguments of its own.
    Command(PathBuf, Vec<String>),
}

impl Kind {
    /// The levels that the front end tells apart. glslang optimises only for size.
    pub fn levels(&self) -> &'static [Optimisation] {
        let all = &[Optimisation::None, Optimisation::Size, Optimisation::Performance];
        let is_glslang = |program: &Path| {
            program.file_name().is_some_and(|name| name.to_string_lossy().contains("glslang"))
        };
        match self {
            Kind::Naga => &all[..1],
            Kind::Command(program, _) if is_glslang(program) => &all[..2],
            Kind::Shaderc | Kind::Command(..) => all,
        }
    }
}

/// The version that a shader is compiled to, unless its options name another. 1.3 is the first with
/// subgroups, and every driver takes it; in 1.6 a cooperative matrix has full subgroups unasked.
pub fn spirv_version(case: &Case) -> SpirvVersion {
    let has_matrices = case.source.contains_str("GL_KHR_cooperative_matrix");
    case.launch.spirv.unwrap_or(if has_matrices { SpirvVersion::V1_6 } else { SpirvVersion::V1_3 })
}

trait Compiler {
    fn identity(&self) -> Identity;

    /// A module comes with [`Outcome::Accepted`].
    fn compile(&self, source: &[u8], options: &Options) -> Result<Answer, Refusal>;
}

struct Identity {
    family: &'static str,
    version: String,
    file: Option<PathBuf>,
}

pub(crate) struct FrontEnd {
    compiler: Box<dyn Compiler>,
    capabilities: Capabilities,
}

impl FrontEnd {
    pub fn open(kind: &Kind, known: Option<Capabilities>) -> Result<FrontEnd, String> {
        let compiler: Box<dyn Compiler> = match kind {
            Kind::Shaderc => Box::new(shaderc::Shaderc::new()?),
            Kind::Naga => Box::new(naga::Naga),
            Kind::Command(program, arguments) => Box::new(command::Command::new(program, arguments)?),
        };
        let capabilities = known.unwrap_or_else(|| probe::capabilities(compiler.as_ref()));
        Ok(FrontEnd { compiler, capabilities })
    }

    /// Compiles, without holding the launch against the module.
    pub fn build(&self, job: &Job) -> Result<Answer, Refusal> {
        let answer = self.compile(job, job.optimisation)?;
        Ok(self.invalid_before_optimising(job, &answer)?.unwrap_or(answer))
    }

    fn compile(&self, job: &Job, optimisation: Optimisation) -> Result<Answer, Refusal> {
        let options = Options::of(&job.case.launch, optimisation)
            .map_err(|problem| Refusal::Misfit { key: "options".into(), problem })?;
        let mut answer = self.compiler.compile(&job.case.source, &options)?;
        if matches!(answer.outcome, Outcome::Rejected { .. })
            && let Some(extension) = missing_extension(&answer.log)
        {
            answer.outcome = Outcome::Unsupported { reason: format!("lacks {extension}") };
        }
        Ok(answer)
    }

    /// shaderc validates a module before it optimises it, and calls a failure an internal error. The
    /// fault is then the invalid module, as it is without optimisation.
    fn invalid_before_optimising(&self, job: &Job, answer: &Answer) -> Result<Option<Answer>, Refusal> {
        if !answer.log.contains("compilation succeeded but failed to optimize") {
            return Ok(None);
        }
        let plain = self.compile(job, Optimisation::None)?;
        let invalid =
            |module: &Vec<u32>| spirv::validator::examine(&job.case, module).outcome != Outcome::Accepted;
        Ok(plain.spirv.as_ref().is_some_and(invalid).then_some(plain))
    }

    /// An optimiser drops the declarations that nothing uses, so a launch that does not fit its module
    /// is held against the unoptimised one.
    fn slots(&self, job: &Job, module: &[u32]) -> Result<Vec<Slot>, Refusal> {
        let launch = &job.case.launch;
        let fit = |module: &[u32]| spirv::slots(&Interface::of(module, &launch.spec_constants), launch);
        match fit(module) {
            Err(misfit) if job.optimisation != Optimisation::None => {
                self.compile(job, Optimisation::None)?.spirv.map_or(Err(misfit), |plain| fit(&plain))
            }
            fitted => fitted,
        }
    }
}

impl Target for FrontEnd {
    fn describe(&self) -> Description {
        let Identity { family, version, file } = self.compiler.identity();
        Description {
            id: format!("{family}-{}", super::short_version(&version).unwrap_or("0".into())),
            api: Api::Glsl,
            runs: false,
            hardware: false,
            device: family.into(),
            version,
            device_uuid: None,
            file,
            capabilities: self.capabilities.clone(),
        }
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        enter(Stage::Build);
        let mut answer = self.build(job)?;
        if let Some(module) = &answer.spirv {
            match self.slots(job, module) {
                Ok(slots) => answer.slots = slots,
                // What an invalid module seems to declare says nothing about the launch.
                Err(_) if spirv::validator::examine(&job.case, module).outcome != Outcome::Accepted => {}
                Err(misfit) => return Err(misfit),
            }
        }
        Ok(answer)
    }
}

/// glslang says this as an error for `require`, and as a warning for `enable`.
fn missing_extension(log: &str) -> Option<&str> {
    log.split_once("'#extension' : extension not supported:")?.1.split_whitespace().next()
}

fn accepted(module: Vec<u32>, log: String) -> Answer {
    Answer { spirv: Some(module), ..Answer::new(Outcome::Accepted, log) }
}

fn rejected(log: String) -> Answer {
    Answer::new(Outcome::Rejected { stage: Stage::Build }, log)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// What shaderc makes of a shader, which need not state its version.
    pub fn module_of(body: &str) -> Vec<u32> {
        let source = format!("#version 450\n{body}");
        let answer =
            shaderc::Shaderc::new().unwrap().compile(source.as_bytes(), &Options::default()).unwrap();
        answer.spirv.unwrap_or_else(|| panic!("{}", answer.log))
    }
}
