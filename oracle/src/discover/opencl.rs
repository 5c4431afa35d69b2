//! Where OpenCL drivers and offline compilers may be.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;

use super::places::entries;
use super::{Candidate, Places};
use crate::target::opencl::{Icd, oclgrind};
use crate::target::{Kind, Spec, command, offline};

const VENDORS: &str = "etc/OpenCL/vendors";

/// Oclgrind comes without an `.icd` file.
const OCLGRIND: [&str; 3] = [
    "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "/usr/lib/liboclgrind-rt-icd.so",
    "/usr/local/lib/liboclgrind-rt-icd.so",
];

/// So does NVIDIA's driver in a container, which is given the device and the libraries alone.
const NVIDIA: (&str, &str) = ("/dev/nvidiactl", "libnvidia-opencl.so.1");

pub fn candidates(places: &Places) -> Vec<Candidate> {
    let roots = [Path::new("/")].into_iter().chain(places.prefixes.iter().map(PathBuf::as_path));
    let folders =
        roots.map(|root| root.join(VENDORS)).chain(env::var_os("OCL_ICD_VENDORS").map(PathBuf::from));
    let files =
        folders.flat_map(|folder| entries(&folder)).filter(|file| file.extension() == Some("icd".as_ref()));
    let mut libraries = files.filter_map(|file| library_in(&file)).collect_vec();
    libraries.extend(OCLGRIND.into_iter().find(|library| Path::new(library).exists()).map(String::from));
    libraries.extend(Path::new(NVIDIA.0).exists().then(|| NVIDIA.1.into()));

    let drivers = libraries.into_iter().unique().map(|library| {
        let name = library.rsplit('/').next().unwrap_or_default().to_owned();
        Candidate::new(name, spec(library))
    });
    let ocloc =
        command::find("ocloc").map(|program| Spec::new(Kind::Offline(offline::Compiler::Ocloc(program))));
    drivers.chain(ocloc.map(|spec| Candidate::new("ocloc", spec))).collect()
}

/// The library that an `.icd` file names.
pub fn library_in(icd: &Path) -> Option<String> {
    Some(fs::read_to_string(icd).ok()?.lines().next()?.trim().into())
}

pub fn spec(library: String) -> Spec {
    let is_rusticl = library.contains("Rusticl");
    let spec = Spec::new(Kind::OpenCl(Icd(library)));
    if spec.kind.is_oclgrind() {
        oclgrind::SETTINGS.into_iter().fold(spec, |spec, (name, value)| spec.with_env(name, value))
    } else if is_rusticl && env::var_os("RUSTICL_ENABLE").is_none() {
        // It offers no device unless asked to.
        spec.with_env("RUSTICL_ENABLE", "llvmpipe")
    } else {
        spec
    }
}
