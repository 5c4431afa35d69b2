//! Remembers what each driver said of itself, since every command opens a lab and asking all the
//! drivers takes seconds. The cache is only a short cut: whatever goes wrong, the driver is asked.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::kind::Spec;
use crate::target::Description;
use crate::{file, places};

/// To be raised whenever a target describes itself differently.
const FORMAT: u32 = 5;

/// How the names of the variables that drivers and loaders read begin.
const VARIABLES: [&str; 20] = [
    "LD_", "OCL", "OPENCL", "CL_", "POCL_", "RUSTICL_", "MESA_", "LP_", "GALLIUM_", "GALLIVM_", "RADV_",
    "VK_", "CUDA_", "NVIDIA_", "__NV", "ROCR_", "HIP_", "GPU_", "ZE_", "NEO",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Probed {
    /// A digest of all that the answer may depend on, apart from `files`.
    circumstances: String,
    pub devices: Vec<Description>,
    files: BTreeMap<PathBuf, Hashed>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Hashed {
    identity: Identity,
    hash: String,
}

/// A file's inode, size and time of last change.
type Identity = (u64, u64, i64, i64);

impl Probed {
    /// Whether the files are still those that were asked.
    pub fn is_current(&self) -> bool {
        self.files.iter().all(|(path, file)| identity(path) == Some(file.identity))
    }

    pub fn hash(&self, device: &Description) -> Option<String> {
        Some(self.files.get(device.file.as_ref()?)?.hash.clone())
    }
}

pub fn recall(spec: &Spec) -> Option<Probed> {
    read(spec).filter(|probed| probed.is_current() && probed.circumstances == circumstances())
}

pub fn remember(spec: &Spec, devices: Vec<Description>) -> Probed {
    // Some libraries are hundreds of megabytes long, so a hash outlives the rest of its entry.
    let earlier = read(spec).map(|probed| probed.files).unwrap_or_default();
    let hashed = |path: &PathBuf| {
        let identity = identity(path)?;
        let known = earlier.get(path).filter(|file| file.identity == identity).cloned();
        Some((path.clone(), known.or_else(|| Some(Hashed { identity, hash: hash(path).ok()? }))?))
    };
    let files =
        devices.iter().filter_map(|device| device.file.as_ref()).unique().filter_map(hashed).collect();
    let probed = Probed { circumstances: circumstances(), devices, files };
    write(spec, &probed);
    probed
}

/// Has the next lab ask the driver again.
pub fn forget(spec: &Spec) {
    if let Some(probed) = read(spec) {
        write(spec, &Probed { circumstances: String::new(), ..probed });
    }
}

fn entry(spec: &Spec) -> Option<PathBuf> {
    let name = Sha256::digest(serde_json::to_vec(&(spec, places::host())).ok()?);
    let folder = places::own_folder("XDG_CACHE_HOME", ".cache")?.join("probes");
    Some(folder.join(hex::encode(&name[..12])).with_extension("json"))
}

fn read(spec: &Spec) -> Option<Probed> {
    serde_json::from_slice(&fs::read(entry(spec)?).ok()?).ok()
}

fn write(spec: &Spec, probed: &Probed) -> Option<()> {
    let path = entry(spec)?;
    fs::create_dir_all(path.parent()?).ok()?;
    file::replace(&path, serde_json::to_vec(probed).ok()?).ok()
}

/// New hardware comes with a new boot, and new system libraries with a new linker cache.
fn circumstances() -> String {
    let is_read = |name: &str| VARIABLES.iter().any(|start| name.starts_with(start));
    let variables = env::vars_os().filter(|(name, _)| is_read(&name.to_string_lossy()));
    // Cargo sets `LD_LIBRARY_PATH` to folders of its own, which hold no driver.
    let variables = variables.filter(|(name, _)| name != "LD_LIBRARY_PATH" || env::var_os("CARGO").is_none());
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok();
    let libraries = identity(Path::new("/etc/ld.so.cache"));
    let all = (FORMAT, env!("CARGO_PKG_VERSION"), boot, libraries, variables.sorted().collect_vec());
    hex::encode(Sha256::digest(format!("{all:?}")))
}

fn identity(path: &Path) -> Option<Identity> {
    let file = fs::metadata(path).ok()?;
    Some((file.ino(), file.size(), file.mtime(), file.mtime_nsec()))
}

fn hash(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(hex::encode(hasher.finalize()))
}
