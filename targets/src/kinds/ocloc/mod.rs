//! Intel's offline compiler for its GPUs.

use std::path::{Path, PathBuf};
use std::{fs, io, process};

use tempfile::TempDir;
use warpsmith_gen::Feature;

use super::command::{Command, Template};
use crate::kind::{Candidate, Kind, Opened, Spec};
use crate::places::Places;
use crate::target::short_version;
use crate::{Api, command};

pub static KIND: Kind =
    Kind { find, expected: &[("ocloc", "Debian has it as intel-opencl-icd")], ..Kind::new("ocloc", open) };

/// Tiger Lake, which like most of Intel's GPUs has no doubles.
const DEVICE: &str = "tgllp";
const ARGS: [&str; 9] = [
    "compile",
    "-file",
    "{source}",
    "-device",
    DEVICE,
    "-out_dir",
    "{output}",
    "-options",
    "{options:joined}",
];

fn find(_: &Places) -> Vec<Candidate> {
    let candidate = |program: PathBuf| {
        let template = Template { api: Api::OpenCl, program, args: ARGS.map(String::from).into() };
        Candidate::new("ocloc", Spec::new(&KIND, &template).with_command(template.words()))
    };
    command::find("ocloc").map(candidate).into_iter().collect()
}

fn open(spec: &Spec) -> Opened {
    let template: Template = spec.settings()?;
    let version = version(&template.program).map_err(|error| format!("it gives no version: {error}"))?;
    let mut ocloc = Command::new(template);
    let description = &mut ocloc.description;
    description.id = format!("ocloc-{}", short_version(&version).unwrap_or_default());
    description.device = format!("Intel graphics compiler for {DEVICE}");
    description.version = version;
    let features = &mut description.capabilities.features;
    features.remove(&Feature::Double);
    features.extend([Feature::Half, Feature::HalfIeee, Feature::SubgroupBasic, Feature::OpenclC3]);
    Ok(vec![Box::new(ocloc)])
}

/// It answers by writing a file into the current folder.
fn version(program: &Path) -> io::Result<String> {
    let (folder, query) = (TempDir::new()?, "OCL_DRIVER_VERSION");
    process::Command::new(program).args(["query", query]).current_dir(&folder).output()?;
    Ok(fs::read_to_string(folder.path().join(query))?.trim_matches(['\0', '\n', ' ']).to_owned())
}
