//! Where OpenCL drivers may be.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;

use crate::kind::{Candidate, Spec};
use crate::places::{Places, entries};

const VENDORS: &str = "etc/OpenCL/vendors";

/// NVIDIA's driver has no `.icd` file in a container, which is given the device and the libraries alone.
const NVIDIA: (&str, &str) = ("/dev/nvidiactl", "libnvidia-opencl.so.1");

/// The libraries that the system, the loader's variables and `drivers install` have registered.
pub fn libraries(places: &Places) -> Vec<String> {
    let roots = [Path::new("/")].into_iter().chain(places.prefixes.iter().map(PathBuf::as_path));
    let folders =
        roots.map(|root| root.join(VENDORS)).chain(env::var_os("OCL_ICD_VENDORS").map(PathBuf::from));
    let files =
        folders.flat_map(|folder| entries(&folder)).filter(|file| file.extension() == Some("icd".as_ref()));
    let nvidia = Path::new(NVIDIA.0).exists().then(|| NVIDIA.1.into());
    let named = env::var("OCL_ICD_FILENAMES").unwrap_or_default();
    let named = named.split(':').filter(|library| !library.is_empty()).map(String::from);
    files.filter_map(|file| library_in(&file)).chain(named).chain(nvidia).unique().collect()
}

/// The library that an `.icd` file names.
pub fn library_in(icd: &Path) -> Option<String> {
    Some(fs::read_to_string(icd).ok()?.lines().next()?.trim().into())
}

pub fn candidate(spec: Spec) -> Candidate {
    let library = spec.library.clone().unwrap_or_default();
    Candidate::new(library.rsplit('/').next().unwrap_or_default(), spec)
}
