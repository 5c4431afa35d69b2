//! Measures the PTX interpreter on generated kernels: how many it runs, what that costs beside NVRTC, and,
//! with `--gpu`, whether it agrees with a GPU at `ptxas -O0`. docs/cuda.md has the figures.

mod compare;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use clap::Parser;
use rayon::prelude::*;
use warpsmith_gen::{Case, Config, Profile, bytes_of_seed, generate};
use warpsmith_oracle::{Form, Lab, LabOptions, Outcome, Route, Stage, Step};
use warpsmith_targets::clock;
use warpsmith_targets::kinds::{cuda, nvidia, nvrtc, ptx_sim, ptxas};

#[derive(Parser)]
struct Args {
    /// The binary that workers run
    #[arg(long)]
    warpsmith: PathBuf,
    #[arg(long, default_value_t = 1000)]
    kernels: u64,
    #[arg(long, value_delimiter = ',', default_value = "integer,memory,barrier")]
    profiles: Vec<Profile>,
    /// Bodies in each kernel [default: the generator's]
    #[arg(long)]
    bodies: Option<u32>,
    /// The start of the id of the compiler that makes the PTX
    #[arg(long, default_value = nvrtc::FAMILY)]
    compiler: String,
    /// Also run each kernel on the GPU, and compare
    #[arg(long)]
    gpu: bool,
    /// Where to save each kernel that is wrong, not run, or not agreed on
    #[arg(long)]
    out: Option<PathBuf>,
    /// Start no kernel after this long
    #[arg(long = "for", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
}

/// What became of one kernel.
#[derive(Default)]
struct Tried {
    /// The lines of the tally that it counts towards.
    counts: Vec<String>,
    compiling: Duration,
    interpreting: Duration,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let on_gpu = [ptxas::FAMILY, cuda::FAMILY].into_iter().filter(|_| args.gpu);
    let targets = on_gpu.chain([args.compiler.as_str()]).map(String::from).collect();
    let lab = Lab::open(LabOptions {
        targets,
        worker_program: Some(args.warpsmith.clone()),
        ..LabOptions::default()
    })?;
    let routes = routes(&lab, args.gpu).context("no route fits")?;
    routes.iter().for_each(|route| println!("route: {route}"));
    let started = Instant::now();
    let seeds = (0..args.kernels).take_while(|_| args.duration.is_none_or(|limit| started.elapsed() < limit));
    let failed = |error: anyhow::Error| Tried { counts: vec![format!("error: {error}")], ..Tried::default() };
    let tried: Vec<_> =
        seeds.par_bridge().map(|seed| one(&args, &lab, &routes, seed).unwrap_or_else(failed)).collect();

    let mut tally = BTreeMap::<_, usize>::new();
    tried.iter().flat_map(|it| &it.counts).for_each(|line| *tally.entry(line).or_default() += 1);
    println!("{:>6}  kernels in {:.0?}", tried.len(), started.elapsed());
    tally.iter().for_each(|(line, count)| println!("{count:>6}  {line}"));
    let total = |cost: fn(&Tried) -> Duration| tried.iter().map(cost).sum::<Duration>().as_secs_f64();
    let (compiling, interpreting) = (total(|it| it.compiling), total(|it| it.interpreting));
    println!(
        "CPU: ptx-sim {interpreting:.2} s, compiler {compiling:.2} s, ratio {:.3}",
        interpreting / compiling
    );
    Ok(())
}

/// One for each optimising level of the compiler, as far as the PTX or on to the GPU.
fn routes(lab: &Lab, gpu: bool) -> Option<Vec<Route>> {
    let compiler = lab.targets().iter().find(|info| info.api.gives() == Some(Form::Ptx))?;
    let route_from = |first: Step| {
        let is_plain = |route: &Route| matches!(&route.steps()[..], [start, ptxas, _] if *start == first && ptxas.options == ["-O0"]);
        match gpu {
            true => lab.routes(compiler.api.language()).into_iter().find(is_plain),
            false => Some(Route::new(vec![first])),
        }
    };
    let routes: Vec<_> = lab.steps_of(&compiler.id).into_iter().skip(1).filter_map(route_from).collect();
    (!routes.is_empty()).then_some(routes)
}

fn one(args: &Args, lab: &Lab, routes: &[Route], seed: u64) -> anyhow::Result<Tried> {
    let (round, at) = (seed as usize / args.profiles.len(), seed as usize % args.profiles.len());
    let (route, profile) = (&routes[round % routes.len()], args.profiles[at]);
    let language = route.steps()[0].api.language();
    let config = Config {
        profile: Some(profile),
        ..Config::new(language, nvidia::capabilities().behind(&lab.capabilities(route)))
    };
    let config = Config { bodies: args.bodies.unwrap_or(config.bodies), ..config };
    let case = generate(&bytes_of_seed(seed), &config).lower().case;
    let trace = lab.trace(route, &case)?;
    let built =
        trace.attempt.timings.iter().filter(|it| it.target == *route.first() && it.stage == Stage::Build);
    let compiling = built.map(|timing| timing.cpu).sum();
    let Some(ptx) = trace.artifacts.first() else {
        save(args, &format!("uncompiled-{seed}"), &case, &[], &trace.attempt.log)?;
        return Ok(Tried { counts: vec!["not compiled".into()], compiling, interpreting: Duration::ZERO });
    };
    // The lab would hide a wrong value that the interpreter also gives without optimisation.
    let before = clock::thread_cpu();
    let answer = ptx_sim::interpret(&case, &ptx.bytes).map_err(|refusal| anyhow!("{refusal:?}"))?;
    let interpreting = clock::thread_cpu() - before;
    let (mut counts, mut remarks) = (Vec::new(), Vec::new());
    match &answer.outcome {
        Outcome::Ran(_) => {
            let gpu = args.gpu.then_some(&trace.attempt.outcome);
            let (kinds, lines) = compare::outputs(&case, &answer, gpu);
            counts.extend(kinds.into_iter().map(|kind| format!("{}: {kind}", profile.name())));
            counts.push("ptx-sim ran".into());
            remarks = lines;
        }
        other => {
            let why =
                if answer.undefined.is_empty() { format!("{other:?}") } else { answer.undefined.join("; ") };
            counts.push(format!(
                "{}: ptx-sim did not run: {}",
                profile.name(),
                why.split(" (line").next().unwrap_or_default()
            ));
            remarks.push(why);
        }
    }
    if !remarks.is_empty() {
        let remarks = format!("{route}\n{}\n{}", remarks.join("\n"), trace.attempt.log);
        save(args, &format!("{}-{seed}", profile.name()), &case, &ptx.bytes, &remarks)?;
    }
    Ok(Tried { counts, compiling, interpreting })
}

fn save(args: &Args, name: &str, case: &Case, ptx: &[u8], remarks: &str) -> std::io::Result<()> {
    let Some(folder) = args.out.as_ref().map(|out| out.join(name)) else { return Ok(()) };
    let source = case.language.facts().file_name;
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(source), &case.source)?;
    fs::write(folder.join(format!("{source}.json")), case.launch.to_json())?;
    fs::write(folder.join(Form::Ptx.file_name()), ptx)?;
    fs::write(folder.join("remarks.txt"), remarks)
}
