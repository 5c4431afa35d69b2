//! Keeps a bounded number of cases that are no findings but are worth a look: those that cast
//! doubt on the lab itself, and those that compiled far slower than their size predicts.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_oracle::{TargetId, case_file, diagnostic};

use crate::queue::{KeptCase, WhyKept};
use crate::{Error, folder};

const MOST_SUSPECTS: usize = 60;
const MOST_ALIKE: usize = 3;
const MOST_SLOW: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct KeptCases {
    /// The gist of each kept suspect's reason.
    suspects: Vec<String>,
    pub slow: Vec<SlowKernel>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SlowKernel {
    pub target: TargetId,
    /// Relative to the campaign's folder.
    pub file: PathBuf,
    pub bytes: u64,
    pub took: Duration,
    pub predicted: Duration,
}

impl KeptCases {
    /// Writes the case into the campaign's folder, if it earns a place.
    pub fn keep(&mut self, dir: &Path, kept_case: &KeptCase) -> Result<(), Error> {
        match kept_case.why {
            WhyKept::Suspect(ref reason) => self.keep_suspect(dir, kept_case, reason),
            WhyKept::Slow { took, predicted } => self.keep_slow(dir, kept_case, took, predicted),
        }
    }

    /// Copies in all that another campaign kept, and that is still in its folder.
    pub fn add(&mut self, dir: &Path, other: &KeptCases, other_dir: &Path) -> Result<(), Error> {
        let copy = |kind: &str, from: usize, to: usize| {
            let [from, to] = [from, to].map(|number| Path::new(kind).join(number.to_string()));
            let files = folder::files(other_dir, &from);
            for file in &files {
                let (source, home) = (other_dir.join(file), dir.join(&to));
                fs::create_dir_all(&home).map_err(Error::writing(&home))?;
                let bytes = fs::read(&source).map_err(Error::reading(&source))?;
                folder::replace(&home.join(file.file_name().unwrap_or_default()), bytes)?;
            }
            Ok::<_, Error>((!files.is_empty()).then_some(to))
        };
        for (number, gist) in other.suspects.iter().enumerate() {
            if copy("suspects", number, self.suspects.len())?.is_some() {
                self.suspects.push(gist.clone());
            }
        }
        for (number, slow) in other.slow.iter().enumerate() {
            if let Some(place) = copy("slow", number, self.slow.len())? {
                let file = place.join(slow.file.file_name().unwrap_or_default());
                self.slow.push(SlowKernel { file, ..slow.clone() });
            }
        }
        Ok(())
    }

    fn keep_suspect(&mut self, dir: &Path, kept_case: &KeptCase, reason: &str) -> Result<(), Error> {
        let gist = diagnostic::normalise(reason.lines().next().unwrap_or_default());
        let alike = self.suspects.iter().filter(|kept| **kept == gist).count();
        if self.suspects.len() < MOST_SUSPECTS && alike < MOST_ALIKE {
            write(dir, &Path::new("suspects").join(self.suspects.len().to_string()), kept_case, reason)?;
            self.suspects.push(gist);
        }
        Ok(())
    }

    fn keep_slow(
        &mut self,
        dir: &Path,
        kept_case: &KeptCase,
        took: Duration,
        predicted: Duration,
    ) -> Result<(), Error> {
        let place = if self.slow.len() < MOST_SLOW {
            Some(self.slow.len())
        } else {
            let mildest = self.slow.iter().enumerate().min_by_key(|(_, kept)| kept.took);
            mildest.filter(|(_, kept)| kept.took < took).map(|(place, _)| place)
        };
        let (Some(place), Some(case)) = (place, &kept_case.case) else { return Ok(()) };
        let reason = format!("it took {took:.1?} to compile, where its size predicts {predicted:.1?}");
        let file = write(dir, &Path::new("slow").join(place.to_string()), kept_case, &reason)?;
        let (target, bytes) = (kept_case.route.last().clone(), case.source.len() as u64);
        let kernel = SlowKernel { target, file, bytes, took, predicted };
        match self.slow.get_mut(place) {
            Some(kept) => *kept = kernel,
            None => self.slow.push(kernel),
        }
        Ok(())
    }
}

/// Replaces the folder `place` in `dir`, and returns the kernel's path relative to `dir`.
fn write(dir: &Path, place: &Path, kept_case: &KeptCase, reason: &str) -> Result<PathBuf, Error> {
    let folder = dir.join(place);
    if folder.exists() {
        fs::remove_dir_all(&folder).map_err(Error::writing(&folder))?;
    }
    fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
    let note = format!("{}: {reason}\n", kept_case.route);
    folder::replace(&folder.join("reason.txt"), note)?;
    let mut file = place.join("kernel");
    if let Some(case) = &kept_case.case {
        file.set_extension(case.language.extension());
        case_file::write(case, &dir.join(&file))?;
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{case, route};

    fn keep_all(reasons: impl Iterator<Item = WhyKept>) -> (tempfile::TempDir, KeptCases) {
        let (dir, mut kept) = (tempfile::tempdir().unwrap(), KeptCases::default());
        for why in reasons {
            kept.keep(dir.path(), &KeptCase { route: route("pocl-3.1"), case: Some(case()), why }).unwrap();
        }
        (dir, kept)
    }

    #[test]
    fn a_common_doubt_leaves_room_for_a_rare_one() {
        let reasons = (0..200).map(|item| format!("race at item {item}")).chain(["bad label".into()]);
        let (dir, _) = keep_all(reasons.map(WhyKept::Suspect));
        assert_eq!(fs::read_dir(dir.path().join("suspects")).unwrap().count(), MOST_ALIKE + 1);
        let last = fs::read_to_string(dir.path().join(format!("suspects/{MOST_ALIKE}/reason.txt"))).unwrap();
        assert_eq!(last, "pocl-3.1: bad label\n");
    }

    #[test]
    fn only_the_slowest_kernels_stay() {
        let slow = |seconds| WhyKept::Slow { took: Duration::from_secs(seconds), predicted: Duration::ZERO };
        let (dir, kept) = keep_all((1..=50).chain([2]).map(slow));
        assert_eq!(fs::read_dir(dir.path().join("slow")).unwrap().count(), MOST_SLOW);
        assert!(
            kept.slow.iter().all(|slow| slow.took.as_secs() > 30 && dir.path().join(&slow.file).is_file())
        );
    }
}
