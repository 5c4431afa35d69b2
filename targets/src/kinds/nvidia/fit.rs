//! Which of NVIDIA's steps can follow which. PTX goes to its own architecture or a later one, in its
//! own release or a later one. A cubin stays within its major architecture.

use crate::Form;
use crate::target::{Description, Generation};

/// What NVRTC compiles for unless it is told otherwise.
pub const DEFAULT_ARCHITECTURE: u32 = 80;

/// Turns NVVM's optimiser off.
pub const DEBUG: &str = "-G";

/// The architecture that the last `-arch` among some options names: 90 for `compute_90` or `sm_90a`.
pub fn architecture_in(options: &[String]) -> Option<u32> {
    let names =
        |word: &String| ["-arch", "--gpu-architecture"].contains(&word.split('=').next().unwrap_or_default());
    let at = options.iter().rposition(names)?;
    number_of(
        options[at].split_once('=').map(|(_, value)| value).or(options.get(at + 1).map(String::as_str))?,
    )
}

fn number_of(architecture: &str) -> Option<u32> {
    architecture.split_once('_')?.1.trim_end_matches(char::is_alphabetic).parse().ok()
}

/// Whether `next` can take what a route makes. Each step so far comes with its options.
pub fn fits(route: &[(&Description, &[String])], next: &Description) -> bool {
    let (Some(taker), [.., (last, options)]) = (next.generation, route) else { return true };
    // A kernel in another language expects its arguments as another runtime passes them.
    if next.hardware && route[0].0.api.takes() != Form::Cuda {
        return false;
    }
    let Some(Generation { release, architecture }) = last.generation else { return true };
    let architecture = architecture_in(options).unwrap_or(architecture);
    match last.api.gives() {
        Some(Form::Cubin) => {
            architecture / 10 == taker.architecture / 10
                && architecture <= taker.architecture
                && release.0 <= taker.release.0
        }
        // PTX with debugging information is there to be interpreted: ptxas will not optimise it.
        _ if options.iter().any(|option| option == DEBUG) => false,
        _ => architecture <= taker.architecture && release <= taker.release,
    }
}

/// What the `.target` line of some PTX asks for.
pub struct Header {
    pub architecture: u32,
    pub debug: bool,
}

impl Header {
    pub fn of(ptx: &[u8]) -> Option<Header> {
        let line =
            ptx.split(|&byte| byte == b'\n').find_map(|line| line.trim_ascii().strip_prefix(b".target"))?;
        let mut words = str::from_utf8(line).ok()?.split(',').map(str::trim);
        Some(Header { architecture: number_of(words.next()?)?, debug: words.any(|word| word == "debug") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Api;
    use crate::kinds::nvidia::capabilities;

    fn step(api: &str, release: (u32, u32), architecture: u32) -> Description {
        let api = Api::try_from(api.to_owned()).unwrap();
        Description {
            generation: Some(Generation { release, architecture }),
            hardware: api.gives().is_none(),
            ..Description::new("", api, capabilities())
        }
    }

    fn words(text: &str) -> Vec<String> {
        text.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn ptx_goes_forwards_and_a_cubin_stays_in_its_major_architecture() {
        let (nvrtc, gpu) = (step("cuda-to-ptx", (13, 5), 80), step("cubin", (13, 0), 89));
        let after_nvrtc = |options, next| fits(&[(&nvrtc, &words(options))], &next);
        assert!(after_nvrtc("", step("ptx-to-cubin", (13, 5), 90)));
        assert!(!after_nvrtc("-G", step("ptx-to-cubin", (13, 5), 90)));
        assert!(!after_nvrtc("-arch=compute_120", step("ptx-to-cubin", (13, 5), 90)));
        assert!(!after_nvrtc("", gpu.clone()));
        let runs = |first, ptxas| fits(&[(first, &[]), (&ptxas, &[])], &gpu);
        assert!(runs(&nvrtc, step("ptx-to-cubin", (13, 5), 80)));
        assert!(!runs(&nvrtc, step("ptx-to-cubin", (13, 5), 75)));
        assert!(!runs(&nvrtc, step("ptx-to-cubin", (14, 0), 89)));
        let clang = step("opencl-to-ptx", (13, 0), 80);
        assert!(!runs(&clang, step("ptx-to-cubin", (13, 0), 89)));
    }

    #[test]
    fn an_architecture_is_read_in_each_spelling() {
        let read = ["-DX -arch=sm_90a", "--gpu-architecture compute_120", "-arch", "-archive=sm_1"];
        assert_eq!(read.map(|text| architecture_in(&words(text))), [Some(90), Some(120), None, None]);
    }
}
