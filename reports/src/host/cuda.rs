//! One file for nvcc: the kernel as it is, and then the C host in a namespace of its own.

use std::sync::LazyLock;

use regex::bytes::Regex;
use warpsmith_gen::Case;

use crate::text::c_string;

const TYPES: &str = include_str!("../../host/types.h");

/// C++ keeps the names of an enum inside the struct that declares it.
const ENUMERATORS: &str =
    "static const auto BUFFER = arg::BUFFER, BY_VALUE = arg::BY_VALUE, LOCAL_MEMORY = arg::LOCAL_MEMORY;
static const auto MUST_RUN = test::MUST_RUN;
";

/// `description` declares the case's `args`, `checks` and `test`. `symbol` is the kernel's name in its PTX.
pub fn host(case: &Case, description: &str, symbol: Option<&str>) -> String {
    let (includes, types) = TYPES.split_once("\n\n").unwrap_or_default();
    let name = kernel_name(case);
    [
        "/* ---- The host ---- */\n",
        "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"\n#pragma nv_diag_suppress 177",
        includes,
        &format!("\n#define KERNEL {name}\n#define KERNEL_SYMBOL {}\n", c_string(symbol.unwrap_or(&name))),
        "namespace repro {\n",
        types,
        ENUMERATORS,
        description,
        include_str!("../../host/common.c"),
        include_str!("../../host/cuda.cu"),
        "} /* namespace repro */\n",
        "int main(int argc, char **argv) { repro::try_kernel(argc > 1 ? argv[1] : NULL); }\n",
    ]
    .join("\n")
}

/// The launch's entry if it is a name, or else the first kernel of the source.
fn kernel_name(case: &Case) -> String {
    static KERNEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"__global__(?:\s+(?:void|static|inline|__launch_bounds__\s*\([^)]*\)))*\s+(\w+)\s*\(")
            .expect("a valid pattern")
    });
    let is_name = |entry: &String| entry.chars().all(|c| c.is_ascii_alphanumeric() || "_:<>, ".contains(c));
    let first = || Some(String::from_utf8_lossy(&KERNEL.captures(&case.source)?[1]).into_owned());
    case.launch.entry.clone().filter(is_name).or_else(first).unwrap_or_else(|| "k".into())
}
