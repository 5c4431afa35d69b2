//! A GPU through the CUDA driver, which runs a cubin, or PTX after compiling it with a ptxas of its own.

mod api;
mod launch;

use std::ffi::{CStr, c_int};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, ptr};

use self::api::{Driver, Failed, Handle, Status};
use super::nvidia::{self, Header};
use crate::kind::{Candidate, Kind, Opened, Spec};
use crate::places::Places;
use crate::target::{Answer, Description, Generation, Job, Target, short_version};
use crate::{Api, Form, Refusal, Stage, command};

pub const FAMILY: &str = "nvidia-cuda";

pub static KIND: Kind = Kind { find, ..Kind::new(FAMILY, open) };

const LIBRARY: &str = "libcuda.so.1";

/// Where distributions, containers and WSL put it.
const FOLDERS: [&str; 7] = [
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/nvidia/lib64",
    "/usr/local/nvidia/lib",
    "/usr/lib/wsl/lib",
];

fn find(_: &Places) -> Vec<Candidate> {
    let searched = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = env::split_paths(&searched).filter(|folder| folder.is_absolute());
    let file =
        folders.chain(FOLDERS.map(PathBuf::from)).map(|it| it.join(LIBRARY)).find(|file| file.exists());
    // With a GPU here, the dynamic linker may know of another folder.
    let library = file.or_else(|| Path::new("/dev/nvidiactl").exists().then(|| LIBRARY.into()));
    let candidate = |library: PathBuf| {
        Candidate::new(FAMILY, Spec::new(&KIND, &()).with_library(library.to_string_lossy()))
    };
    library.map(candidate).into_iter().collect()
}

struct Gpu {
    driver: Rc<Driver>,
    device: c_int,
    /// Made on first use, since a worker is asked about one of its devices or none.
    context: Option<Handle>,
    description: Description,
}

fn open(spec: &Spec) -> Opened {
    let driver =
        Driver::load(spec.library.as_deref().unwrap_or(LIBRARY)).map_err(|error| error.to_string())?;
    let driver = Rc::new(driver);
    let mut count = 0;
    // SAFETY: the flags must be 0, and `count` outlives the call that writes it.
    let counted = unsafe {
        (driver.init)(0).of("cuInit").and_then(|()| (driver.device_count)(&mut count).of("cuDeviceGetCount"))
    };
    let gpu = |ordinal| Ok(Box::new(Gpu::new(&driver, ordinal)?) as Box<dyn Target>);
    match counted.and_then(|()| (0..count).map(gpu).collect()) {
        Err(Failed { status: Status::NO_DEVICE, .. }) => Ok(Vec::new()),
        gpus => gpus.map_err(|failed| driver.explain(failed)),
    }
}

impl Gpu {
    fn new(driver: &Rc<Driver>, ordinal: c_int) -> Result<Gpu, Failed> {
        let (mut device, mut cuda, mut major, mut minor) = (0, 0, 0, 0);
        let (mut name, mut uuid) = ([0u8; 256], [0; 16]);
        // SAFETY: each pointer is to a value of the type that the call writes, and `name` has the length given.
        unsafe {
            (driver.device)(&mut device, ordinal).of("cuDeviceGet")?;
            (driver.version)(&mut cuda).of("cuDriverGetVersion")?;
            (driver.device_name)(name.as_mut_ptr().cast(), name.len() as c_int, device)
                .of("cuDeviceGetName")?;
            (driver.device_uuid)(&mut uuid, device).of("cuDeviceGetUuid")?;
            for (value, attribute) in
                [(&mut major, api::COMPUTE_CAPABILITY_MAJOR), (&mut minor, api::COMPUTE_CAPABILITY_MINOR)]
            {
                (driver.device_attribute)(value, attribute, device).of("cuDeviceGetAttribute")?;
            }
        }
        let (release, architecture) =
            ((cuda as u32 / 1000, cuda as u32 % 1000 / 10), (10 * major + minor) as u32);
        let cuda = format!("{}.{}", release.0, release.1);
        // The API gives only CUDA's version. The driver's own ends the name of its file.
        let file = command::loaded_library("libcuda.so");
        let own = file.as_ref().and_then(|file| file.file_name()?.to_str()?.strip_prefix("libcuda.so."));
        let own = own.filter(|version| !version.starts_with("1.") && version.contains('.')).unwrap_or(&cuda);
        let id = format!("{FAMILY}-{}", short_version(own).unwrap_or_default());
        let description = Description {
            also_takes: vec![Form::Ptx],
            runs: true,
            hardware: true,
            device: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            version: format!("{own} (CUDA {cuda}, sm_{architecture})"),
            device_uuid: Some(hex::encode(uuid)),
            file: file.clone(),
            generation: Some(Generation { release, architecture }),
            ..Description::new(id, Api::new(Form::Cubin, None), nvidia::capabilities())
        };
        Ok(Gpu { driver: driver.clone(), device, context: None, description })
    }

    fn make_current(&mut self, enter: &mut dyn FnMut(Stage)) -> Result<(), Failed> {
        let mut context = self.context.unwrap_or(ptr::null_mut());
        // SAFETY: the device is one that the driver gave, and its context is never released.
        unsafe {
            if self.context.is_none() {
                enter(Stage::Start);
                (self.driver.retain_context)(&mut context, self.device).of("cuDevicePrimaryCtxRetain")?;
                self.context = Some(context);
            }
            (self.driver.set_context)(context).of("cuCtxSetCurrent")
        }
    }
}

impl Target for Gpu {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        let Some(shared) = nvidia::dynamic_shared(&job.case) else {
            return Ok(Answer::unsupported("it runs only kernels that were written in CUDA C"));
        };
        let own = self.description.generation.map(|generation| generation.architecture);
        let header = Header::of(job.bytes()).filter(|_| job.form() == Form::Ptx);
        if let Some(Header { architecture, .. }) = header.filter(|header| Some(header.architecture) > own) {
            return Ok(Answer::unsupported(format!("the PTX is for sm_{architecture}")));
        }
        let broken = |reason| Refusal::Broken(format!("no context can be made: {reason}"));
        self.make_current(enter).map_err(|failed| broken(self.driver.explain(failed)))?;
        launch::attempt(&self.driver, job, shared, enter)
    }
}
