//! What a campaign is asked to do, as flags or as a TOML file whose keys are the flags' names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_gen::Profile;

use crate::Error;
use crate::tuning::Tuning;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Description {
    /// How long to run. With neither this nor `cases`, the campaign runs until it is stopped.
    #[serde(rename = "for", with = "humantime_serde")]
    pub duration: Option<Duration>,
    /// How many cases the folder should hold in the end, over all targets and runs.
    pub cases: Option<u64>,
    pub seed: Option<u64>,
    /// How many cases this machine tries at once. By default, one for each core.
    pub jobs: Option<usize>,
    pub profile: Option<Profile>,
    /// Id prefixes. If empty, every target.
    pub targets: Vec<String>,
    /// A folder of the user's own kernels to mutate.
    #[serde(skip_serializing)]
    pub corpus: Option<PathBuf>,
    /// A folder of inputs to the generator, as `cargo fuzz` keeps them.
    #[serde(skip_serializing)]
    pub fuzz_corpus: Option<PathBuf>,
    /// An earlier campaign's folder.
    #[serde(skip_serializing)]
    pub baseline: Option<PathBuf>,
    /// Keeps each profile's share of the time as it starts.
    pub no_adapt: bool,
    pub fail_on_new: bool,
    /// Nobody else needs this machine's GPUs: after a loss the campaign goes on, and reduces the kernel.
    pub own_gpu: bool,
    /// With a database: how long a worker may be silent before its jobs go to others.
    #[serde(with = "humantime_serde")]
    pub lease: Option<Duration>,
    /// Makes no new case, and works through the failures that wait in the folder.
    #[serde(skip_deserializing)]
    pub triage_only: bool,
    pub(crate) tuning: Tuning,
}

impl Description {
    /// Reads a TOML file. Its paths are relative to the folder that it is in.
    pub fn read(path: &Path) -> Result<Description, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::reading(path))?;
        let refuse = |problem: &str| Error::Input { path: path.into(), problem: problem.into() };
        if bytes.len() as u64 > MAX_BYTES {
            return Err(refuse("a campaign's configuration may be at most 1 MiB"));
        }
        let text = String::from_utf8(bytes).map_err(|_| refuse("it is not UTF-8 text"))?;
        let mut description: Description = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let problem = format!("line {}: {}", before.split('\n').count(), error.message());
            Error::Input { path: path.into(), problem }
        })?;
        let folder = path.parent().unwrap_or(path);
        let Description { corpus, fuzz_corpus, baseline, .. } = &mut description;
        for relative in [corpus, fuzz_corpus, baseline].into_iter().flatten() {
            *relative = folder.join(&relative);
        }
        Ok(description)
    }

    pub(crate) fn lease(&self) -> Result<Duration, Error> {
        let lease = self.lease.unwrap_or(Duration::from_secs(30));
        (1..=3600).contains(&lease.as_secs()).then_some(lease).ok_or(Error::Lease)
    }

    /// Whether the cases depend on the seed and the targets alone, and every failure is triaged.
    pub(crate) fn is_fixed_plan(&self) -> bool {
        self.no_adapt && self.cases.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Description, Error> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("night.toml");
        std::fs::write(&path, text).unwrap();
        Description::read(&path)
    }

    #[test]
    fn keys_are_the_flags_and_paths_start_at_the_file() {
        let text = "for = '1h 30m'\nprofile = 'float'\nbaseline = 'last'\n[tuning.bodies]\npocl = 4\n";
        let description = read(text).unwrap();
        assert_eq!(description.duration, Some(Duration::from_secs(5400)));
        assert_eq!(description.profile, Some(Profile::Float));
        assert!(description.baseline.is_some_and(|path| path.is_absolute() && path.ends_with("last")));
        assert_ne!(description.tuning, Tuning::default());
    }

    #[test]
    fn a_file_without_end_is_refused() {
        assert!(
            Description::read(Path::new("/dev/zero")).unwrap_err().to_string().ends_with("at most 1 MiB")
        );
        assert!(read(&"#".repeat(MAX_BYTES as usize)).is_ok());
    }

    #[test]
    fn a_bad_key_or_value_is_refused_with_its_line() {
        for bad in ["durration = '1h'", "for = 'soon'", "cases = -1", "tuning.share.pocl = 0", "seed ="] {
            let complaint = read(&format!("jobs = 2\n{bad}\n")).unwrap_err().to_string();
            assert!(complaint.contains("night.toml: line 2: ") && !complaint.contains('\n'), "{complaint}");
        }
    }
}
