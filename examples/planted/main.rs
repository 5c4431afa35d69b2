//! A compiler step with known miscompiles, against which the lab's triage is measured. It is for tests
//! only, and the lab knows nothing of it.
//!
//! ```text
//! planted --list
//! planted [--plants NAME,...] IN.spv OUT.spv
//! planted [--plants NAME,...] --glslc PROGRAM ARGUMENT...
//! ```
//!
//! The last form stands in for glslc: it runs it, and then alters the file that `-o` names. All plants
//! are on unless `--plants` names some, or `none`.

mod module;
mod plants;
mod rewrite;
mod site;
mod steering;

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, bail};
use module::Module;
use plants::Plant;

fn main() -> anyhow::Result<ExitCode> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (plants, rest) = match &arguments[..] {
        ["--plants", names, rest @ ..] => (named(names)?, rest),
        rest => (plants::all(), rest),
    };
    match rest {
        ["--list"] => plants.iter().for_each(|plant| println!("{}", plant.name)),
        ["--version"] => println!("planted {}", env!("CARGO_PKG_VERSION")),
        ["--glslc", program, flags @ ..] => return wrap(&plants, program, flags),
        [input, output] => alter(&plants, input, output)?,
        _ => bail!(
            "usage: planted [--plants NAME,...] (--list | IN.spv OUT.spv | --glslc PROGRAM ARGUMENT...)"
        ),
    }
    Ok(ExitCode::SUCCESS)
}

fn named(names: &str) -> anyhow::Result<Vec<Plant>> {
    let find = |name| {
        let plant = plants::all().into_iter().find(|plant| plant.name == name);
        plant.with_context(|| format!("there is no plant `{name}`; --list names them"))
    };
    names.split(',').filter(|&name| name != "none").map(find).collect()
}

fn alter(plants: &[Plant], input: &str, output: &str) -> anyhow::Result<()> {
    let bytes = fs::read(input).with_context(|| format!("cannot read {input}"))?;
    let module = Module::parse(&bytes).with_context(|| format!("{input} is not SPIR-V"))?;
    fs::write(output, rewrite::plant(&module, plants)).with_context(|| format!("cannot write {output}"))
}

fn wrap(plants: &[Plant], program: &str, flags: &[&str]) -> anyhow::Result<ExitCode> {
    let status =
        Command::new(program).args(flags).status().with_context(|| format!("cannot run {program}"))?;
    // A crash of glslc must not pass for a refusal.
    if status.signal().is_some() {
        std::process::abort();
    }
    if !status.success() {
        return Ok(ExitCode::FAILURE);
    }
    if let Some(output) = flags.iter().skip_while(|&&flag| flag != "-o").nth(1) {
        alter(plants, output, output)?;
    }
    Ok(ExitCode::SUCCESS)
}
