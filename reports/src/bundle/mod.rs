//! One file, in portable C99 or for nvcc, that tries a kernel on somebody else's machine and prints what happened.

mod guard;
mod headers;

use itertools::Itertools;
use warpsmith_gen::Case;
use warpsmith_gen::case::{Optimisation, options};
use warpsmith_oracle::target::nvidia::architecture_in;
use warpsmith_oracle::{Api as TargetApi, Attempt, Lab, Outcome, Route};

use crate::Error;
use crate::host::{Api, Goal, Host, Module};
use crate::text::{one_line, shell_word};

const SECONDS: u64 = 120;

/// A kernel is bundled as source, with the headers that its `-I` options lead to written into it.
pub fn of_kernel(case: &Case, name: &str) -> Result<String, Error> {
    let building = [
        "Linux:    cc bundle.c -ldl -o bundle && ./bundle > result.txt",
        "macOS:    cc bundle.c -o bundle && ./bundle > result.txt",
        "Windows:  cl bundle.c && bundle > result.txt",
    ];
    Ok(host(&headers::written_in(case, name)?, name, Api::OpenCl, &building).render())
}

/// A CUDA kernel is built together with its host, so its options are part of the command.
pub fn for_nvcc(case: &Case, name: &str) -> Result<Vec<u8>, Error> {
    let case = headers::written_in(case, name)?;
    let words = options::split(&case.launch.options).unwrap_or_default();
    let architecture = architecture_in(&words).is_none().then(|| "-arch=native".into());
    let words =
        architecture.into_iter().chain(words.iter().map(|word| shell_word(&one_line(word)))).join(" ");
    let command = match case.launch.can_run() {
        true => format!("nvcc {words} bundle.cu -o bundle && ./bundle > result.txt"),
        false => format!("nvcc {words} -c bundle.cu > result.txt 2>&1"),
    };
    Ok(host(&case, name, Api::Cuda { symbol: None }, &[&command]).render_bytes())
}

/// A shader is bundled as the SPIR-V of the first of the lab's front ends that makes any.
pub fn of_shader(lab: &Lab, case: &Case, name: &str) -> Result<String, Error> {
    let attempt = compile(lab, case)?;
    let module = Module::of(&attempt, &case.launch).ok_or_else(|| Error::NoModule("none was made".into()))?;
    let building = [
        "Linux, macOS:  cc bundle.c -lvulkan -o bundle && ./bundle > result.txt",
        r#"Windows:       cl /I"%VULKAN_SDK%\Include" bundle.c "%VULKAN_SDK%\Lib\vulkan-1.lib" && bundle > result.txt"#,
    ];
    Ok(host(case, &format!("{name}, as compiled by {},", attempt.route), Api::Vulkan(module), &building)
        .render())
}

fn compile(lab: &Lab, case: &Case) -> Result<Attempt, Error> {
    let wanted = case.launch.front_end.as_deref().unwrap_or_default();
    let front_ends = lab.targets().iter().filter(|info| info.api == TargetApi::Glsl);
    let mut front_ends: Vec<_> =
        front_ends.map(|info| &info.id).filter(|id| id.as_str().starts_with(wanted)).collect();
    // The one that is always there comes first, so that a bundle is the same on every machine.
    front_ends.sort_by_key(|id| id.family() != "shaderc");
    let mut complaint = None;
    for front_end in front_ends {
        let optimisation = case.launch.optimisation.unwrap_or(Optimisation::None);
        let attempt =
            lab.attempt(&Route::Glsl { front_end: front_end.clone(), optimisation, driver: None }, case)?;
        let said = match &attempt.outcome {
            Outcome::Accepted => return Ok(attempt),
            Outcome::Unsupported { reason } => reason,
            outcome => attempt.log.lines().next().unwrap_or(outcome.name()),
        };
        complaint.get_or_insert(format!("{front_end}: {}", one_line(said)));
    }
    Err(Error::NoModule(complaint.unwrap_or_else(|| "there is none to try".into())))
}

fn host<'a>(case: &'a Case, name: &str, api: Api<'a>, building: &[&str]) -> Host<'a> {
    let device = case.language.facts().api;
    let device = format!("{} {device}", if device.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" });
    let mut heading = vec![format!("Tries {name} on {device} device of this machine."), String::new()];
    heading.extend(building.iter().map(|line| format!("    {line}")));
    heading.extend([
        String::new(),
        "Please send back result.txt: it holds the device, the build log and the outputs, and nothing else."
            .into(),
        "The first GPU is used. To pick another device, give words of its name: `bundle \"Radeon 780M\"`."
            .into(),
    ]);
    Host {
        heading,
        case,
        api,
        goal: if case.launch.can_run() { Goal::Run } else { Goal::Build },
        culprit: None,
        may_refuse: false,
        // Its author asked for it to be run there.
        safe_on_gpu: true,
        bundle: true,
        complaints: &[],
        seconds: SECONDS,
    }
}
