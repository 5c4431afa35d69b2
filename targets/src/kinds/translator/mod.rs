//! Tools that stand between a shader and its driver. spirv-opt, SPIRV-Cross and naga take a module and
//! give a module; Slang takes the source.

mod naga_wgsl;
mod slang;
mod spirv_cross;
mod spirv_opt;

use std::path::Path;

use serde::{Deserialize, Serialize};
use warpsmith_gen::Capabilities;
use warpsmith_install::{DEBIAN, WHEELS};

use super::command::Template;
use crate::kind::{Candidate, Kind, Opened, Package, Recipe, Spec};
use crate::places::Places;
use crate::target::{Answer, Target};
use crate::{Api, Form, Outcome, Stage};

const RECIPE: &str = "translators";
const SPIRV_TOOLS: &str = "2026.4";

pub static KIND: Kind = Kind {
    find,
    review,
    expected: &[("spirv-opt", "run `warpsmith drivers install translators`")],
    recipes: &[Recipe { name: RECIPE, version: SPIRV_TOOLS, folder: RECIPE, by_default: false, packages }],
    gaps: &[
        ("spirv-opt", spirv_opt::GAPS),
        ("spirv-cross", spirv_cross::GAPS),
        ("naga-wgsl", naga_wgsl::GAPS),
        ("slang", slang::GAPS),
    ],
    ..Kind::new("translator", open)
};

const MODULE_TO_MODULE: Api = Api::Other(Form::Spirv, Some(Form::Spirv));

/// A version is that of SPIRV-Tools, and brings spirv-opt alone.
fn packages(version: Option<&str>) -> Vec<Package> {
    let others = [Package::debian("spirv-cross"), Package::wheel("slangtorch")];
    let tools = Package::conda("spirv-tools").version(version.unwrap_or(SPIRV_TOOLS));
    [tools].into_iter().chain(others.into_iter().filter(|_| version.is_none())).collect()
}

#[derive(Serialize, Deserialize)]
enum Which {
    SpirvOpt(Template),
    /// With its package's version, since the program does not know its own.
    SpirvCross(Template, String),
    NagaWgsl,
    Slang(Template),
}

fn find(places: &Places) -> Vec<Candidate> {
    // naga is linked in, but joins only those who have asked for translators.
    let naga =
        places.of(RECIPE).next().map(|_| Candidate::new("naga-wgsl", Spec::new(&KIND, &Which::NagaWgsl)));
    places.of(RECIPE).flat_map(|prefix| commands(prefix)).chain(naga).collect()
}

fn commands(prefix: &Path) -> Vec<Candidate> {
    let version = warpsmith_install::versions(prefix).remove("spirv-cross").unwrap_or_default();
    let candidate = |api, program: &str, args: &[&str], which: &dyn Fn(Template) -> Which| {
        let args = args.iter().map(|arg| arg.to_string()).collect();
        let template = Template { api, program: prefix.join(program), args };
        let (name, words) = (program.rsplit('/').next()?, template.words());
        let is_here = template.program.exists();
        is_here.then(|| Candidate::new(name, Spec::new(&KIND, &which(template)).with_command(words)))
    };
    let (cross, slangc) =
        (format!("{DEBIAN}/usr/bin/spirv-cross"), format!("{WHEELS}/slangtorch/bin/slangc"));
    let to_source = Api::new(Form::Spirv, Some(Form::Glsl));
    let found = [
        candidate(MODULE_TO_MODULE, "bin/spirv-opt", spirv_opt::ARGS, &Which::SpirvOpt),
        candidate(to_source, &cross, spirv_cross::ARGS, &|it| Which::SpirvCross(it, version.clone())),
        candidate(Api::Glsl, &slangc, slang::ARGS, &Which::Slang),
    ];
    found.into_iter().flatten().collect()
}

fn open(spec: &Spec) -> Opened {
    let target: Box<dyn Target> = match spec.settings()? {
        Which::SpirvOpt(template) => Box::new(spirv_opt::open(template)?),
        Which::SpirvCross(template, version) => Box::new(spirv_cross::SpirvCross::open(template, version)?),
        Which::NagaWgsl => Box::new(naga_wgsl::NagaWgsl),
        Which::Slang(template) => Box::new(slang::Slang::open(template)?),
    };
    Ok(vec![target])
}

/// At the stage of validation it is glslang that works, on what SPIRV-Cross wrote.
fn review(answer: &mut Answer, _: &str) -> bool {
    if let Outcome::Crashed { stage: Stage::Validate, .. } | Outcome::TimedOut { stage: Stage::Validate } =
        answer.outcome
    {
        answer.outcome = Outcome::Unsupported { reason: "glslang failed on the translation".into() };
        return false;
    }
    true
}

/// All of GLSL, and none of a device's limits.
fn unlimited() -> Capabilities {
    Capabilities {
        max_group_size: u32::MAX,
        local_memory: u32::MAX.into(),
        max_buffers: u32::MAX,
        subgroup_size: None,
        matrix_shapes: Vec::new(),
        ..Capabilities::typical(Api::Glsl.language())
    }
}
