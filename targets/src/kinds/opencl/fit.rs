//! Checks a launch against the kernel and the device, so that neither a mistake in a launch file
//! nor a small device is taken for a driver's fault.

use opencl3::device::Device;
use opencl3::kernel::{CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_ADDRESS_PRIVATE, Kernel};
use warpsmith_gen::case::{Arg, ArgType};
use warpsmith_gen::{Launch, Scalar};

use super::{Stop, failed};
use crate::{Outcome, Stage};

pub fn misfit(key: impl Into<String>, problem: impl Into<String>) -> Stop {
    Stop::Misfit { key: key.into(), problem: problem.into() }
}

pub fn unsupported(reason: impl Into<String>) -> Stop {
    Stop::Ended(Outcome::Unsupported { reason: reason.into() })
}

/// The kernel to run, among the `names` that the program has.
pub fn entry<'a>(launch: &'a Launch, names: &'a [String]) -> Result<&'a str, Stop> {
    match (&launch.entry, names) {
        (_, []) => Err(misfit("entry", "the source has no kernel")),
        (None, [only]) => Ok(only),
        (Some(entry), _) if names.contains(entry) => Ok(entry),
        _ => Err(misfit("entry", format!("it must name one of the kernels: {}", names.join(", ")))),
    }
}

pub fn check(kernel: &Kernel, device: &Device, launch: &Launch) -> Result<(), Stop> {
    let parameters = kernel.num_args().map_err(failed(Stage::Link, "clGetKernelInfo"))?;
    let given = launch.parameters();
    if parameters as usize != given.len() {
        return Err(misfit("args", format!("the kernel takes {parameters}, not {}", given.len())));
    }
    for (index, arg) in (0..).zip(given) {
        if let Some(problem) = wrong_kind(kernel, index, arg) {
            return Err(misfit(format!("args[{index}]"), problem));
        }
    }
    check_sizes(kernel, device, launch)?;
    check_limits(kernel, device, launch)
}

/// A buffer's element type is not checked, since a host may well fill a buffer as another type.
fn wrong_kind(kernel: &Kernel, index: u32, arg: &Arg) -> Option<String> {
    let (space, ty) = (kernel.get_arg_address_qualifier(index).ok()?, kernel.get_arg_type_name(index).ok()?);
    let wanted = match (space, arg) {
        (CL_KERNEL_ARG_ADDRESS_PRIVATE, Arg::Value { ty: given, .. }) if could_be(&ty, given) => return None,
        (CL_KERNEL_ARG_ADDRESS_PRIVATE, _) => "a value of that type",
        (CL_KERNEL_ARG_ADDRESS_LOCAL, Arg::Local { .. }) => return None,
        (CL_KERNEL_ARG_ADDRESS_LOCAL, _) => "local memory",
        (_, Arg::Image { .. }) if ty == "image2d_t" => return None,
        _ if ty == "image2d_t" => "an image",
        _ if ty.starts_with("image") && ty.ends_with("_t") => {
            "a kind of image that a launch file cannot give"
        }
        (_, Arg::Buffer(_)) => return None,
        _ => "a buffer",
    };
    let name = kernel.get_arg_name(index).unwrap_or_default();
    Some(format!("the parameter `{ty} {name}` needs {wanted}"))
}

/// Signedness may differ, and nothing is known of a typedef or a struct.
fn could_be(parameter: &str, given: &ArgType) -> bool {
    let element = parameter.trim_end_matches(|c: char| c.is_ascii_digit());
    let Some(wanted) = Scalar::ALL.into_iter().find(|scalar| scalar.opencl_name() == element) else {
        return parameter != "sampler_t";
    };
    let width = match &parameter[element.len()..] {
        "" => 1,
        digits @ ("2" | "3" | "4" | "8" | "16") => digits.parse().unwrap_or(1),
        // A typedef such as `int32`.
        _ => return true,
    };
    let same_size = ArgType::Vector { scalar: wanted, width }.size() == given.size();
    same_size && given.field(0).scalar.is_float() == wanted.is_float()
}

fn check_sizes(kernel: &Kernel, device: &Device, launch: &Launch) -> Result<(), Stop> {
    let Launch { global, local, .. } = launch;
    if !(1..=3).contains(&global.len()) || global.contains(&0) {
        return Err(misfit("global", "it needs one to three sizes above 0"));
    }
    if !local.is_empty() && (local.len() != global.len() || local.contains(&0)) {
        return Err(misfit("local", "it needs a size above 0 for each of `global`"));
    }
    if ![0, global.len()].contains(&launch.global_offset().len()) {
        return Err(misfit("offset", "it needs a number for each of `global`"));
    }
    let required = kernel.get_compile_work_group_size(device.id()).unwrap_or_default();
    let given = local.iter().map(|&size| size as usize).chain([1; 3]).take(3);
    if required.iter().any(|&size| size > 0) && !given.eq(required.iter().copied()) {
        return Err(misfit("local", format!("the kernel's reqd_work_group_size is {required:?}")));
    }
    let may_be_ragged = ["-cl-std=CL2", "-cl-std=CL3"].iter().any(|std| launch.options.contains(std));
    if is_ragged(launch) && !may_be_ragged {
        return Err(misfit("local", "it does not divide `global`"));
    }
    Ok(())
}

/// Whether the last group in some dimension is not full.
pub fn is_ragged(launch: &Launch) -> bool {
    launch.global.iter().zip(&launch.local).any(|(global, local)| global % local != 0)
}

fn check_limits(kernel: &Kernel, device: &Device, launch: &Launch) -> Result<(), Stop> {
    let group = launch.local.iter().fold(1, |items: usize, &size| items.saturating_mul(size as usize));
    let widest = device.max_work_item_sizes().unwrap_or_default();
    let too_wide = launch.local.iter().zip(widest).any(|(&size, most)| size as usize > most);
    if too_wide || kernel.get_work_group_size(device.id()).is_ok_and(|most| group > most) {
        return Err(unsupported(format!("it lacks work-groups of {:?} for this kernel", launch.local)));
    }
    let passed = launch.args.iter().map(|arg| match arg {
        Arg::Local { ty, len } => (ty.size() * len) as u64,
        _ => 0,
    });
    let local_memory = passed.sum::<u64>() + kernel.get_local_mem_size(device.id()).unwrap_or(0);
    if device.local_mem_size().is_ok_and(|most| local_memory > most) {
        return Err(unsupported(format!("it lacks {local_memory} bytes of local memory")));
    }
    Ok(())
}
