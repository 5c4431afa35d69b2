//! Measures triage against known truth: campaigns on the planted miscompiles of `examples/planted`, by
//! this build and by an earlier one.

mod bench;
mod figures;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use bench::{Bench, Form};
use clap::Parser;
use figures::{Campaign, Figures};
use itertools::Itertools;

#[derive(Parser)]
struct Args {
    /// The binary to measure
    #[arg(long)]
    warpsmith: PathBuf,
    /// The binary of an earlier release, to measure beside it
    #[arg(long)]
    earlier: Option<PathBuf>,
    /// The program that plants the faults
    #[arg(long)]
    planted: PathBuf,
    /// How long each campaign runs
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration)]
    length: Duration,
    /// One campaign for each of these, with each binary
    #[arg(long, value_delimiter = ',', default_value = "1,2,3")]
    seeds: Vec<u64>,
    /// Also runs a campaign this long on each plant alone, which shows ids that two plants would share
    #[arg(long, value_name = "LENGTH", value_parser = humantime::parse_duration)]
    alone: Option<Duration>,
    /// Only these plants
    #[arg(long, value_delimiter = ',')]
    plants: Vec<String>,
    /// How the plants are declared. Only the wrapper suits a release that has no SPIR-V steps
    #[arg(long, value_enum, default_value = "wrapper")]
    form: Form,
    /// A new folder, for the campaigns
    #[arg(long, default_value = "out/plants")]
    out: PathBuf,
    /// More flags for every campaign, such as --jobs 1
    #[arg(last = true)]
    flags: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    args.out.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::create_dir(&args.out).with_context(|| format!("cannot make a new folder {}", args.out.display()))?;
    let bench = Bench::new(&args.warpsmith, &args.planted, args.form)?;
    let plants = if args.plants.is_empty() { bench.plants()? } else { args.plants.clone() };
    let mut columns = Vec::new();
    for (name, binary) in [("this", Some(&args.warpsmith)), ("earlier", args.earlier.as_ref())] {
        let Some(binary) = binary else { continue };
        let run = |label: String, plants: &[String], seed: u64, length: Duration| {
            let own = [format!("--seed={seed}"), format!("--for={}ms", length.as_millis())];
            let out = args.out.join(format!("{name}-{label}"));
            bench
                .campaign(binary, plants, &out, &[&own, &args.flags[..]].concat())
                .inspect(|it| list(&out, it))
        };
        let together: Vec<_> = args
            .seeds
            .iter()
            .map(|&seed| run(format!("seed-{seed}"), &plants, seed, args.length))
            .try_collect()?;
        let alone = itertools::iproduct!(args.alone, plants.chunks(1));
        let alone: Vec<_> =
            alone.map(|(length, plant)| run(plant[0].clone(), plant, 1, length)).try_collect()?;
        columns.push((name, Figures::of(plants.len(), &together, &alone)));
    }
    table(&columns);
    Ok(())
}

fn list(out: &std::path::Path, campaign: &Campaign) {
    eprintln!("{}: {:.0} CPU-seconds", out.display(), campaign.cpu_seconds);
    for finding in &campaign.findings {
        let plants = finding.plants.iter().join(" + ");
        eprintln!("  {:7.1} s  {}  {plants:24}  {}", finding.cpu_seconds, finding.id, finding.title);
    }
}

fn table(columns: &[(&str, Figures)]) {
    let row = |measure: &str, target: &str, cell: &dyn Fn(&Figures) -> String| {
        println!(
            "| {measure} | {} | {target} |",
            columns.iter().map(|(_, figures)| cell(figures)).join(" | ")
        );
    };
    let share = |(part, whole): (usize, usize)| {
        format!("{part} of {whole} ({:.0}%)", 100.0 * part as f64 / whole.max(1) as f64)
    };
    println!("| Measure | {} | Target |", columns.iter().map(|(name, _)| name).join(" | "));
    println!("|---|{}--:|", "--:|".repeat(columns.len()));
    row("Plants found by each seed", "", &|it| format!("{} of {}", it.found().join(", "), it.plants));
    row("Duplicates among findings", "at most 5%", &|it| share(it.duplicates));
    row("Ids that cover two causes", "0", &|it| it.shared_ids.len().to_string());
    row("Plants whose ids differ between seeds", "at most 5%", &|it| share(it.unstable));
    row("Findings that no plant explains", "", &|it| it.unexplained.to_string());
    let most = (columns[0].1.plants * 9).div_ceil(10);
    row("CPU-seconds to find 90% of the plants, by seed", "a tenth", &|it| it.times_to_find(most).join(", "));
    // Where a build never reaches 90%, this still compares like with like.
    let common = columns.iter().flat_map(|(_, figures)| figures.found()).min().unwrap_or(0);
    if (1..most).contains(&common) {
        row(&format!("CPU-seconds to find {common}, by seed"), "", &|it| it.times_to_find(common).join(", "));
    }
    for (name, figures) in columns {
        for (id, plants) in &figures.shared_ids {
            eprintln!("{name}: {id} covers {}", plants.iter().join(" and "));
        }
    }
}
