//! The user's own material: kernels to mutate, and inputs to the generator from a fuzzer.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;
use warpsmith_gen::{Case, Language};
use warpsmith_oracle::case_file;

use crate::{Description, Error};

/// The most that one folder may hold, since every worker keeps it in memory.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Corpus {
    pub kernels: Vec<Case>,
    pub inputs: Vec<Input>,
}

/// Bytes for the generator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Input(#[serde(with = "hex")] pub Vec<u8>);

impl Corpus {
    pub fn read(description: &Description) -> Result<Corpus, Error> {
        let mut corpus = Corpus::default();
        if let Some(folder) = &description.corpus {
            let endings = Language::ALL.iter().map(|language| format!(".{}", language.extension()));
            let kind = format!("{} file", endings.collect::<Vec<_>>().join(" or "));
            for path in files(folder, &kind, |path| Language::of_path(path).is_some())? {
                corpus.kernels.push(case_file::read(&path)?);
            }
        }
        if let Some(folder) = &description.fuzz_corpus {
            for path in files(folder, "file", |_| true)? {
                corpus.inputs.push(Input(fs::read(&path).map_err(Error::reading(&path))?));
            }
        }
        Ok(corpus)
    }

    /// Changes whenever an index into `inputs` would mean other bytes.
    pub fn digest_of_inputs(&self) -> String {
        let each = self.inputs.iter().map(|Input(bytes)| Sha256::digest(bytes));
        hex::encode(each.fold(Sha256::new(), Sha256::chain_update).finalize())
    }
}

/// The wanted files under a folder, in an order that is the same on every machine.
fn files(folder: &Path, kind: &str, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Error> {
    let refuse = |problem: String| Error::Input { path: folder.into(), problem };
    let (mut paths, mut bytes) = (Vec::new(), 0);
    fs::metadata(folder).map_err(Error::reading(folder))?;
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.map_err(|error| refuse(error.to_string()))?.into_path();
        if path.is_file() && wanted(&path) {
            bytes += path.metadata().map_err(Error::reading(&path))?.len();
            paths.push(path);
        }
        if bytes > MAX_BYTES {
            return Err(refuse(format!("a corpus may hold at most {} MiB", MAX_BYTES >> 20)));
        }
    }
    if paths.is_empty() {
        return Err(refuse(format!("the corpus holds no {kind}")));
    }
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_or_huge_corpus_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let description = Description { fuzz_corpus: Some(folder.path().into()), ..Description::default() };
        let complaint = || Corpus::read(&description).err().unwrap().to_string();
        assert!(complaint().ends_with("the corpus holds no file"));
        fs::File::create(folder.path().join("huge")).unwrap().set_len(MAX_BYTES + 1).unwrap();
        assert!(complaint().ends_with("at most 64 MiB"));
    }
}
