//! A slice of the benchmark on planted miscompiles, bounded by cases.

#[allow(dead_code)]
#[path = "../../examples/plant-benchmark/bench.rs"]
mod bench;
#[allow(dead_code)]
#[path = "../../examples/plant-benchmark/figures.rs"]
mod figures;

use std::path::Path;

use figures::{Attributed, Campaign, Figures};

/// Findings as id and plants, a second apart.
fn campaign(findings: &[(&str, &[&str])]) -> Campaign {
    let attributed = findings.iter().zip(1..).map(|((id, plants), second)| Attributed {
        id: id.to_string(),
        title: String::new(),
        cpu_seconds: f64::from(second),
        plants: plants.iter().map(|plant| plant.to_string()).collect(),
    });
    Campaign { cpu_seconds: 60.0, findings: attributed.collect() }
}

#[test]
fn duplicates_shared_ids_and_unstable_ids_are_counted() {
    let seeds = [
        campaign(&[("1", &["a"]), ("real", &[]), ("2", &["a"]), ("3", &["b"]), ("4", &["c"])]),
        campaign(&[("3", &["b"]), ("1", &["a"])]),
    ];
    let figures = Figures::of(4, &seeds, &[campaign(&[("4", &["d"])])]);
    assert_eq!((figures.duplicates, figures.unstable, figures.unexplained), ((1, 6), (1, 2), 1));
    assert_eq!(Vec::from_iter(figures.shared_ids.keys()), ["4"]);
    assert_eq!(Vec::from_iter(figures.times_to_find(3)), ["5", "over 60"]);
}

#[test]
fn a_short_campaign_gives_each_plant_one_id_of_its_own() {
    let binary = Path::new(crate::support::BINARY);
    let bench = bench::Bench::new(binary, &crate::planted::program(), bench::Form::Step).unwrap();
    let (plants, folder) = (bench.plants().unwrap(), tempfile::tempdir().unwrap());
    let flags = ["--seed", "3", "--cases", "20", "--profile", "integer", "--jobs", "1"].map(String::from);
    let seeds = [bench.campaign(binary, &plants, &folder.path().join("out"), &flags).unwrap()];
    let figures = Figures::of(plants.len(), &seeds, &[]);
    let titles = Vec::from_iter(seeds[0].findings.iter().map(|it| (&it.title, &it.plants)));
    assert!(figures.found().all(|found| found >= 2), "too few plants were found: {titles:#?}");
    assert_eq!((figures.duplicates.0, figures.shared_ids.len()), (0, 0), "{titles:#?}");
}
