//! The seed kernels of `corpora/seeds`, embedded so that a campaign needs no files.

use std::io;
use std::path::Path;

use crate::case::Origin;
use crate::{Case, Language, Launch};

macro_rules! embed {
    ($($name:literal,)*) => {
        [$((
            $name,
            include_str!(concat!("../../corpora/seeds/", $name)),
            include_str!(concat!("../../corpora/seeds/", $name, ".json")),
        )),*]
    };
}

/// Each seed's file name, source and launch file.
const SEEDS: &[(&str, &str, &str)] = &embed![
    "coopmat-gemm.comp",
    "coopmat-int8-relu.comp",
    "coopmat-symmetrise.comp",
    "coopmat-tiled.comp",
    "crc32.cl",
    "denoise-median.cl",
    "denoise-nlmeans.cl",
    "denoise-sigma.comp",
    "dft-direct.cl",
    "dft-direct.comp",
    "fft-radix4.cl",
    "gemm-naive.cl",
    "gemm-shared.comp",
    "gemm-tiled.cl",
    "gemv-vectorised.cl",
    "hash-int64.comp",
    "histogram.cl",
    "range-fill.cl",
    "range-fill.comp",
    "range-min-max.cl",
    "reduce-argmax.comp",
    "reduce-dot-double.cl",
    "reduce-subgroup.comp",
    "reduce-sum.cl",
    "rgb-to-yuv.cl",
    "scan-blelloch.cl",
    "scan-doubling.comp",
    "softmax.comp",
    "sort-bitonic.cl",
    "sparse-matvec.cl",
    "gemm-tiled.cu",
    "histogram.cu",
    "range-min-max.cu",
    "reduce-warp.cu",
    "scan-blelloch.cu",
];

/// Realistic kernels under their file names. Each is valid, race-free and has its results expected.
pub fn seeds() -> Vec<(&'static str, Case)> {
    let read = |&(name, source, launch): &(&'static str, &str, &str)| {
        let language = Language::of_path(Path::new(name)).expect("a seed's name gives its language");
        let launch = Launch::from_json(launch.as_bytes(), |_| Err(io::ErrorKind::NotFound.into()));
        let launch = launch.expect("a seed's launch file is well formed and complete");
        (name, Case { language, source: source.into(), launch, origin: Origin::User })
    };
    SEEDS.iter().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::syntax::Tree;

    #[test]
    fn every_seed_in_the_folder_is_embedded() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpora/seeds");
        assert_eq!(folder.read_dir().unwrap().count(), 2 * seeds().len());
    }

    #[test]
    fn every_seed_parses_and_has_expectations() {
        for (name, seed) in seeds() {
            assert!(Tree::of(&seed).is_certain(0..seed.source.len()), "{name}");
            assert!(seed.launch.can_run() && seed.launch.has_expectations(), "{name}");
        }
    }
}
