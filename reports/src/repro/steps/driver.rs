//! The end of a script whose route ends in a driver: a C host, and how to start it on that driver.

use warpsmith_oracle::{Api, Form, Step};

use super::super::program;
use super::super::scrub::{DRIVERS, SOME_FOLDER};
use super::super::subject::Subject;
use super::word;
use crate::host;

/// Every string is ready for the shell.
pub struct Driver {
    pub host: &'static str,
    pub code: Vec<u8>,
    pub loader: &'static str,
    /// The file that the last step made, and the name under which the host reads it.
    pub input: Option<(String, &'static str)>,
    pub environment: Vec<String>,
    /// The variable that shows a loader this driver alone, and the places where its value may be.
    pub library: Option<(&'static str, String)>,
    pub launcher: Option<String>,
    /// Words of the name of the device to use; none for the one on which the fault was seen.
    pub device: &'static str,
}

impl Driver {
    /// `made` is the file that the driver takes, unless the host holds that itself.
    pub fn of(subject: &Subject, step: &Step, made: Option<String>) -> Option<Driver> {
        let (info, form) = (subject.info(&step.target)?, step.api.takes());
        let is_vulkan = step.api == Api::Vulkan;
        let code = match &made {
            None => program::c(subject)?,
            Some(_) if is_vulkan => {
                let module = host::Module::of(&subject.finding.failure, &subject.case.launch)?;
                program::with_api(subject, host::Api::VulkanFromFile(module))
            }
            Some(_) => program::with_api(subject, host::Api::OpenClFromFile(form)),
        };
        // NVIDIA's OpenCL takes PTX and cubins as binaries, and nothing else outside the lab runs them.
        let is_for_nvidia = matches!(form, Form::Ptx | Form::Cubin);
        let library = info.setup.library.as_ref().filter(|_| !is_for_nvidia);
        let variable = if is_vulkan { "VK_DRIVER_FILES" } else { "OCL_ICD_VENDORS" };
        let root = library.and_then(|path| Some(path.split_once("/debian/usr/")?.0));
        Some(Driver {
            host: if made.is_some() { "run.c" } else { "repro.c" },
            code,
            loader: if is_vulkan { "vulkan" } else { "OpenCL" },
            input: made.map(|made| (made, form.file_name())),
            environment: program::settings(info, step).collect(),
            library: library.map(|path| (variable, places(path))),
            launcher: root.map(|root| word(&format!("{root}/debian/run"))),
            device: if is_for_nvidia { "nvidia" } else { "" },
        })
    }
}

/// A library or manifest whose folder was private is looked for where `drivers install` puts such files.
fn places(path: &str) -> String {
    let Some(name) = path.strip_prefix(SOME_FOLDER).filter(|_| !path.starts_with(DRIVERS)) else {
        return word(path);
    };
    ["lib", "lib/*", "share/vulkan/icd.d"]
        .map(|folder| format!("\"$DRIVERS\"/*/{folder}/{}", word(name)))
        .join(" ")
}
