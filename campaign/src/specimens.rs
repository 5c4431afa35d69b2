//! Keeps a bounded number of cases that are no findings but are worth a look: those that cast
//! doubt on the lab itself, and those that compiled far slower than their size predicts.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_oracle::{TargetId, case_file, diagnostic};

use crate::Error;
use crate::queue::{Interest, Specimen};

const MOST_SUSPECTS: usize = 60;
const MOST_ALIKE: usize = 3;
const MOST_SLOW: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Specimens {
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

impl Specimens {
    /// Writes the specimen into the campaign's folder, if it earns a place.
    pub fn keep(&mut self, dir: &Path, specimen: &Specimen) -> Result<(), Error> {
        match specimen.interest {
            Interest::Suspect(ref reason) => self.keep_suspect(dir, specimen, reason),
            Interest::Slow { took, predicted } => self.keep_slow(dir, specimen, took, predicted),
        }
    }

    fn keep_suspect(&mut self, dir: &Path, specimen: &Specimen, reason: &str) -> Result<(), Error> {
        let gist = diagnostic::normalise(reason.lines().next().unwrap_or_default());
        let alike = self.suspects.iter().filter(|kept| **kept == gist).count();
        if self.suspects.len() < MOST_SUSPECTS && alike < MOST_ALIKE {
            write(dir, &Path::new("suspects").join(self.suspects.len().to_string()), specimen, reason)?;
            self.suspects.push(gist);
        }
        Ok(())
    }

    fn keep_slow(
        &mut self,
        dir: &Path,
        specimen: &Specimen,
        took: Duration,
        predicted: Duration,
    ) -> Result<(), Error> {
        let place = if self.slow.len() < MOST_SLOW {
            Some(self.slow.len())
        } else {
            let mildest = self.slow.iter().enumerate().min_by_key(|(_, kept)| kept.took);
            mildest.filter(|(_, kept)| kept.took < took).map(|(place, _)| place)
        };
        let (Some(place), Some(case)) = (place, &specimen.case) else { return Ok(()) };
        let reason = format!("it took {took:.1?} to compile, where its size predicts {predicted:.1?}");
        let file = write(dir, &Path::new("slow").join(place.to_string()), specimen, &reason)?;
        let (target, bytes) = (specimen.route.last().clone(), case.source.len() as u64);
        let kernel = SlowKernel { target, file, bytes, took, predicted };
        match self.slow.get_mut(place) {
            Some(kept) => *kept = kernel,
            None => self.slow.push(kernel),
        }
        Ok(())
    }
}

/// Replaces the folder `place` in `dir`, and returns the kernel's path relative to `dir`.
fn write(dir: &Path, place: &Path, specimen: &Specimen, reason: &str) -> Result<PathBuf, Error> {
    let folder = dir.join(place);
    if folder.exists() {
        fs::remove_dir_all(&folder).map_err(Error::writing(&folder))?;
    }
    fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
    let note = format!("{}: {reason}\n", specimen.route);
    fs::write(folder.join("reason.txt"), note).map_err(Error::writing(&folder))?;
    let mut file = place.join("kernel");
    if let Some(case) = &specimen.case {
        file.set_extension(case.language.extension());
        case_file::write(case, &dir.join(&file))?;
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{case, route};

    fn keep_all(interests: impl Iterator<Item = Interest>) -> (tempfile::TempDir, Specimens) {
        let (dir, mut kept) = (tempfile::tempdir().unwrap(), Specimens::default());
        for interest in interests {
            kept.keep(dir.path(), &Specimen { route: route("pocl-3.1"), case: Some(case()), interest })
                .unwrap();
        }
        (dir, kept)
    }

    #[test]
    fn a_common_doubt_leaves_room_for_a_rare_one() {
        let reasons = (0..200).map(|item| format!("race at item {item}")).chain(["bad label".into()]);
        let (dir, _) = keep_all(reasons.map(Interest::Suspect));
        assert_eq!(fs::read_dir(dir.path().join("suspects")).unwrap().count(), MOST_ALIKE + 1);
        let last = fs::read_to_string(dir.path().join(format!("suspects/{MOST_ALIKE}/reason.txt"))).unwrap();
        assert_eq!(last, "pocl-3.1: bad label\n");
    }

    #[test]
    fn only_the_slowest_kernels_stay() {
        let slow = |seconds| Interest::Slow { took: Duration::from_secs(seconds), predicted: Duration::ZERO };
        let (dir, kept) = keep_all((1..=50).chain([2]).map(slow));
        assert_eq!(fs::read_dir(dir.path().join("slow")).unwrap().count(), MOST_SLOW);
        assert!(
            kept.slow.iter().all(|slow| slow.took.as_secs() > 30 && dir.path().join(&slow.file).is_file())
        );
    }
}
