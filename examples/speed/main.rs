//! The speed benchmark. Each figure is a ratio of two measurements from the same run.

mod campaigns;
mod cost;
mod plot;
mod warm;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::{Parser, ValueEnum};
use warpsmith_oracle::{Lab, LabOptions};

const DRIVERS: [&str; 4] = ["pocl-3", "pocl-7", "intel-cpu", "rusticl"];

#[derive(Parser)]
struct Args {
    /// The binary to measure
    #[arg(long)]
    warpsmith: PathBuf,
    /// Only these parts
    #[arg(long, value_delimiter = ',', default_value = "bodies,mutants,campaigns")]
    only: Vec<Part>,
    /// Kernels for each OpenCL driver
    #[arg(long, default_value_t = 24)]
    kernels: u64,
    /// Mutants for the GLSL front end
    #[arg(long, default_value_t = 500)]
    mutants: u64,
    /// How long each of the four long campaigns runs
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration)]
    length: Duration,
    /// A new folder, for the campaigns and the plot
    #[arg(long, default_value = "out/benchmark")]
    out: PathBuf,
}

#[derive(Clone, PartialEq, ValueEnum)]
enum Part {
    Bodies,
    Mutants,
    Campaigns,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let options = LabOptions { worker_program: Some(args.warpsmith.clone()), ..LabOptions::default() };
    println!("| Measure | Figure | Target | From |\n|---|--:|--:|---|");
    if args.only.contains(&Part::Bodies) {
        for driver in DRIVERS {
            bodies(&options, driver, args.kernels)?;
        }
    }
    if args.only.contains(&Part::Mutants) {
        mutants(&options, args.mutants)?;
    }
    if args.only.contains(&Part::Campaigns) {
        campaigns(&args)?;
    }
    Ok(())
}

fn row(measure: &str, figure: &str, target: &str, from: &str) {
    println!("| {measure} | {figure} | {target} | {from} |");
}

fn bodies(options: &LabOptions, driver: &str, kernels: u64) -> anyhow::Result<()> {
    let warm::Packing { target, packed, alone } = warm::packing(options, driver, kernels)?;
    let from = format!(
        "{:.0} ms a body in a pack, of which the lab's own {:.0}; {:.0} ms alone, of which starting {:.0}; {} bodies",
        packed.each(packed.total()),
        packed.each(packed.lab),
        alone.each(alone.total()),
        alone.each(alone.starting),
        packed.count
    );
    let measure = format!("Bodies per CPU-second on {target}, over a process each");
    row(&measure, &format!("{:.1}", packed.times_cheaper_than(&alone)), "20", &from);
    Ok(())
}

fn mutants(options: &LabOptions, count: u64) -> anyhow::Result<()> {
    let [linked, command] = warm::mutants(&Lab::open(options.clone())?, count)?;
    let from = format!(
        "{:.2} ms a mutant, of which the lab's own {:.2}; {:.0} ms by glslc",
        linked.each(linked.total()),
        linked.each(linked.lab),
        command.each(command.total())
    );
    let figure = format!("{:.0}", linked.times_cheaper_than(&command));
    row("GLSL mutants per CPU-second, over a glslc each", &figure, "50", &from);
    Ok(())
}

fn campaigns(Args { warpsmith, out, length, .. }: &Args) -> anyhow::Result<()> {
    out.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::create_dir(out).with_context(|| format!("cannot make a new folder {}", out.display()))?;
    let cores = std::thread::available_parallelism()?.get();
    let run = |name: &str, seed, length, jobs| campaigns::run(warpsmith, &out.join(name), seed, length, jobs);
    let long = [1, 2, 3].into_iter().map(|seed| run(&format!("seed-{seed}"), seed, *length, cores));
    let long = long.collect::<anyhow::Result<Vec<_>>>()?;
    let (short, single) = (run("short", 1, *length / 10, cores)?, run("one-worker", 1, *length, 1)?);

    let cpu: f64 = long.iter().map(|summary| summary.cpu_seconds).sum();
    let share = |measure, target, part: fn(&campaigns::Summary) -> f64| {
        let seconds: f64 = long.iter().map(part).sum();
        let from = format!("{seconds:.0} of {cpu:.0} CPU-seconds");
        row(measure, &format!("{:.1}%", 100.0 * seconds / cpu), target, &from);
    };
    share("The lab's own CPU", "at most 10%", |summary| summary.lab_cpu_seconds);
    share("CPU lost to time-outs", "at most 5%", |summary| summary.timeout_cpu_seconds);

    let [all, one] = [&long[0], &single].map(|summary| summary.cases as f64 / summary.seconds);
    let busy = long[0].cpu_seconds / long[0].seconds;
    let from = format!("{all:.1} and {one:.1} a second; {busy:.2} of {cores} cores busy");
    row("Cases with all workers, over one", &format!("{:.1}", all / one), "10 on 16 cores", &from);

    let [late, early] = [&long[0], &short].map(|summary| summary.peak_memory_bytes as f64 / 1e6);
    let (figure, from) = (format!("{:.2}", late / early), format!("{late:.0} and {early:.0} MB"));
    row("Peak memory, over a campaign a tenth as long", &figure, "at most 1.2, and 500 MB", &from);

    let path = out.join("findings.svg");
    fs::write(&path, plot::findings_by_cpu(&long))?;
    eprintln!("plotted {}", path.display());
    Ok(())
}
