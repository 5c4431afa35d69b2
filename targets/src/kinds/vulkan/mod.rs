//! Vulkan drivers, through the system's loader. A worker sees one ICD, and each of its devices is a
//! target.

mod device;
mod dispatch;
mod failure;
mod features;
mod find;
mod identity;
mod image;
mod memory;
mod physical;
mod pipeline;
mod support;

use std::collections::HashMap;
use std::collections::hash_map::Entry as MapEntry;
use std::path::{Path, PathBuf};

use ash::{Entry, vk};
use serde::{Deserialize, Serialize};
use warpsmith_gen::case::Origin;

use self::device::{Bounds, Device, Objects};
use self::dispatch::Dispatch;
use self::failure::Failure;
use self::physical::Physical;
use self::pipeline::Pipeline;
use crate::gap::Gap;
use crate::kind::{Candidate, INSTALL, Kind, Opened, Package, Recipe, Spec};
use crate::places::Places;
use crate::spirv::Interface;
use crate::target::{Answer, Description, Job, Target};
use crate::{Outcome, Refusal, Stage};

pub static KIND: Kind = Kind {
    find,
    expected: &[
        ("lavapipe-22", "Debian 12 has it as mesa-vulkan-drivers"),
        ("lavapipe-26", INSTALL),
        ("swiftshader", "Debian has it in chromium-common"),
        ("radv", "Debian has it as mesa-vulkan-drivers"),
    ],
    recipes: &[Recipe { name: "lavapipe", version: LAVAPIPE, folder: "vulkan", by_default: true, packages }],
    // llvmpipe stops at 65,535 rounds.
    gaps: &[("lavapipe", &[Gap::CutsLoopsShort])],
    ..Kind::new("vulkan", open)
};

const LAVAPIPE: &str = "26.2.3";

/// What comes with that version.
const TOOLS: [(&str, &str); 5] = [
    ("shaderc", "2026.3"),
    ("glslang", "16.6.0"),
    ("spirv-tools", "2026.4"),
    ("libvulkan-loader", "1.4.341.0"),
    ("libvulkan-headers", "1.4.341.0"),
];

fn packages(version: Option<&str>) -> Vec<Package> {
    let tools = TOOLS.into_iter().filter(|_| version.is_none());
    let all = tools.chain([("mesa-lavapipe", version.unwrap_or(LAVAPIPE))]);
    all.map(|(name, version)| Package::conda(name).version(version)).collect()
}

/// The GPU that RADV compiles for without having it.
const RADV_FAMILY: &str = "navi21";

#[derive(Serialize, Deserialize)]
struct Icd {
    manifest: PathBuf,
    spare_loader: Option<PathBuf>,
}

fn find(places: &Places) -> Vec<Candidate> {
    let mut found = Vec::new();
    for manifest in find::manifests(places) {
        let name = manifest.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("radeon_") {
            found.push(Candidate::new(
                "radv",
                spec(&manifest, places).with_env("RADV_FORCE_FAMILY", RADV_FAMILY),
            ));
        }
        if find::may_have_a_device(&name) {
            found.push(Candidate::new(name, spec(&manifest, places)));
        }
    }
    found
}

pub fn spec(manifest: &Path, places: &Places) -> Spec {
    let icd = Icd { manifest: manifest.into(), spare_loader: find::spare_loader(places) };
    let manifest = &*manifest.to_string_lossy();
    let mut spec = Spec::new(&KIND, &icd).with_library(manifest);
    // These make a loader, old or new, see this driver alone, and no overlay or device chooser.
    let selectors = [
        ("VK_DRIVER_FILES", manifest),
        ("VK_ICD_FILENAMES", manifest),
        ("VK_LOADER_LAYERS_DISABLE", "~implicit~"),
        ("NODEVICE_SELECT", "1"),
    ];
    spec.selectors.extend(selectors.map(|(name, value)| (name.into(), value.into())));
    spec
}

pub fn open(spec: &Spec) -> Opened {
    let icd: Icd = spec.settings()?;
    // SAFETY: the library is a Vulkan loader, and `Physical` keeps it loaded.
    let entry = unsafe {
        Entry::load()
            .or_else(|error| icd.spare_loader.as_ref().map_or(Err(error), |spare| Entry::load_from(spare)))
    };
    let entry = entry.map_err(|_| "there is no Vulkan loader (libvulkan.so.1)")?;
    let devices = Physical::all(&entry).map_err(|failure| format!("no usable device ({failure})"))?;
    let library = identity::library(&icd.manifest);
    let driver = |physical| Driver { physical, library: library.clone(), devices: HashMap::new() };
    Ok(devices.into_iter().map(|physical| Box::new(driver(physical)) as Box<dyn Target>).collect())
}

struct Driver {
    physical: Physical,
    library: Option<PathBuf>,
    /// Each is made when it is first needed.
    devices: HashMap<Bounds, Device>,
}

impl Target for Driver {
    fn describe(&self) -> Description {
        identity::describe(&self.physical, self.library.clone())
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        let interface = Interface::of(&job.module(), &job.case.launch.spec_constants);
        if let Err(reason) = support::check(&self.physical, &interface, job) {
            return Ok(Answer::unsupported(reason));
        }
        let mut stage = Stage::Start;
        let tried = self.execute(job, &interface, &mut |next| {
            stage = next;
            enter(next);
        });
        Ok(Answer::new(tried.or_else(|failure| outcome_of(failure, stage))?, ""))
    }
}

impl Driver {
    fn execute(
        &mut self,
        job: &Job,
        interface: &Interface,
        enter: &mut dyn FnMut(Stage),
    ) -> Result<Outcome, Failure> {
        // A user's shader that strays out of a buffer must not look like a crash of the driver.
        // Nor may a module that its front end got wrong stray on a real GPU.
        let bounds = if job.case.origin == Origin::User || !self.physical.is_cpu() {
            Bounds::Checked
        } else {
            Bounds::Unchecked
        };
        let device = match self.devices.entry(bounds) {
            MapEntry::Occupied(made) => made.into_mut(),
            MapEntry::Vacant(place) => {
                enter(Stage::Start);
                place.insert(Device::new(&self.physical, bounds)?)
            }
        };
        enter(Stage::Link);
        let mut objects = Objects::new(device);
        let subgroups = support::full_subgroups(&self.physical, interface, &job.case.launch);
        let pipeline = Pipeline::new(&mut objects, job, interface, subgroups)?;
        if job.run {
            let ready = || enter(Stage::Run);
            let results = Dispatch::of(job).submit(&mut objects, &pipeline, interface, ready)?;
            if job.in_turn {
                // Freeing the buffers takes longer than most kernels do, and needs no turn.
                enter(Stage::Link);
            }
            return Ok(Outcome::Ran(results));
        }
        // lavapipe generates code at the first dispatch, even at one of no groups.
        if self.physical.is_cpu() && interface.bindings.iter().all(|binding| binding.kind.is_buffer()) {
            Dispatch::of_nothing(interface).submit(&mut objects, &pipeline, interface, || ())?;
        }
        Ok(Outcome::Accepted)
    }
}

/// A driver may refuse a valid module only for want of memory, so any other error, a lost device
/// among them, is a failure of its own. A device that cannot be made says nothing of any module: the
/// GPU may be busy.
fn outcome_of(failure: Failure, stage: Stage) -> Result<Outcome, Refusal> {
    if stage == Stage::Start {
        return Err(Refusal::Broken(format!("no device can be made: {failure}")));
    }
    let out_of_memory = [vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, vk::Result::ERROR_OUT_OF_HOST_MEMORY];
    if out_of_memory.contains(&failure.result) {
        return Ok(Outcome::Unsupported { reason: format!("has too little memory ({failure})") });
    }
    Ok(Outcome::Crashed { stage, cause: failure.to_string(), frames: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_is_a_crash_and_a_full_one_is_not() {
        let lost = Failure { call: "vkQueueWaitIdle", result: vk::Result::ERROR_DEVICE_LOST };
        let cause = "vkQueueWaitIdle: VK_ERROR_DEVICE_LOST".into();
        assert_eq!(
            outcome_of(lost, Stage::Run).unwrap(),
            Outcome::Crashed { stage: Stage::Run, cause, frames: Vec::new() }
        );
        let full = Failure { call: "vkAllocateMemory", result: vk::Result::ERROR_OUT_OF_DEVICE_MEMORY };
        assert!(matches!(outcome_of(full, Stage::Run), Ok(Outcome::Unsupported { .. })));
        let busy = Failure { call: "vkCreateDevice", result: vk::Result::ERROR_TOO_MANY_OBJECTS };
        assert!(matches!(outcome_of(busy, Stage::Start), Err(Refusal::Broken(_))));
    }
}
