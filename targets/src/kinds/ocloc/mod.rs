//! Intel's offline compiler for its GPUs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use warpsmith_gen::Feature;
use warpsmith_install::DEBIAN;

use super::command::{Command, Template};
use crate::kind::{Candidate, Kind, Opened, Package, Recipe, Spec};
use crate::places::{Places, entries};
use crate::switch::Switch;
use crate::target::short_version;
use crate::{Api, command};

const RECIPE: &str = "intel-gpu";

pub static KIND: Kind = Kind {
    find,
    expected: &[("ocloc", "run `warpsmith drivers install intel-gpu`")],
    recipes: &[Recipe { name: RECIPE, version: "", folder: RECIPE, by_default: false, packages }],
    ..Kind::new("ocloc", open)
};

struct Chip {
    name: &'static str,
    has_doubles: bool,
    /// Whether a thread may have twice the registers.
    has_large_mode: bool,
}

/// Any release knows the first, Tiger Lake.
const CHIPS: [Chip; 5] = [
    Chip { name: "tgllp", has_doubles: false, has_large_mode: false },
    Chip { name: "dg2", has_doubles: false, has_large_mode: true },
    Chip { name: "pvc", has_doubles: true, has_large_mode: true },
    Chip { name: "bmg", has_doubles: true, has_large_mode: true },
    Chip { name: "ptl", has_doubles: true, has_large_mode: false },
];

fn packages(version: Option<&str>) -> Vec<Package> {
    vec![
        Package::debian("intel-ocloc").version_if(version),
        Package::debian("libigc2"),
        Package::debian("libigdfcl2"),
    ]
}

#[derive(Serialize, Deserialize)]
struct Settings {
    template: Template,
    /// Its place in [`CHIPS`], for a release that is tried on each.
    chip: Option<usize>,
}

fn find(places: &Places) -> Vec<Candidate> {
    let is_ocloc =
        |file: &PathBuf| file.file_name().is_some_and(|it| it.to_string_lossy().starts_with("ocloc"));
    let installed = places
        .of(RECIPE)
        .filter_map(|it| entries(&it.join(DEBIAN).join("usr/bin")).into_iter().find(is_ocloc));
    let on_each_chip =
        installed.flat_map(|program| (0..CHIPS.len()).map(move |at| (program.clone(), Some(at))));
    command::find("ocloc")
        .map(|program| (program, None))
        .into_iter()
        .chain(on_each_chip)
        .map(candidate)
        .collect()
}

fn candidate((program, chip): (PathBuf, Option<usize>)) -> Candidate {
    let device = CHIPS[chip.unwrap_or(0)].name;
    let args = [
        "compile",
        "-file",
        "{source}",
        "-device",
        device,
        "-out_dir",
        "{output}",
        "-options",
        "{options:joined}",
    ];
    let template = Template { api: Api::OpenCl, program, args: args.map(String::from).into() };
    let words = template.words();
    Candidate::new("ocloc", Spec::new(&KIND, &Settings { template, chip }).with_command(words))
        .of_family("ocloc", chip.map(|_| device))
}

fn open(spec: &Spec) -> Opened {
    let Settings { template, chip: at } = spec.settings()?;
    let chip = &CHIPS[at.unwrap_or(0)];
    let version = query(&template.program, &["OCL_DRIVER_VERSION"])
        .map_err(|error| format!("it gives no version: {error}"))?;
    if at.is_some() && query(&template.program, &["CL_DEVICE_PROFILE", "-device", chip.name]).is_err() {
        return Err(format!("release {version} does not know {}", chip.name));
    }
    let mut ocloc = Command::new(template);
    let description = &mut ocloc.description;
    let suffix = at.map(|_| format!("/{}", chip.name)).unwrap_or_default();
    description.id = format!("ocloc-{}{suffix}", short_version(&version).unwrap_or_default());
    description.device = format!("Intel graphics compiler for {}", chip.name);
    description.version = version;
    description
        .switches
        .extend(chip.has_large_mode.then(|| Switch::one_of(&["-cl-intel-256-GRF-per-thread"])));
    description.bisection.toggles = vec!["-cl-opt-disable".into()];
    let features = &mut description.capabilities.features;
    features.retain(|&feature| feature != Feature::Double || chip.has_doubles);
    features.extend([Feature::Half, Feature::HalfIeee, Feature::SubgroupBasic, Feature::OpenclC3]);
    Ok(vec![Box::new(ocloc)])
}

/// It answers by writing a file of the question's name into the current folder.
fn query(program: &Path, question: &[&str]) -> io::Result<String> {
    let folder = TempDir::new()?;
    command::new(program).arg("query").args(question).current_dir(&folder).output()?;
    Ok(fs::read_to_string(folder.path().join(question[0]))?.trim_matches(['\0', '\n', ' ']).to_owned())
}
