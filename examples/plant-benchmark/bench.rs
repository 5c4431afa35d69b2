//! Runs a campaign on the plants as a user would, and attributes each finding by switching the plants on
//! one at a time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use serde::Deserialize;
use warpsmith_gen::Case;
use warpsmith_oracle::judge::judge_one;
use warpsmith_oracle::{Attempt, Lab, LabOptions, Route, TargetId, Verdict, case_file};

use super::figures::{Attributed, Campaign};

const DRIVER: &str = "lavapipe-26";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Form {
    /// A front end: glslc, and then the plants
    Wrapper,
    /// A SPIR-V step behind the linked shaderc
    Step,
}

pub struct Bench {
    planted: PathBuf,
    form: Form,
    /// The same compilers without the plants.
    lab: Lab,
    front_end: TargetId,
    driver: TargetId,
}

#[derive(Deserialize)]
struct Summary {
    cpu_seconds: f64,
    findings: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    title: String,
    dir: PathBuf,
    found_after_cpu_seconds: f64,
}

impl Bench {
    pub fn new(warpsmith: &Path, planted: &Path, form: Form) -> anyhow::Result<Bench> {
        let planted = planted.canonicalize().with_context(|| planted.display().to_string())?;
        // Under a name of its own, it cannot be mistaken for another glslc.
        let declared = tempfile::NamedTempFile::new()?;
        let front_end = match form {
            Form::Wrapper => {
                fs::write(&declared, "[[target]]\nname = 'plain'\napi = 'glsl'\ncommand = ['glslc']")?;
                "plain"
            }
            Form::Step => "shaderc",
        };
        let lab = Lab::open(LabOptions {
            targets: vec![front_end.into(), DRIVER.into()],
            targets_file: Some(declared.path().into()),
            worker_program: Some(warpsmith.into()),
            ..LabOptions::default()
        })?;
        let [front_end, driver] = [front_end, DRIVER].map(|prefix| {
            let named = lab.targets().iter().find(|info| info.id.as_str().starts_with(prefix));
            named.expect("a lab opens only if it has what was named").id.clone()
        });
        Ok(Bench { planted, form, lab, front_end, driver })
    }

    pub fn plants(&self) -> anyhow::Result<Vec<String>> {
        let listed = Command::new(&self.planted).arg("--list").output()?;
        Ok(String::from_utf8(listed.stdout)?.lines().map(String::from).collect())
    }

    pub fn campaign(
        &self,
        binary: &Path,
        plants: &[String],
        out: &Path,
        flags: &[String],
    ) -> anyhow::Result<Campaign> {
        let start = format!("command = [{:?}, '--plants', {:?}", self.planted, plants.join(","));
        let (keys, targets) = match self.form {
            Form::Wrapper => (format!("api = 'glsl'\n{start}, '--glslc', 'glslc']"), "planted"),
            Form::Step => (
                format!("takes = 'spirv'\ngives = 'spirv'\n{start}, '{{source}}', '{{output}}']"),
                "shaderc,planted",
            ),
        };
        let declared = out.with_added_extension("toml");
        fs::write(&declared, format!("[[target]]\nname = 'planted'\n{keys}\n"))?;
        let mut command = Command::new(binary);
        command.args(["campaign", &format!("--targets={targets},{DRIVER}"), "--targets-file"]).arg(declared);
        let ended = command.arg("--out").arg(out).args(flags).output()?;
        ensure!(ended.status.success(), "the campaign failed: {}", String::from_utf8_lossy(&ended.stderr));

        let Summary { cpu_seconds, findings } = serde_json::from_slice(&fs::read(out.join("summary.json"))?)?;
        let findings = findings.into_iter().map(|Listed { id, title, dir, found_after_cpu_seconds }| {
            let plants = self.attribute(&case_file::read(&out.join(dir).join("shader.comp"))?, plants)?;
            Ok(Attributed { id, title, cpu_seconds: found_after_cpu_seconds, plants })
        });
        Ok(Campaign { cpu_seconds, findings: findings.collect::<anyhow::Result<_>>()? })
    }

    /// The plants that make a right result wrong, at the lowest level of optimisation at which any does.
    fn attribute(&self, case: &Case, plants: &[String]) -> anyhow::Result<BTreeSet<String>> {
        let mut guilty = BTreeSet::new();
        for &optimisation in self.lab.levels(&self.front_end) {
            let (front_end, driver) = (self.front_end.clone(), Some(self.driver.clone()));
            let route = Route::Glsl { front_end, optimisation, driver };
            let plain = self.lab.attempt(&route, case)?;
            let (Verdict::Agree, Attempt { spirv: Some(module), .. }) = (judge_one(case, &plain), &plain)
            else {
                continue;
            };
            for plant in plants {
                let altered = self.alter(plant, module)?;
                if altered == *module {
                    continue;
                }
                let attempt =
                    self.lab.attempt_altered(&route, case, &|module| module.clone_from(&altered))?;
                if judge_one(case, &attempt) == Verdict::WrongValue {
                    guilty.insert(plant.clone());
                }
            }
            if !guilty.is_empty() {
                break;
            }
        }
        Ok(guilty)
    }

    fn alter(&self, plant: &str, module: &[u32]) -> anyhow::Result<Vec<u32>> {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, Vec::from_iter(module.iter().flat_map(|word| word.to_le_bytes())))?;
        let status = Command::new(&self.planted).args(["--plants", plant]).args([file.path(); 2]).status()?;
        ensure!(status.success(), "{plant} could not be planted");
        Ok(fs::read(&file)?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }
}
